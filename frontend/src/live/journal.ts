import type { LiveEvent } from "./events";

const journals = new Set<LiveEvent[]>();

export function record(event: LiveEvent): void {
  for (const journal of journals) journal.push(event);
}

/**
 * Fetches something that events also change. The answer may be older than the events that came while it was on its
 * way, so `settle` gets those to apply on top. Where the answer is the newer one, its own event is still to come.
 */
export async function snapshot<T, R>(fetch: () => Promise<T>, settle: (data: T, missed: LiveEvent[]) => R): Promise<R> {
  const missed: LiveEvent[] = [];
  journals.add(missed);
  try {
    return settle(await fetch(), missed);
  } finally {
    journals.delete(missed);
  }
}

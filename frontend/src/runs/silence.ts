import type { Run } from "@/api/types";
import type { LiveEvent } from "@/live/events";

const NOTICEABLE_MS = 30_000;

/** When each run's agent was last heard over the socket, which its stored `active_at` does not follow. */
const heard = new Map<string, number>();

export function hear(event: LiveEvent, now = Date.now()): void {
  if (event.type === "run.text" || event.type === "run.step") heard.set(event.data.run, now);
  else if (event.type === "run.updated" && event.data.ended_at) heard.delete(event.data.id);
}

/** How long a working agent has been silent, once that is worth telling. */
export function silence(run: Run, now: number): number | undefined {
  if (run.state !== "running" || run.stopping || run.unreachable_since || !run.active_at) return undefined;
  const ms = now - Math.max(Date.parse(run.active_at), heard.get(run.id) ?? 0);
  return ms >= NOTICEABLE_MS ? ms : undefined;
}

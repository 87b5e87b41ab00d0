import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { api } from "@/api/client";
import type { Run } from "@/api/types";
import type { TextPiece } from "./events";
import { snapshot } from "./journal";
import { applyPiece, isActive, mergeRun } from "./reply";

/** How far a stored reply may lag behind its stream, and a little more. */
export const STORAGE_LAG_MS = 600;

/** Runs live apart from the timeline, so that streaming redraws one card and nothing else. */
const useRuns = create<Record<string, Run>>(() => ({}));

/** Pieces that came before the text that they follow, by run. */
const early = new Map<string, TextPiece[]>();
const repairing = new Set<string>();

export const useRun = (id: string | null | undefined) => useRuns((runs) => (id ? runs[id] : undefined));

export const useRunGroup = (id: string | undefined) => useRuns((runs) => (id ? runs[id]?.group : undefined));

const activeAmong = (runs: Record<string, Run>) => Object.values(runs).filter(isActive);

/** Redraws only when the items that `pick` makes of the waiting and live runs change. */
export function useActiveRuns<T>(pick: (runs: Run[]) => T): T {
  return useRuns(useShallow((runs) => pick(activeAmong(runs))));
}

function withEarlyPieces(run: Run): Run {
  const pieces = early.get(run.id) ?? [];
  const stillEarly: TextPiece[] = [];
  let current = run;
  for (const piece of pieces) {
    const next = applyPiece(current, piece);
    if (next) current = next;
    else stillEarly.push(piece);
  }
  if (stillEarly.length) early.set(run.id, stillEarly);
  else early.delete(run.id);
  return current;
}

export function storeRuns(stored: Run[]): void {
  useRuns.setState((runs) => {
    const changed: Record<string, Run> = {};
    for (const run of stored) changed[run.id] = withEarlyPieces(mergeRun(changed[run.id] ?? runs[run.id], run));
    return changed;
  });
}

/** Makes a call, and keeps the runs in its answer. */
export function loadRuns<T>(fetch: () => Promise<T>, runsIn: (answer: T) => Run[]): Promise<T> {
  return snapshot(fetch, (answer, missed) => {
    storeRuns([...runsIn(answer), ...missed.flatMap((event) => (event.type === "run.updated" ? [event.data] : []))]);
    return answer;
  });
}

export const loadRun = (fetch: () => Promise<Run>) => loadRuns(fetch, (run) => [run]);

const fetchRun = (id: string) => loadRun(() => api.get<Run>(`/runs/${id}`));

export async function syncActiveRuns(group: string): Promise<void> {
  await loadRuns(
    () => api.all<Run>(`/groups/${group}/runs`, { active: "true" }),
    (runs) => runs,
  );
}

/** Streamed text is not replayed, so what a broken socket missed is read from storage. */
export async function refetchLiveRuns(): Promise<void> {
  const started = activeAmong(useRuns.getState()).filter((run) => run.started_at);
  await Promise.allSettled(started.map((run) => fetchRun(run.id)));
}

async function repair(id: string): Promise<void> {
  if (repairing.has(id)) return;
  repairing.add(id);
  try {
    await fetchRun(id);
    // Storage is sure to hold the missing text only once its lag has passed.
    if (early.has(id)) await new Promise((resolve) => setTimeout(resolve, STORAGE_LAG_MS));
    if (early.has(id)) await fetchRun(id);
  } catch {
    // The next piece tries again, and the run's end brings the whole reply.
  } finally {
    repairing.delete(id);
  }
}

export function streamText(piece: TextPiece): void {
  const run = useRuns.getState()[piece.run];
  const next = run && applyPiece(run, piece);
  if (next) useRuns.setState({ [next.id]: withEarlyPieces(next) });
  else {
    early.set(piece.run, [...(early.get(piece.run) ?? []), piece]);
    void repair(piece.run);
  }
}

/** For a group whose events were missed: its runs may have ended unseen. */
export function forgetActiveRuns(group: string): void {
  const kept = Object.entries(useRuns.getState()).filter(([, run]) => run.group !== group || !isActive(run));
  useRuns.setState(Object.fromEntries(kept), true);
}

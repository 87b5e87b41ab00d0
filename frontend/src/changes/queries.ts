import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Run, Schemas, Seat } from "@/api/types";
import { isWaiting } from "@/live/reply";
import { useActiveRuns } from "@/live/runs";

export type ChangedFile = Schemas["ChangedFile"];
export type DiffSummary = Schemas["DiffSummary"];
export type FolderEntry = Schemas["FolderEntry"];

export function useRunDiff({ id }: Run) {
  const queryFn = () => api.all<ChangedFile>(`/runs/${id}/diff`);
  return useQuery({ queryKey: ["diff", id], queryFn, staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000 });
}

export const refreshWorkspaces = () => refresh("workspace");

/** Asks the bot's machine, and again whenever a run ends there. */
function useWorkspace<T>({ group, bot, workspace }: Seat, what: string, query: Record<string, string>) {
  const route = `/groups/${group}/bots/${bot}/${what}?${new URLSearchParams(query)}`;
  const queryKey = ["workspace", workspace.path, workspace.state, route];
  const result = useQuery({ queryKey, queryFn: () => api.get<T>(route), staleTime: 0, gcTime: 0 });
  const live = useActiveRuns(
    (runs) => runs.find((run) => run.group === group && run.bot === bot && !isWaiting(run))?.id,
  );
  useEffect(() => (live ? () => void refreshWorkspaces() : undefined), [live]);
  return result;
}

export const useWorkspaceDiff = (seat: Seat, against: string) =>
  useWorkspace<Schemas["WorkspaceDiff"]>(seat, "changes", { against });

export const useFolder = (seat: Seat, path: string) => useWorkspace<Schemas["Folder"]>(seat, "files", { path });

export const useFile = (seat: Seat, path: string) => useWorkspace<Schemas["FileContent"]>(seat, "file", { path });

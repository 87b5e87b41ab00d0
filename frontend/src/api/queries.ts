import { type QueryKey, queryOptions, useQuery } from "@tanstack/react-query";
import type { Reducer } from "@/live/events";
import { snapshot } from "@/live/journal";
import { mergeMessages, reduceGroups, reduceHistory, reduceList } from "@/live/reducers";
import { loadRuns, syncActiveRuns } from "@/live/runs";
import { cache } from "./cache";
import { api } from "./client";
import { useMe } from "./session";
import type { Approval, Bot, Group, Machine, Member, Message, MessagePage, Seat, Step, User } from "./types";

/** A query that is fetched once, and from then on kept current by events. */
function liveQuery<T>(queryKey: QueryKey, fetch: () => Promise<T>, reduce: Reducer<T>) {
  return queryOptions({
    queryKey,
    queryFn: () => snapshot(fetch, (data, missed) => missed.reduce(reduce, data)),
    meta: { reduce: reduce as Reducer<unknown> },
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
}

async function fetchGroups(): Promise<Group[]> {
  const groups = await api.all<Group>("/groups");
  await Promise.all(groups.filter((group) => group.active_runs.length).map((group) => syncActiveRuns(group.id)));
  return groups;
}

export const useGroups = () => useQuery(liveQuery(["groups"], fetchGroups, reduceGroups(useMe().id)));

const present = <T extends { active: boolean }>(rows: T[]) => rows.filter((row) => row.active);

export function useMembers(group: string) {
  const reduce = reduceList<Member>("member.updated", (member) => member.group === group, "id");
  const fetch = () => api.all<Member>(`/groups/${group}/members`);
  return useQuery({ ...liveQuery(["group", group, "members"], fetch, reduce), select: present<Member> });
}

export function useSeats(group: string) {
  const reduce = reduceList<Seat>("seat.updated", (seat) => seat.group === group, "bot");
  const fetch = () => api.all<Seat>(`/groups/${group}/bots`);
  return useQuery({ ...liveQuery(["group", group, "seats"], fetch, reduce), select: present<Seat> });
}

export function useSteps(run: string) {
  const reduce = reduceList<Step>("run.step", (step) => step.run === run, "id");
  return useQuery(liveQuery(["steps", run], () => api.all<Step>(`/runs/${run}/steps`), reduce));
}

export function useApprovals(group: string, run: string) {
  const reduce = reduceList<Approval>("approval.updated", (approval) => approval.run === run, "id");
  const fetch = () => api.all<Approval>(`/runs/${run}/approvals`);
  return useQuery(liveQuery(["group", group, "approvals", run], fetch, reduce));
}

async function fetchMessages(group: string, cursor?: string) {
  const path = `/groups/${group}/messages${cursor ? `?${new URLSearchParams({ cursor })}` : ""}`;
  const page = await loadRuns(
    () => api.get<MessagePage>(path),
    ({ cards }) => cards,
  );
  return { messages: page.results.toReversed(), older: page.next };
}

function historyQuery(group: string) {
  return liveQuery(["group", group, "messages"], () => fetchMessages(group), reduceHistory(group));
}

export const useHistory = (group: string) => useQuery(historyQuery(group));

export function loadOlder(group: string, cursor: string): Promise<void> {
  return snapshot(
    () => fetchMessages(group, cursor),
    (page, missed) => {
      cache.setQueryData(historyQuery(group).queryKey, (history) => {
        // The history was loaded afresh meanwhile, so this page no longer adjoins it.
        if (history?.older !== cursor) return history;
        const longer = { messages: mergeMessages(page.messages, history.messages), older: page.older };
        return missed.reduce(reduceHistory(group), longer);
      });
    },
  );
}

/** Shows a message that the server has accepted, whether or not its event has come. */
export function showMessage(message: Message): void {
  cache.setQueryData(
    historyQuery(message.group).queryKey,
    (history) => history && { ...history, messages: mergeMessages([message], history.messages) },
  );
}

/** A list that no event keeps current. */
export function useList<T>(name: string) {
  return useQuery({ queryKey: [name], queryFn: () => api.all<T>(`/${name}`), staleTime: 1000 });
}

export const useUsers = () => useList<User>("users");
export const useBots = () => useList<Bot>("bots");

export function useMachines() {
  return useQuery({ queryKey: ["machines"], queryFn: () => api.all<Machine>("/machines"), staleTime: 30_000 });
}

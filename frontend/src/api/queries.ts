import { type QueryKey, queryOptions, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { useTranslation } from "react-i18next";
import type { Reducer } from "@/live/events";
import { snapshot } from "@/live/journal";
import { reduceGroups, reduceList } from "@/live/reducers";
import { syncActiveRuns } from "@/live/runs";
import { cache, refresh } from "./cache";
import { api } from "./client";
import { useMe } from "./session";
import type { Bot, Group, Machine, Member, Message, Page, Seat, Step, User } from "./types";

/** A query that is fetched once, and from then on kept current by events. */
export function liveQuery<T>(queryKey: QueryKey, fetch: () => Promise<T>, reduce: Reducer<T>) {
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

export const knownGroup = (id: string) => cache.getQueryData<Group[]>(["groups"])?.find((group) => group.id === id);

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

/** A seat says whether its machine is online, and no group's log records that. */
export function refreshSeatsOn(machine: string): void {
  for (const [key, seats] of cache.getQueriesData<Seat[]>({ queryKey: ["group"] }))
    if (key[2] === "seats" && seats?.some((seat) => seat.machine === machine)) void refresh(...key);
}

export function useSteps(run: string) {
  const reduce = reduceList<Step>("run.step", (step) => step.run === run, "id");
  return useQuery(liveQuery(["steps", run], () => api.all<Step>(`/runs/${run}/steps`), reduce));
}

export function useMessage(group: string, id: string) {
  const reduce: Reducer<Message> = (message, { type, data }) =>
    type === "message.updated" && data.id === id ? data : message;
  return useQuery(liveQuery(["group", group, "message", id], () => api.get<Message>(`/messages/${id}`), reduce));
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

export function useMemberName(group: string, id: string | null | undefined): string {
  const { t } = useTranslation();
  return useMembers(group).data?.find((member) => member.id === id)?.name ?? t("common.formerMember");
}

export function useSeatAgent(seat: Seat) {
  const machine = useMachines().data?.find(({ id }) => id === seat.machine);
  return { machine, agent: machine?.agents.find(({ name }) => name === seat.agent) };
}

/** Made once for each time that it is shown: asking again would change a code that is being copied. */
export function usePostOnce<T>(path: string, body?: object) {
  return useQuery({
    queryKey: [path, useId()],
    queryFn: () => api.post<T>(path, body),
    staleTime: "static",
    gcTime: 0,
  });
}

/** The options of an infinite query that reads a list a page at a time. */
export function paged<T extends Page<unknown>>(path: string, filters: Record<string, string>) {
  return {
    queryFn: ({ pageParam: cursor }: { pageParam: string }) =>
      api.get<T>(`${path}?${new URLSearchParams({ ...filters, ...(cursor && { cursor }) })}`),
    initialPageParam: "",
    getNextPageParam: (page: T) => page.next,
  };
}

export function changeSeat({ group, bot }: Seat, changes: Partial<Seat>): Promise<void> {
  return api.patch(`/groups/${group}/bots/${bot}`, changes).then(() => refresh("group", group, "seats"));
}

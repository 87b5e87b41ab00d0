import { useQuery } from "@tanstack/react-query";
import { cache, refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Connection, Identity, Link, Pairing, RemoteChat, Route } from "@/api/types";
import type { LiveEvent } from "@/live/events";

const COUNTERS_MS = 2000;

function listed<T>(path: string, ...key: string[]) {
  return { queryKey: ["im", ...key], queryFn: () => api.all<T>(path) };
}

/** No event tells of a counter. */
export const useConnections = () =>
  useQuery({ ...listed<Connection>("/connections", "connections"), refetchInterval: COUNTERS_MS });

export const useIdentities = () => useQuery(listed<Identity>("/me/identities", "identities"));
export const useRoutes = () => useQuery(listed<Route>("/routes", "routes"));
export const usePairings = () => useQuery({ ...listed<Pairing>("/pairings", "pairings"), enabled: useMe().is_admin });

export const useKnownChats = (connection: string) =>
  useQuery({ ...listed<RemoteChat>(`/connections/${connection}/chats`, "chats", connection), enabled: !!connection });

export const useKnownPeople = (connection: string) =>
  useQuery({ ...listed<Identity>(`/connections/${connection}/people`, "people", connection), enabled: !!connection });

export const linksQuery = (group: string) => ({
  ...listed<Link>(`/groups/${group}/links`, "group", group, "links"),
  staleTime: Number.POSITIVE_INFINITY,
});

export const useLinks = (group: string) => useQuery(linksQuery(group));

/** Pairings and routes that wait for the reader's word. */
export function useAwaitingInIm(): number {
  const me = useMe();
  const routes = useRoutes().data?.filter(({ accepted, owner }) => !accepted && owner === me.id);
  return (routes?.length ?? 0) + (usePairings().data?.length ?? 0);
}

/** A link shows its connection's state, and goes when that is unbound. */
function refreshLinks(): void {
  for (const [key, links] of cache.getQueriesData<Link[]>({ queryKey: ["im", "group"] }))
    if (key[3] === "links" && links?.length) void refresh(...key);
}

export function refreshIm({ type, group }: LiveEvent): void {
  if (type === "link.updated") void refresh("im", "group", group);
  else if (type === "route.updated") void refresh("im", "routes");
  else if (type === "identity.updated") for (const name of ["identities", "code"]) void refresh("im", name);
  else if (type === "connection.updated") {
    for (const name of ["connections", "pairings", "identities"]) void refresh("im", name);
    refreshLinks();
  }
}

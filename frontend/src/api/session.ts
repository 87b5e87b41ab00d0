import { queryOptions, useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { cache, refresh } from "./cache";
import { api, sessionEvents } from "./client";
import type { Session, User } from "./types";

const sessionQuery = queryOptions({ queryKey: ["session"], queryFn: () => api.get<Session>("/session") });

sessionEvents.addEventListener("signed-out", () => refresh("session"));

export const useSession = () => useQuery(sessionQuery);

export function setSignedIn(user: User): void {
  cache.setQueryData(sessionQuery.queryKey, (was) => ({ public_url: null, ...was, user, setup_needed: false }));
}

/** For code outside components. */
export const myId = () => cache.getQueryData(sessionQuery.queryKey)?.user?.id ?? "";

/** What a link for someone else starts with. */
export const publicUrl = () => cache.getQueryData(sessionQuery.queryKey)?.public_url ?? location.origin;

export const MeContext = createContext<User | null>(null);

export function useMe(): User {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs someone to be signed in");
  return me;
}

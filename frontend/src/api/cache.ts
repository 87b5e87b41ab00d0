import { QueryClient, type QueryKey } from "@tanstack/react-query";
import type { Reducer } from "@/live/events";
import type { ApiError } from "./client";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
    queryMeta: { reduce?: Reducer<unknown> };
  }
}

export const cache = new QueryClient({
  defaultOptions: {
    // The server may be on this computer or its LAN, so the browser's idea of being offline says little.
    queries: { networkMode: "always", retry: (failures, error) => !error.refused && failures < 1 },
    mutations: { networkMode: "always" },
  },
});

/** Fetches again. A fetch already under way is dropped, since it may have been answered too early. */
export async function refresh(...queryKey: QueryKey): Promise<void> {
  await cache.cancelQueries({ queryKey });
  await cache.invalidateQueries({ queryKey });
}

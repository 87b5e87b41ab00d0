import { useEffect } from "react";
import { api } from "@/api/client";
import type { Seat } from "@/api/types";

/** Has the agents of the bots that a draft addresses started, so that they are ready when it is sent. */
export function useEarlyStart(addressed: Seat[]) {
  const routes = addressed.map(({ group, bot }) => `/groups/${group}/bots/${bot}/early-start`).join();
  useEffect(() => {
    // If this fails, the run starts the agent itself.
    for (const route of routes ? routes.split(",") : []) api.post(route).catch(() => {});
  }, [routes]);
}

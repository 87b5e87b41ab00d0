import { useEffect } from "react";
import { api } from "@/api/client";
import { useMembers, useSeats } from "@/api/queries";
import type { Group } from "@/api/types";
import type { Draft } from "./drafts";
import { mentionedIn } from "./mention";

/** Has the agents of the bots that a draft addresses started, so that they are ready when it is sent. */
export function useEarlyStart(group: Group, { text, quote }: Draft) {
  const seats = useSeats(group.id).data ?? [];
  const names = useMembers(group.id).data?.map(({ name }) => name) ?? [];
  const mentioned = mentionedIn(text, names);
  const addressed = seats
    .filter(({ name, bot }) => (group.kind === "direct" ? text : mentioned.includes(name)) || bot === quote?.author.id)
    .map(({ bot }) => bot)
    .join();

  useEffect(() => {
    // If this fails, the run starts the agent itself.
    for (const bot of addressed ? addressed.split(",") : [])
      api.post(`/groups/${group.id}/bots/${bot}/early-start`).catch(() => {});
  }, [group.id, addressed]);
}

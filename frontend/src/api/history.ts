import { useQuery } from "@tanstack/react-query";
import { snapshot } from "@/live/journal";
import { belongs, type History, mergeMessages, reduceHistory } from "@/live/reducers";
import { loadRuns } from "@/live/runs";
import { cache } from "./cache";
import { api } from "./client";
import { liveQuery } from "./queries";
import { myId } from "./session";
import type { Message, MessagePage } from "./types";

/** A stretch of a group's history: that `around` a message, or else the latest. Each is kept apart, and kept current. */
export interface Stretch {
  group: string;
  around?: string;
}

async function fetchMessages(group: string, query?: Record<string, string>): Promise<History> {
  const path = `/groups/${group}/messages${query ? `?${new URLSearchParams(query)}` : ""}`;
  const page = await loadRuns(
    () => api.get<MessagePage>(path),
    ({ cards }) => cards,
  );
  return { messages: page.results.toReversed(), older: page.next, newer: page.newer };
}

const stretchesOf = (group: string) => ({ queryKey: ["group", group, "messages"] });

function historyQuery({ group, around }: Stretch) {
  const fetch = () => fetchMessages(group, around ? { around, limit: "100" } : undefined);
  return liveQuery([...stretchesOf(group).queryKey, { around }], fetch, reduceHistory(group, myId()));
}

export const useHistory = (stretch: Stretch) => useQuery(historyQuery(stretch));

export const loadHistory = (stretch: Stretch) => cache.fetchQuery(historyQuery(stretch));

export const holds = (history: History | undefined, message: string) =>
  !!history?.messages.some(({ id }) => id === message);

export const loadedHistory = (stretch: Stretch) => cache.getQueryData(historyQuery(stretch).queryKey);

/** Adds the page that adjoins one end of a stretch. */
export async function extend(stretch: Stretch, end: "older" | "newer"): Promise<void> {
  const edge = loadedHistory(stretch)?.[end];
  if (!edge) return;
  await snapshot(
    () => fetchMessages(stretch.group, { [end === "older" ? "cursor" : "after"]: `${edge}` }),
    (page, missed) =>
      cache.setQueryData(historyQuery(stretch).queryKey, (history) => {
        // The history was loaded afresh meanwhile, so this page no longer adjoins it.
        if (history?.[end] !== edge) return history;
        const longer = { ...history, messages: mergeMessages(page.messages, history.messages), [end]: page[end] };
        return missed.reduce(reduceHistory(stretch.group, myId()), longer);
      }),
  );
}

/** Shows a message that the server has accepted, whether or not its event has come. */
export function showMessage(message: Message): void {
  cache.setQueriesData<History>(stretchesOf(message.group), (history) =>
    history && belongs(message, history) && !message.hidden
      ? { ...history, messages: mergeMessages([message], history.messages) }
      : undefined,
  );
}

import { useQuery } from "@tanstack/react-query";
import i18next from "i18next";
import { api } from "@/api/client";
import { liveQuery } from "@/api/queries";
import type { Delivery, Message, Page } from "@/api/types";
import type { Reducer } from "@/live/events";

/** What a message shows of one of its deliveries. */
export type Mark = Pick<Delivery, "id" | "message" | "chat" | "state" | "reason_text">;

const UNSETTLED = "state=pending&state=held&state=failed&state=unknown";
const MOST_UNSETTLED_PAGES = 10;

async function newest(group: string, filter: string, pages: number): Promise<Mark[]> {
  const page = await api.get<Page<Delivery>>(`/groups/${group}/deliveries?limit=100&${filter}`);
  if (!page.next || pages === 1) return page.results;
  return [...page.results, ...(await newest(group, `${UNSETTLED}&cursor=${page.next}`, pages - 1))];
}

/** The latest, and then older ones that have not arrived. An old message that did arrive needs no mark. */
const fetchMarks = (group: string) => newest(group, "", 1 + MOST_UNSETTLED_PAGES);

function reduceMarks(group: string): Reducer<Mark[]> {
  return (marks, event) => {
    if (event.type !== "delivery.updated" || event.group !== group) return marks;
    const { reason_texts, ...mark } = event.data;
    const reason_text = reason_texts?.[i18next.language] ?? null;
    return [...marks.filter(({ id }) => id !== mark.id), { ...mark, reason_text }];
  };
}

/** One query serves all of a group's messages. */
export function useMarks({ group, id }: Message): Mark[] {
  const query = liveQuery(["im", "group", group, "marks"], () => fetchMarks(group), reduceMarks(group));
  const marks = useQuery(query).data ?? [];
  return marks.filter(({ message }) => message === id).sort((a, b) => a.id.localeCompare(b.id));
}

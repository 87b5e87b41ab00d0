import { useInfiniteQuery } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { paged } from "@/api/queries";
import type { InboxItem, InboxPage } from "@/api/types";
import { jumpToMessage } from "@/timeline/jump";

export const useInbox = () =>
  useInfiniteQuery({
    queryKey: ["inbox"],
    ...paged<InboxPage>("/inbox", { limit: "30" }),
    select: ({ pages }) => ({ items: pages.flatMap((page) => page.results), count: pages[0]?.count ?? 0 }),
    staleTime: Number.POSITIVE_INFINITY,
  });

/** It stays until it is settled, whereas the others only want to be seen. */
export const blocksRun = ({ kind }: InboxItem) => kind === "approval" || kind === "question";

/** The approvals and questions that I can settle, in every chat. */
export const useAwaitingMe = (): InboxItem[] => useInbox().data?.items.filter(blocksRun) ?? [];

/** Without `ids`, everything. */
export const markSeen = (ids?: string[]) => api.post("/inbox/seen", { ids }).then(() => refresh("inbox"));

export async function openItem(item: InboxItem): Promise<void> {
  jumpToMessage(item.group, item.message);
  if (!item.seen && !blocksRun(item)) await markSeen([item.id]);
}

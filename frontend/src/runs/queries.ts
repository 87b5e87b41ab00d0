import { useQuery } from "@tanstack/react-query";
import { api } from "@/api/client";
import { liveQuery } from "@/api/queries";
import type { Message, Run } from "@/api/types";
import { reduceList } from "@/live/reducers";

export function useBackground({ id, group, background }: Run) {
  const reduce = reduceList<Message>("message.updated", (message) => background.messages.includes(message.id), "id");
  const fetch = () => api.all<Message>(`/runs/${id}/background`);
  return useQuery(liveQuery(["group", group, "background", id], fetch, reduce));
}

import { useQuery } from "@tanstack/react-query";
import { api } from "@/api/client";
import { liveQuery } from "@/api/queries";
import type { Message, Run } from "@/api/types";
import type { Reducer } from "@/live/events";
import { reduceList } from "@/live/reducers";

export function useTrigger({ group, trigger }: Run) {
  const reduce: Reducer<Message> = (message, event) =>
    event.type === "message.updated" && event.data.id === trigger ? event.data : message;
  const fetch = () => api.get<Message>(`/messages/${trigger}`);
  return useQuery(liveQuery(["group", group, "trigger", trigger], fetch, reduce));
}

export function useBackground({ id, group, background }: Run) {
  const reduce = reduceList<Message>("message.updated", (message) => background.messages.includes(message.id), "id");
  const fetch = () => api.all<Message>(`/runs/${id}/background`);
  return useQuery(liveQuery(["group", group, "background", id], fetch, reduce));
}

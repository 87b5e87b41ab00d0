import { useQuery } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { liveQuery } from "@/api/queries";
import type { Approval, Question, Run } from "@/api/types";
import { reduceList } from "@/live/reducers";

export type Ask = Approval | Question;

export const isQuestion = (ask: Ask): ask is Question => "questions" in ask;

function useAsksOfKind({ id, group, ...counts }: Run, kind: "approval" | "question") {
  const reduce = reduceList<Ask>(`${kind}.updated`, (ask) => ask.run === id, "id");
  const fetch = () => api.all<Ask>(`/runs/${id}/${kind}s`);
  return useQuery({
    ...liveQuery(["group", group, "asks", id, kind], fetch, reduce),
    enabled: counts[`${kind}_count`] > 0,
  });
}

/** A run's approvals and questions, oldest first. */
export function useAsks(run: Run) {
  const queries = [useAsksOfKind(run, "approval"), useAsksOfKind(run, "question")];
  return {
    asks: queries.flatMap(({ data }) => data ?? []).sort((a, b) => a.number - b.number),
    failed: queries.find(({ data, error }) => error && !data),
  };
}

/** A refusal may mean that someone else was first, so the card is fetched either way. */
export function settle(ask: Ask, body: object): Promise<unknown> {
  const path = isQuestion(ask) ? `/questions/${ask.id}/answer` : `/approvals/${ask.id}/decision`;
  return api.post(path, body).finally(() => refresh("group", ask.group, "asks", ask.run));
}

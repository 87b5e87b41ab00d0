import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/types";
import { Button } from "@/ui/Button";
import { Note } from "@/ui/Note";
import { PendingApproval } from "./Approval";
import { PendingQuestion } from "./Question";
import { type Ask, isQuestion, useAsks } from "./queries";
import { Settled } from "./Settled";

const SETTLED_IN_VIEW = 3;

function Pending({ run, ask }: { run: Run; ask: Ask }) {
  return isQuestion(ask) ? <PendingQuestion question={ask} /> : <PendingApproval run={run} approval={ask} />;
}

function History({ settled }: { settled: Ask[] }) {
  const { t } = useTranslation();
  const [whole, setWhole] = useState(false);
  const earlier = settled.length - SETTLED_IN_VIEW;
  return (
    <div>
      {earlier > 0 && (
        <button type="button" aria-expanded={whole} onClick={() => setWhole(!whole)} className="h-6 text-link text-sm">
          {whole ? t("ask.fewer") : t("ask.earlier", { n: earlier })}
        </button>
      )}
      {settled.slice(whole ? 0 : -SETTLED_IN_VIEW).map((ask) => (
        <Settled key={ask.id} ask={ask} />
      ))}
    </div>
  );
}

function Fetched({ run, only }: { run: Run; only?: string }) {
  const { t } = useTranslation();
  const { asks, failed } = useAsks(run);
  const shown = only ? asks.filter(({ id }) => id === only) : asks;
  const settled = shown.filter(({ state }) => state !== "pending");
  const pending = run.stopping ? [] : shown.filter(({ state }) => state === "pending");
  // As tall as the lines to come, so that the timeline stays still when they do.
  const lines = Math.min(run.approval_count + run.question_count, SETTLED_IN_VIEW + 1);
  return (
    <>
      {!asks.length && !failed && (
        <div style={{ height: `${lines * 1.5}rem` }} className="animate-pulse rounded-lg bg-sunken" />
      )}
      {settled.length > 0 && <History settled={settled} />}
      {pending.map((ask) => (
        <Pending key={ask.id} run={run} ask={ask} />
      ))}
      {failed && (
        <Note
          tone="bad"
          actions={
            <Button small onClick={() => failed.refetch()}>
              {t("common.tryAgain")}
            </Button>
          }
        >
          {failed.error?.message}
        </Note>
      )}
    </>
  );
}

/** What a run has asked of people, or `only` one of its requests. */
export function Asks({ run, only }: { run: Run; only?: string }) {
  return run.approval_count + run.question_count > 0 && <Fetched run={run} only={only} />;
}

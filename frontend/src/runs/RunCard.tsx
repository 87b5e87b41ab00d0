import clsx from "clsx";
import { CircleStop, PanelRight, RotateCw } from "lucide-react";
import { useDeferredValue } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Run, Seat } from "@/api/types";
import { SetUpButton } from "@/bots/Credentials";
import { EditBotButton, useProblems, useSeatAgent, WorkspaceButton } from "@/chats/problems";
import { jumpToCard, showProcess, useView } from "@/chats/view";
import { isActive } from "@/live/reply";
import { loadRun, useRun } from "@/live/runs";
import { Markdown } from "@/markdown/Markdown";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Note } from "@/ui/Note";
import { PendingApprovals } from "./Approvals";
import { Plan } from "./Plan";
import { useStepLook } from "./Step";
import { Elapsed, RunState } from "./status";

/** Reasons whose cure is not a problem that the seat shows: its agent counts as signed in, its workspace as ready. */
const KEY_REASONS = ["agent_auth", "agent_error", "stalled"];
const SETTINGS_REASONS = ["model_unknown", "owner_only", "not_on_list"];

export const useSeatOf = (run: Run) => useSeats(run.group).data?.find(({ bot }) => bot === run.bot);

function Fix({ run, seat }: { run: Run; seat: Seat }) {
  const me = useMe();
  const { machine, agent } = useSeatAgent(seat);
  const fix = useProblems(seat).find((problem) => problem.tone !== "busy" && problem.fix)?.fix;
  const reason = run.reason ?? "";
  if (fix) return fix;
  if (SETTINGS_REASONS.includes(reason)) return <EditBotButton seat={seat} />;
  if (reason === "workspace_missing" && seat.owner === me.id) return <WorkspaceButton seat={seat} />;
  if (!KEY_REASONS.includes(reason) || !me.is_admin || !machine || !agent?.providers.length) return null;
  return <SetUpButton machine={machine} agent={agent} />;
}

export function StopButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  if (!isActive(run) || run.stopping) return null;
  return (
    <ActionButton small look="ghost" icon={CircleStop} act={() => loadRun(() => api.post<Run>(`/runs/${run.id}/stop`))}>
      {t("run.stop")}
    </ActionButton>
  );
}

function RetryButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const me = useMe();
  if (run.retried_as) return <span className="px-2 text-muted">{t("run.retried")}</span>;
  if (me.id !== run.requester && me.id !== run.owner) return null;
  return (
    <ActionButton
      small
      icon={RotateCw}
      act={() => loadRun(() => api.post<Run>(`/runs/${run.id}/retry`)).then(jumpToCard)}
    >
      {t("run.retry")}
    </ActionButton>
  );
}

function CurrentStep({ step }: { step: NonNullable<Run["step"]> }) {
  const { Icon, label } = useStepLook(step.kind);
  return (
    <p className="flex items-center gap-2 text-muted text-sm">
      <Icon className="size-3.5" />
      <span className="truncate">{step.title || label}</span>
    </p>
  );
}

/** What a run has to say: how it stands, its reply, and what it needs. */
export function RunBody({ run }: { run: Run }) {
  const { t } = useTranslation();
  const seat = useSeatOf(run);
  // Typing and scrolling go first when a long reply streams.
  const reply = useDeferredValue(run.reply);
  const troubled = run.state === "failed" || run.state === "refused";
  const unfinished = !isActive(run) && run.state !== "completed";
  const remedies = (
    <>
      {troubled && seat && !run.retried_as && <Fix run={run} seat={seat} />}
      {seat && <RetryButton run={run} />}
    </>
  );
  return (
    <>
      {run.state === "queued" && run.waiting_for && (
        <p className="text-muted text-sm">{t(`run.waitingFor.${run.waiting_for}`, "")}</p>
      )}
      {reply.trim() ? (
        <Markdown text={reply} />
      ) : (
        run.state === "completed" && !run.reply.trim() && <p className="text-muted">{t("run.emptyReply")}</p>
      )}
      {run.notices.map(({ code, text }) => (
        <Note key={code + text} tone="quiet">
          {text}
        </Note>
      ))}
      {run.state === "waiting_approval" && !run.stopping && <PendingApprovals run={run} />}
      {(unfinished || run.reason_text) && (
        <Note tone={run.state === "failed" ? "bad" : troubled ? "warn" : "quiet"} actions={unfinished && remedies}>
          {run.reason_text ?? t("run.unfinished")}
        </Note>
      )}
    </>
  );
}

export function RunCard({ id }: { id: string }) {
  const { t } = useTranslation();
  const run = useRun(id);
  const open = useView((view) => view.workbench === id);
  if (!run)
    return (
      <p className="mt-1 animate-pulse rounded-xl border px-3.5 py-2.5 text-muted text-sm">{t("common.loading")}</p>
    );
  return (
    <div
      data-state={run.state}
      className={clsx(
        "mt-1 flex flex-col gap-2 rounded-xl border bg-surface px-3.5 pt-1.5 not-has-[>:nth-child(2)]:pb-1.5 pb-3",
        open && "border-link",
      )}
    >
      <div className="-mr-2 -mb-0.5 flex min-h-7 flex-wrap items-center gap-x-2.5 text-sm">
        <RunState run={run} />
        <Elapsed run={run} />
        <div className="ml-auto flex">
          <StopButton run={run} />
          {run.started_at && (
            <Button
              small
              look="ghost"
              icon={PanelRight}
              aria-expanded={open}
              onClick={() => showProcess(open ? undefined : id)}
            >
              {t("run.process")}
            </Button>
          )}
        </div>
      </div>
      {isActive(run) && <Plan plan={run.plan} />}
      {run.state === "running" && run.step && <CurrentStep step={run.step} />}
      <RunBody run={run} />
    </div>
  );
}

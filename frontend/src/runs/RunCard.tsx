import clsx from "clsx";
import { CircleStop, CornerDownRight, PanelRight, Shrink } from "lucide-react";
import { useDeferredValue } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useSeats } from "@/api/queries";
import type { Run } from "@/api/types";
import { Asks } from "@/asks/Asks";
import { Footer } from "@/changes/Footer";
import { showProcess, useView } from "@/chats/view";
import { isActive, isWaiting } from "@/live/reply";
import { loadRun, useRun } from "@/live/runs";
import { Markdown } from "@/markdown/Markdown";
import { Folded } from "@/messages/Folded";
import { TerminalButton } from "@/projects/Terminal";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Note, Tag } from "@/ui/Note";
import { AppendButton, InterruptButton } from "./Append";
import { Origins } from "./Origins";
import { Plan } from "./Plan";
import { Fix, Retry } from "./Remedies";
import { useStepLook } from "./Step";
import { Elapsed, RunState, Silence } from "./status";

export const useSeatOf = (run: Run) => useSeats(run.group).data?.find(({ bot }) => bot === run.bot);

export function StopButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  if (!isActive(run) || run.stopping) return null;
  return (
    <ActionButton small look="ghost" icon={CircleStop} act={() => loadRun(() => api.post<Run>(`/runs/${run.id}/stop`))}>
      {t("run.stop")}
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
  // The footer tells of an undo.
  const notices = run.notices.filter(({ code }) => code !== "undone_by");
  const remedies = (
    <>
      {troubled && seat && !run.retried_as && <Fix run={run} seat={seat} />}
      {seat && run.reason !== "appended" && run.reason !== "stand_in_took_over" && <Retry run={run} />}
    </>
  );
  return (
    <>
      {run.state === "queued" && run.waiting_for && (
        <p className="text-muted text-sm">{t(`run.waitingFor.${run.waiting_for}`, "")}</p>
      )}
      {run.state === "paused" && <p className="text-muted text-sm">{t("run.carriesOn")}</p>}
      {run.unreachable_since && (
        <Note tone="warn">{t(isWaiting(run) ? "run.machineOffline" : "run.machineOutOfReach")}</Note>
      )}
      {reply.trim() ? (
        <Folded id={run.card} streaming={isActive(run) && !isWaiting(run)}>
          <Markdown text={reply} />
        </Folded>
      ) : (
        run.state === "completed" &&
        !run.reply.trim() &&
        run.command !== "compact" && <p className="text-muted">{t("run.emptyReply")}</p>
      )}
      {notices.map(({ code, text }) => (
        <Note key={code + text} tone="quiet">
          {text}
        </Note>
      ))}
      <Asks run={run} />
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
  const inProcess = useView((view) => view.workbench === id && view.tab === "process");
  if (!run)
    return (
      <p className="mt-1 animate-pulse rounded-xl border px-3.5 py-2.5 text-muted text-sm">{t("common.loading")}</p>
    );
  if (run.reason === "appended")
    return (
      <p data-state={run.state} className="flex items-center gap-1.5 text-muted text-sm">
        <CornerDownRight className="size-3.5" />
        {run.reason_text}
      </p>
    );
  return (
    <div
      data-state={run.state}
      className={clsx(
        "mt-1 flex flex-col gap-2 rounded-xl border bg-surface px-3.5 pt-1.5 not-has-[>:nth-child(2)]:pb-1.5 pb-3",
        "max-sm:mt-5 max-sm:-ml-11.5", // on a phone it also takes the room under the avatar
        open && "border-link",
      )}
    >
      <div className="-mr-2 -mb-0.5 flex min-h-7 flex-wrap items-center gap-x-2.5 text-sm">
        <RunState run={run} />
        <Elapsed run={run} />
        {run.command === "compact" && run.state !== "running" && (
          <Tag>
            <Shrink />
            {t("context.compact")}
          </Tag>
        )}
        {run.state === "running" && <Silence run={run} />}
        <div className="ml-auto flex flex-wrap justify-end max-sm:*:px-1.5">
          {isWaiting(run) ? <AppendButton run={run} /> : <InterruptButton run={run} />}
          <StopButton run={run} />
          <TerminalButton run={run} />
          {run.started_at && (
            <Button
              small
              look="ghost"
              icon={PanelRight}
              aria-expanded={inProcess}
              onClick={() => showProcess(inProcess ? undefined : id)}
            >
              {t("run.process")}
            </Button>
          )}
        </div>
      </div>
      {isActive(run) && <Plan plan={run.plan} />}
      {run.state === "running" && run.step && <CurrentStep step={run.step} />}
      <RunBody run={run} />
      <Footer run={run} />
      <Origins run={run} />
    </div>
  );
}

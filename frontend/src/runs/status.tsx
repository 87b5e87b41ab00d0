import clsx from "clsx";
import i18next from "i18next";
import {
  Ban,
  CircleCheck,
  CircleHelp,
  CirclePause,
  CircleStop,
  CircleX,
  Clock,
  Hourglass,
  LoaderCircle,
  type LucideIcon,
  ShieldAlert,
} from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/types";
import { comingTime, duration, useNow } from "@/lib/time";
import { isActive } from "@/live/reply";
import { silence } from "./silence";

const LOOKS: Record<Run["state"], [LucideIcon, string]> = {
  queued: [Clock, "text-muted"],
  waiting_machine: [Clock, "text-muted"],
  running: [LoaderCircle, "text-link"],
  waiting_approval: [ShieldAlert, "text-warn"],
  waiting_answer: [CircleHelp, "text-warn"],
  paused: [CirclePause, "text-warn"],
  completed: [CircleCheck, "text-good"],
  failed: [CircleX, "text-bad"],
  stopped: [CircleStop, "text-muted"],
  voided: [Ban, "text-muted"],
  refused: [Ban, "text-warn"],
};

export const mayDirect = (run: Run, user: string) => user === run.requester || user === run.owner;

export function stateLabel(run: Run): string {
  if (run.stopping && isActive(run)) return i18next.t("run.stopping");
  if (run.state === "running" && run.command === "compact") return i18next.t("context.compacting");
  if (run.reason === "appended") return i18next.t("direct.appended");
  if (run.reason === "stand_in_took_over") return i18next.t("run.handedOver");
  if (run.resumes_at) return i18next.t("run.pausedUntil", { time: comingTime(run.resumes_at) });
  if (run.state === "queued" && run.position) return i18next.t("run.position", { n: run.position });
  return i18next.t(`run.state.${run.state}`, run.state);
}

export function RunState({ run }: { run: Run }) {
  const [Icon, colour] = run.stopping && isActive(run) ? LOOKS.running : (LOOKS[run.state] ?? LOOKS.queued);
  return (
    <span className={clsx("flex shrink-0 items-center gap-1.5 font-medium", colour)}>
      <Icon className={clsx("size-3.5", Icon === LoaderCircle && "animate-spin")} />
      {stateLabel(run)}
    </span>
  );
}

export function Elapsed({ run }: { run: Run }) {
  const now = useNow(isActive(run));
  if (!run.started_at || run.paused_at) return null;
  const end = run.ended_at ? Date.parse(run.ended_at) : now;
  const worked = end - Date.parse(run.started_at) - run.paused_seconds * 1000;
  return <span className="shrink-0 text-muted tabular-nums">{duration(worked)}</span>;
}

export function Silence({ run }: { run: Run }) {
  const { t } = useTranslation();
  const ms = silence(run, useNow(true));
  if (!ms) return null;
  return (
    <span className="mr-2 flex shrink-0 items-center gap-1 text-warn tabular-nums">
      <Hourglass className="size-3.5" />
      {t("direct.silent", { time: duration(ms) })}
    </span>
  );
}

import { MessageSquarePlus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useMemberName } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Run } from "@/api/types";
import { appendInComposer } from "@/composer/intents";
import { isActive, isWaiting } from "@/live/reply";
import { loadRun, useActiveRuns } from "@/live/runs";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { mayDirect } from "./status";

const takesMoreFrom = (run: Run, user: string) =>
  isActive(run) && !isWaiting(run) && !run.stopping && !run.command && mayDirect(run, user);

export function InterruptButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const me = useMe();
  const name = useMemberName(run.group, run.bot);
  if (!takesMoreFrom(run, me.id)) return null;
  return (
    <Button small look="ghost" icon={MessageSquarePlus} onClick={() => appendInComposer(run.group, run, name)}>
      {t("direct.interrupt")}
    </Button>
  );
}

/** Moves a waiting request of mine into the run that it waits behind. */
export function AppendButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const me = useMe();
  const behindMine = useActiveRuns((runs) =>
    runs.some((live) => live.group === run.group && live.bot === run.bot && takesMoreFrom(live, me.id)),
  );
  if (!behindMine || run.requester !== me.id || run.command || run.hop || run.started_at) return null;
  const append = () => loadRun(() => api.post<Run>(`/runs/${run.id}/append`));
  return (
    <ActionButton small look="ghost" icon={MessageSquarePlus} title={t("direct.appendHint")} act={append}>
      {t("direct.append")}
    </ActionButton>
  );
}

import { ListOrdered, RotateCw, Server, UserCheck, UserPlus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useMemberName, useMessage, useSeatAgent, useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Bot, Run, Seat } from "@/api/types";
import { SetUpButton } from "@/bots/Credentials";
import { EditBotButton, useProblems, WorkspaceButton } from "@/chats/problems";
import { loadRun, useActiveRuns } from "@/live/runs";
import { mayEquip } from "@/machines/rights";
import { jumpToCard } from "@/timeline/jump";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/Dialog";
import { mayDirect } from "./status";

/** Reasons whose cure is not a problem that the seat shows: its agent counts as signed in. */
const KEY_REASONS = ["agent_auth", "agent_error", "stalled"];

/** Nothing, unless the bot is the reader's own and still refuses the requester. */
function AllowButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const name = useMemberName(run.group, run.requester);
  const bot = useBots().data?.find(({ id }) => id === run.bot);
  // A list that is not in force may still hold people whom the owner has since shut out.
  const listed = (of: Bot) => (of.trigger_scope === "list" ? of.trigger_list : []);
  if (!bot || bot.trigger_scope === "members" || listed(bot).includes(run.requester)) return null;

  async function allow() {
    const current = await api.get<Bot>(`/bots/${run.bot}`);
    await api.patch(`/bots/${run.bot}`, { trigger_scope: "list", trigger_list: [...listed(current), run.requester] });
    await refresh("bots");
  }

  return (
    <ActionButton small icon={UserPlus} act={allow}>
      {t("remedy.allow", { name })}
    </ActionButton>
  );
}

/** For an admin: gives the bot's owner back their account, or their right to host. */
function RestoreOwnerButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const owner = useUsers().data?.find(({ id }) => id === run.owner);
  if (!owner) return null;
  const name = owner.username;
  const change = (fields: object) => () => api.patch(`/users/${owner.id}`, fields).then(() => refresh("users"));
  if (!owner.is_active)
    return (
      <ActionButton small icon={UserCheck} act={change({ is_active: true })}>
        {t("remedy.enable", { name })}
      </ActionButton>
    );
  if (owner.can_host || owner.is_admin) return null;
  const grant = () =>
    confirm(t("people.grantTitle", { name }), t("people.grantText"), t("people.grant"), change({ can_host: true }));
  return (
    <Button small icon={Server} onClick={grant}>
      {t("people.grant")}
    </Button>
  );
}

function QueueButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const first = useActiveRuns((runs) =>
    runs
      .filter(({ group, bot }) => group === run.group && bot === run.bot)
      .sort((a, b) => (a.position ?? 0) - (b.position ?? 0))
      .at(0),
  );
  return (
    first && (
      <Button small icon={ListOrdered} onClick={() => jumpToCard(first)}>
        {t("remedy.queue")}
      </Button>
    )
  );
}

export function Fix({ run, seat }: { run: Run; seat: Seat }) {
  const me = useMe();
  const { machine, agent } = useSeatAgent(seat);
  const fix = useProblems(seat).find((problem) => problem.tone !== "busy" && problem.fix)?.fix;
  const workspace = seat.owner === me.id && <WorkspaceButton seat={seat} />;
  switch (run.reason) {
    case "owner_only":
    case "not_on_list":
      return (
        <>
          <AllowButton run={run} />
          <EditBotButton seat={seat} />
        </>
      );
    case "no_workspace":
    case "workspace_unusable":
      return ["none", "failed"].includes(seat.workspace.state) ? workspace : fix;
    case "workspace_missing":
      return fix || workspace;
    case "model_unknown":
      return fix || <EditBotButton seat={seat} />;
    case "hosting_withdrawn":
    case "owner_disabled":
      return me.is_admin ? <RestoreOwnerButton run={run} /> : <EditBotButton seat={seat} />;
    case "queue_full":
      return <QueueButton run={run} />;
  }
  if (fix) return fix;
  if (!KEY_REASONS.includes(run.reason ?? "") || !machine || !mayEquip(machine, me) || !agent?.providers.length)
    return null;
  return <SetUpButton machine={machine} agent={agent} />;
}

function RetryButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const trigger = useMessage(run.group, run.trigger);
  if (trigger.isPending || trigger.data?.recalled) return null;
  const retry = () => loadRun(() => api.post<Run>(`/runs/${run.id}/retry`)).then(jumpToCard);
  return (
    <ActionButton small icon={RotateCw} act={retry}>
      {t("run.retry")}
    </ActionButton>
  );
}

export function Retry({ run }: { run: Run }) {
  const { t } = useTranslation();
  const me = useMe();
  if (run.retried_as) return <span className="px-2 text-muted">{t("run.retried")}</span>;
  return mayDirect(run, me.id) && <RetryButton run={run} />;
}

import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useList, useMachines, useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Bot, Machine, PeerBot } from "@/api/types";
import { mayUse } from "@/machines/rights";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { closeDialog, Dialog, openDialog } from "@/ui/Dialog";
import { Select } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { LIMITS } from "@/usage/LimitFields";
import { whole } from "@/usage/measures";
import type { SettingsProps } from "./settings";

/** My bots that an admin made, and that I have yet to confirm. */
export const useOffers = () => useBots().data?.filter((bot) => bot.offered_by) ?? [];

/** An id stands for itself until its name is known, so that a list never looks shorter than it is. */
function useUsernames() {
  const users = useUsers().data;
  return (id: string) => users?.find((user) => user.id === id)?.username ?? id;
}

export function OwnerField({ settings, change, machines }: SettingsProps & { machines: Machine[] }) {
  const { t } = useTranslation();
  const me = useMe();
  const others = useUsers().data?.filter(({ id, is_active }) => is_active && id !== me.id) ?? [];
  return (
    <Select
      name="owner"
      label={t("offer.owner")}
      hint={settings.owner === me.id ? undefined : t("offer.hint")}
      value={settings.owner}
      onChange={({ target }) => change({ owner: target.value })}
    >
      <option value={me.id}>{t("offer.me")}</option>
      {others.map((user) => {
        const homeless = !machines.some((machine) => mayUse(machine, user));
        return (
          <option key={user.id} value={user.id} disabled={homeless}>
            {homeless ? t("offer.noMachine", { name: user.username }) : user.username}
          </option>
        );
      })}
    </Select>
  );
}

function Settings({ bot }: { bot: Bot }) {
  const { t } = useTranslation();
  const username = useUsernames();
  const machine = useMachines().data?.find(({ id }) => id === bot.machine);
  const peers = useList<PeerBot>(`bots/${bot.id}/peers`).data;
  const peerName = (id: string) =>
    peers?.filter((peer) => peer.id === id).map((peer) => `${peer.name} (${peer.owner_name})`)[0] ?? id;
  const people = (ids: string[]) => [...new Set([bot.owner, ...ids])].map(username).join(", ");
  const yesOrNo = (yes: boolean) => t(yes ? "offer.yes" : "offer.no");
  const limits = LIMITS.flatMap((name) => (bot[name] === null ? [] : `${t(`limits.${name}`)}: ${whole(bot[name])}`));
  const rows = [
    [t("bot.role"), bot.role],
    [t("bot.machine"), machine?.name ?? bot.machine],
    [t("bot.agent"), bot.agent],
    [t("bot.model"), bot.model || t("bot.defaultModel")],
    [t("bot.maxRuns"), bot.max_runs],
    [t("mode.label"), `${t(`mode.${bot.approval_mode}`)} · ${t(`mode.${bot.approval_mode}Text`)}`],
    [t("bot.scope.label"), t(`bot.scope.${bot.trigger_scope}`)],
    [t("trust.list"), people(bot.trigger_list)],
    [t("projects.people"), people(bot.project_users)],
    [t("trust.approvers"), people(bot.approvers)],
    [t("trust.ownRequests"), yesOrNo(bot.requesters_decide)],
    [t("trust.bots"), bot.trusted_bots.map(peerName).join(", ")],
    [t("doors.trusted"), bot.trusted_doors.map((door) => t(`doors.source.${door}`)).join(", ")],
    [t("rule.title"), bot.deny_rules.map(({ kind, pattern }) => `${t(`rule.kind.${kind}`)}: ${pattern}`).join("\n")],
    [t("tools.skills"), t(`tools.${bot.skills}`)],
    [t("tools.requireMention"), yesOrNo(bot.require_mention)],
    [t("agentCard.publish"), bot.publishes_card ? bot.card_description || t("offer.yes") : t("offer.no")],
    [t("limits.tab"), limits.length ? [...limits, bot.time_zone].join("\n") : t("limits.none")],
  ];
  return (
    <dl className="divide-y rounded-lg border text-sm">
      {rows.map(([name, value]) => (
        <div key={name} className="grid grid-cols-[2fr_3fr] gap-3 px-3 py-1.5">
          <dt className="text-muted">{name}</dt>
          <dd className="wrap-anywhere whitespace-pre-wrap">{value || t("offer.none")}</dd>
        </div>
      ))}
    </dl>
  );
}

function Review({ bot }: { bot: Bot }) {
  const { t } = useTranslation();
  const settled = () => refresh("bots").then(closeDialog);
  const others = bot.approvers.some((id) => id !== bot.owner);
  const open = bot.trigger_scope !== "owner" && (bot.approval_mode !== "ask" || bot.requesters_decide);
  return (
    <Dialog wide toRead title={t("offer.title", { name: bot.name })} description={t("offer.text")}>
      <Settings bot={bot} />
      {(others || open) && <Note tone="warn">{t("offer.trusting")}</Note>}
      <div className="flex justify-end gap-2">
        <Button className="mr-auto" look="ghost" onClick={closeDialog}>
          {t("common.cancel")}
        </Button>
        <ActionButton act={() => api.delete(`/bots/${bot.id}`).then(settled)}>{t("offer.decline")}</ActionButton>
        <ActionButton look="primary" act={() => api.post(`/bots/${bot.id}/confirm`).then(settled)}>
          {t("offer.confirm")}
        </ActionButton>
      </div>
    </Dialog>
  );
}

function Offer({ bot }: { bot: Bot }) {
  const { t } = useTranslation();
  const maker = useUsernames()(bot.offered_by ?? "");
  const review = (
    <Button small look="primary" onClick={() => openDialog(<Review bot={bot} />)}>
      {t("offer.review")}
    </Button>
  );
  return (
    <Note tone="warn" actions={review}>
      {t("offer.note", { maker, name: bot.name })}
    </Note>
  );
}

export function Offers() {
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {useOffers().map((bot) => (
        <Offer key={bot.id} bot={bot} />
      ))}
    </div>
  );
}

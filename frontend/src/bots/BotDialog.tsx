import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMachines, useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Bot, Machine } from "@/api/types";
import { OWN_ZONE } from "@/lib/time";
import { NoMachine } from "@/machines/NoMachine";
import { mayUse } from "@/machines/rights";
import { Choice, Choices, Explained } from "@/ui/Choices";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, Select, TextArea, type Values } from "@/ui/Form";
import { FormTabs } from "@/ui/FormTabs";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";
import { LimitFields } from "@/usage/LimitFields";
import { AgentChoices, mostReady } from "./agents";
import { CardFields } from "./CardFields";
import { DenyRules } from "./DenyRules";
import { OwnerField } from "./Offers";
import { DEFAULTS, type Settings, type SettingsProps } from "./settings";
import { AccessFields, ApprovalFields } from "./TrustFields";

const AVATARS = ["🤖", "🦊", "🐙", "🦉", "🐼", "🛠️", "🔍", "🎨"];

function AvatarField({ initial }: { initial: string }) {
  const { t } = useTranslation();
  const [avatar, setAvatar] = useState(initial);
  return (
    <div className="grid grid-cols-[4.5rem_1fr] items-end gap-2">
      <Input
        name="avatar"
        label={t("bot.avatar")}
        className="control text-center"
        value={avatar}
        onChange={(event) => setAvatar(event.target.value)}
      />
      <div className="flex">
        {AVATARS.map((emoji) => (
          <button
            key={emoji}
            type="button"
            aria-pressed={emoji === avatar}
            onClick={() => setAvatar(emoji)}
            className="h-9 max-w-9 flex-1 rounded-lg text-lg hover:bg-hover aria-pressed:bg-tint"
          >
            {emoji}
          </button>
        ))}
      </div>
    </div>
  );
}

const SKILL_MODES = ["prompt", "global", "off"] as const;

function ToolFields({ settings, change }: SettingsProps) {
  const { t } = useTranslation();
  return (
    <>
      <Choices whole label={t("tools.skills")}>
        {SKILL_MODES.map((mode) => (
          <Choice key={mode} name="skills" checked={mode === settings.skills} onChange={() => change({ skills: mode })}>
            <Explained name={t(`tools.${mode}`)} text={t(`tools.${mode}Text`)} />
          </Choice>
        ))}
      </Choices>
      <Choices whole label={t("tools.messages")}>
        <Choice
          type="checkbox"
          checked={settings.require_mention}
          onChange={({ target }) => change({ require_mention: target.checked })}
        >
          <Explained name={t("tools.requireMention")} text={t("tools.requireMentionText")} />
        </Choice>
      </Choices>
    </>
  );
}

function BotForm({ bot, machines, wanted }: { bot?: Bot; machines: Machine[]; wanted?: string }) {
  const { t } = useTranslation();
  const me = useMe();
  // Only these are sent, since sending a mode also resets the one that each chat may have.
  const [changes, setChanges] = useState<Partial<Settings>>({});
  const owner = useUsers().data?.find(({ id }) => id === changes.owner) ?? me;
  const usable = machines.filter((each) => mayUse(each, owner) || each.id === bot?.machine);
  const [chosen, choose] = useState(bot?.machine ?? wanted);
  // The bot's own may have been revoked.
  const machine = usable.find(({ id }) => id === chosen) ?? usable.find(({ online }) => online) ?? usable[0];
  const machineId = machine?.id;
  const agents = machine?.agents ?? [];
  const [picked, setAgent] = useState(bot?.agent);
  const stays = machineId === bot?.machine || agents.some(({ name }) => name === picked);
  const agent = (stays && picked) || mostReady(agents);
  if (!usable.length) return <NoMachine editing={!!bot} />;

  async function submit({ name, avatar, role, model, max_runs }: Values) {
    const deny_rules = changes.deny_rules?.filter(({ pattern }) => pattern.trim());
    const approval_mode = changes.approval_mode === bot?.approval_mode ? undefined : changes.approval_mode;
    const general = { name, avatar, role, machine: machineId, agent, model, max_runs: Number(max_runs) };
    const body = { ...general, ...changes, approval_mode, deny_rules };
    await (bot ? api.patch(`/bots/${bot.id}`, body) : api.post("/bots", { time_zone: OWN_ZONE, ...body }));
    if (owner.id !== me.id) toast(t("offer.made", { name }));
    await refresh("bots");
  }

  const shared: SettingsProps = {
    settings: { ...DEFAULTS, owner: me.id, ...bot, ...changes },
    change: (more) => setChanges({ ...changes, ...more }),
  };
  const general = (
    <>
      <div className="grid gap-4 sm:grid-cols-[1fr_20rem]">
        <Input name="name" label={t("bot.name")} defaultValue={bot?.name} required autoFocus />
        <AvatarField initial={bot?.avatar ?? "🤖"} />
      </div>
      <TextArea name="role" label={t("bot.role")} placeholder={t("bot.rolePlaceholder")} defaultValue={bot?.role} />
      {me.is_admin && !bot && <OwnerField {...shared} machines={machines} />}
      <Select
        name="machine"
        label={t("bot.machine")}
        value={machineId}
        onChange={(event) => choose(event.target.value)}
      >
        {usable.map(({ id, name, online }) => (
          <option key={id} value={id}>
            {online ? name : t("machines.offlineOption", { name })}
          </option>
        ))}
      </Select>
      <AgentChoices agents={agents} value={agent} onChange={setAgent} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Input name="model" label={t("bot.model")} placeholder={t("bot.defaultModel")} defaultValue={bot?.model} />
        <Input
          name="max_runs"
          label={t("bot.maxRuns")}
          type="number"
          min={1}
          defaultValue={bot?.max_runs ?? 2}
          required
        />
      </div>
    </>
  );
  const unasked = agents.find(({ name }) => name === agent)?.unasked_text;
  return (
    <DialogForm action={t(bot ? "common.save" : "common.create")} submit={submit}>
      <FormTabs
        tabs={{
          [t("botTab.general")]: general,
          [t("botTab.access")]: <AccessFields {...shared} bot={bot} machine={machine} unasked={unasked} />,
          [t("botTab.approvals")]: <ApprovalFields {...shared} bot={bot} />,
          [t("botTab.rules")]: <DenyRules {...shared} />,
          [t("botTab.tools")]: <ToolFields {...shared} />,
          [t("limits.tab")]: <LimitFields {...shared} bot={bot} />,
          A2A: <CardFields {...shared} bot={bot} />,
        }}
      />
    </DialogForm>
  );
}

export function BotDialog({ bot, machine }: { bot?: Bot; machine?: string }) {
  const { t } = useTranslation();
  const machines = useMachines();
  return (
    <Dialog wide title={bot ? t("bot.edit", { name: bot.name }) : t("bot.new")}>
      <Loaded query={machines}>{(data) => <BotForm bot={bot} machines={data} wanted={machine} />}</Loaded>
    </Dialog>
  );
}

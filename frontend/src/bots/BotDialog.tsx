import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMachines, useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Bot, Machine } from "@/api/types";
import { Choice, Choices, Explained, Segments } from "@/ui/Choices";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, Select, TextArea, type Values } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { Loaded } from "@/ui/States";
import { AgentChoices, mostReady } from "./agents";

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

function TriggerFields({ bot }: { bot?: Bot }) {
  const { t } = useTranslation();
  const me = useMe();
  const users = useUsers();
  const [scope, setScope] = useState(bot?.trigger_scope ?? "members");
  const scopes = { members: t("bot.scope.members"), list: t("bot.scope.list"), owner: t("bot.scope.owner") };
  return (
    <>
      <Segments name="trigger_scope" label={t("bot.scope.label")} value={scope} options={scopes} onChange={setScope} />
      {scope === "list" && (
        <Loaded query={users}>
          {(everyone) => (
            <Choices label={t("bot.scope.people")}>
              <Choice type="checkbox" checked disabled>
                {me.username}
              </Choice>
              {everyone
                .filter(({ id }) => id !== me.id)
                .map(({ id, username }) => (
                  <Choice
                    key={id}
                    type="checkbox"
                    name="trigger_list"
                    value={id}
                    defaultChecked={bot?.trigger_list.includes(id)}
                  >
                    {username}
                  </Choice>
                ))}
            </Choices>
          )}
        </Loaded>
      )}
    </>
  );
}

const SKILL_MODES = ["prompt", "global", "off"] as const;

function ToolFields({ bot }: { bot?: Bot }) {
  const { t } = useTranslation();
  return (
    <>
      <Choices whole label={t("tools.skills")}>
        {SKILL_MODES.map((mode) => (
          <Choice key={mode} name="skills" value={mode} defaultChecked={mode === (bot?.skills ?? "prompt")}>
            <Explained name={t(`tools.${mode}`)} text={t(`tools.${mode}Text`)} />
          </Choice>
        ))}
      </Choices>
      <Choices whole label={t("tools.messages")}>
        <Choice type="checkbox" name="require_mention" defaultChecked={bot?.require_mention ?? true}>
          <Explained name={t("tools.requireMention")} text={t("tools.requireMentionText")} />
        </Choice>
      </Choices>
    </>
  );
}

function BotForm({ bot, machines }: { bot?: Bot; machines: Machine[] }) {
  const { t } = useTranslation();
  const me = useMe();
  const usable = machines.filter(
    ({ id, kind }) => kind !== "hosted" || me.is_admin || me.can_host || id === bot?.machine,
  );
  const [machineId, setMachineId] = useState(bot?.machine ?? usable[0]?.id);
  const agents = usable.find(({ id }) => id === machineId)?.agents ?? [];
  const [agent, setAgent] = useState(bot?.agent ?? mostReady(agents));
  if (!usable.length) return <Note tone="warn">{t(machines.length ? "bot.noHosting" : "machines.empty")}</Note>;

  async function submit(values: Values, form: HTMLFormElement) {
    const trigger_list = values.trigger_scope === "list" ? new FormData(form).getAll("trigger_list") : undefined;
    const require_mention = "require_mention" in values;
    const body = { ...values, agent, max_runs: Number(values.max_runs), trigger_list, require_mention };
    await (bot ? api.patch(`/bots/${bot.id}`, body) : api.post("/bots", body));
    await refresh("bots");
  }

  return (
    <DialogForm action={t(bot ? "common.save" : "common.create")} submit={submit}>
      <div className="grid gap-4 sm:grid-cols-[1fr_20rem]">
        <Input name="name" label={t("bot.name")} defaultValue={bot?.name} required autoFocus />
        <AvatarField initial={bot?.avatar ?? "🤖"} />
      </div>
      <TextArea name="role" label={t("bot.role")} placeholder={t("bot.rolePlaceholder")} defaultValue={bot?.role} />
      <Select
        name="machine"
        label={t("bot.machine")}
        value={machineId}
        onChange={(event) => setMachineId(event.target.value)}
      >
        {usable.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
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
      <TriggerFields bot={bot} />
      <ToolFields bot={bot} />
    </DialogForm>
  );
}

export function BotDialog({ bot }: { bot?: Bot }) {
  const { t } = useTranslation();
  const machines = useMachines();
  return (
    <Dialog wide title={bot ? t("bot.edit", { name: bot.name }) : t("bot.new")}>
      <Loaded query={machines}>{(data) => <BotForm bot={bot} machines={data} />}</Loaded>
    </Dialog>
  );
}

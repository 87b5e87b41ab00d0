import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Schemas } from "@/api/types";
import { MODES } from "@/bots/modes";
import { WorkspaceFields, workspaceFrom } from "@/chats/Workspace";
import { Choice, Explained } from "@/ui/Choices";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, Select, type Values } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { type Known, nameOf } from "./parts";
import { useConnections, useKnownChats, useKnownPeople } from "./queries";

const TYPED = " ";

/** One of those that the connection knows, or else an id that is typed. */
function Pick({ name, label, known }: { name: string; label: string; known: Known[] }) {
  const { t } = useTranslation();
  const [typing, setTyping] = useState(false);
  if (typing) return <Input name={name} label={label} placeholder={t("routes.id")} autoFocus />;
  return (
    <Select name={name} label={label} onChange={({ target }) => setTyping(target.value === TYPED)}>
      <option value="">{t("routes.any")}</option>
      {known.map((each) => (
        <option key={each.remote_id} value={each.remote_id}>
          {nameOf(each)}
        </option>
      ))}
      <option value={TYPED}>{t("routes.typeId")}</option>
    </Select>
  );
}

function Conditions() {
  const { t } = useTranslation();
  const [connection, setConnection] = useState("");
  const chats = useKnownChats(connection).data ?? [];
  const people = useKnownPeople(connection).data ?? [];
  return (
    <fieldset className="grid min-w-0 gap-3 sm:grid-cols-2">
      <legend className="mb-2 font-semibold">{t("routes.when")}</legend>
      <Select name="connection" label={t("routes.connection")} onChange={({ target }) => setConnection(target.value)}>
        <option value="">{t("routes.any")}</option>
        {useConnections().data?.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Select name="chat_kind" label={t("routes.kind")}>
        <option value="">{t("routes.any")}</option>
        <option value="direct">{t("im.kind.direct")}</option>
        <option value="group">{t("im.kind.group")}</option>
      </Select>
      <Pick key={`chat ${connection}`} name="chat" label={t("im.chat")} known={chats} />
      <Pick key={`user ${connection}`} name="user" label={t("routes.sender")} known={people} />
      <Input name="thread" label={t("routes.thread")} placeholder={t("routes.any")} />
    </fieldset>
  );
}

function Effects() {
  const { t } = useTranslation();
  const me = useMe();
  const bots = useList<Schemas["OverseenBot"]>("admin/bots").data ?? [];
  const [chosen, choose] = useState("");
  const [apart, setApart] = useState(false);
  const bot = bots.find(({ id }) => id === chosen);
  return (
    <fieldset className="flex min-w-0 flex-col gap-3">
      <legend className="mb-2 font-semibold">{t("routes.effect")}</legend>
      <div className="grid gap-3 sm:grid-cols-2">
        <Select name="bot" label="Bot" required onChange={({ target }) => choose(target.value)}>
          <option value="">{t("routes.chooseBot")}</option>
          {bots.map(({ id, name, owner_name }) => (
            <option key={id} value={id}>
              {name} · {owner_name}
            </option>
          ))}
        </Select>
        <Input name="model" label={t("routes.model")} placeholder={t("routes.botsOwn")} />
      </div>
      {bot && bot.owner !== me.id && <Note tone="quiet">{t("routes.willWait", { name: bot.owner_name })}</Note>}
      <Select name="approval_mode" label={t("mode.label")} hint={t("routes.modeHint")}>
        <option value="">{t("routes.botsOwn")}</option>
        {MODES.map((mode) => (
          <option key={mode} value={mode}>
            {t(`mode.${mode}`)}
          </option>
        ))}
      </Select>
      <div className="overflow-hidden rounded-lg border">
        <Choice type="checkbox" checked={apart} onChange={({ target }) => setApart(target.checked)}>
          <Explained name={t("routes.apart")} text={t("routes.apartText")} />
        </Choice>
      </div>
      {apart && <WorkspaceFields />}
    </fieldset>
  );
}

export function RouteDialog() {
  const { t } = useTranslation();
  function add(values: Values) {
    const { kind, url: _url, path: _path, connection, ...fields } = values;
    const route = { ...fields, connection: connection || null, workspace: kind ? workspaceFrom(values) : null };
    return api.post("/routes", route).then(() => refresh("im", "routes"));
  }
  return (
    <Dialog wide title={t("routes.add")} description={t("routes.addText")}>
      <DialogForm action={t("common.add")} submit={add}>
        <Conditions />
        <Effects />
      </DialogForm>
    </Dialog>
  );
}

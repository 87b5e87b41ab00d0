import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Connection } from "@/api/types";
import { Choice, Choices, Explained, Segments } from "@/ui/Choices";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, type Values } from "@/ui/Form";
import { addableBy, type Credential, type Platform, traitsOf } from "./platforms";

const MODES = ["websocket", "webhook"] as const;

/** `stored` holds the credentials that are no secret, once there are any. */
function CredentialFields({ platform, stored = {} }: { platform: Platform; stored?: Connection["settings"] }) {
  const { t } = useTranslation();
  const { credentials, webhook } = traitsOf(platform);
  const [mode, setMode] = useState(stored.mode ?? "websocket");
  const field = ({ name, label, secret, optional }: Credential, kept: boolean) => (
    <Input
      key={name}
      name={name}
      label={label ?? t(`credentials.${name}`)}
      hint={secret && kept ? t("credentials.kept") : optional ? t("credentials.optional") : undefined}
      type={secret ? "password" : "text"}
      autoComplete={secret ? "new-password" : "off"}
      defaultValue={stored[name]}
      readOnly={name in stored}
      required={!(optional || kept)}
    />
  );
  return (
    <>
      {credentials.map((each) => field(each, "app_id" in stored))}
      {webhook && (
        <Choices whole label={t("credentials.mode")}>
          {MODES.map((each) => (
            <Choice key={each} name="mode" value={each} checked={each === mode} onChange={() => setMode(each)}>
              <Explained name={t(`credentials.${each}`)} text={t(`credentials.${each}Text`)} />
            </Choice>
          ))}
        </Choices>
      )}
      {mode === "webhook" && webhook?.map((each) => field(each, stored.mode === "webhook"))}
    </>
  );
}

export function NewConnection() {
  const { t } = useTranslation();
  const me = useMe();
  const platforms = addableBy(me.is_admin);
  const [platform, setPlatform] = useState(platforms[0] as Platform);
  const [way, setWay] = useState<"scan" | "typed">("scan");
  const [whose, setWhose] = useState<"mine" | "guest">("mine");
  const { personal, credentials } = traitsOf(platform);
  const typed = way === "typed" && credentials.length > 0;
  const for_guest = personal && whose === "guest";
  const names = Object.fromEntries(platforms.map((each) => [each, t(`im.${each}`)])) as Record<Platform, string>;
  const ways = { scan: t("connection.byScan"), typed: t("connection.bySecret") };
  const owners = { mine: t("connection.mine"), guest: t("connection.guest") };
  const add = ({ name, way: _way, whose: _whose, ...given }: Values) =>
    api
      .post("/connections", { ...given, platform, for_guest, name: name?.trim() || undefined })
      .then(() => refresh("im", "connections"));
  const explained = for_guest ? "connection.guestText" : personal ? "connection.mineText" : "connection.scanText";
  return (
    <Dialog title={t(me.is_admin ? "connections.all.add" : "connections.own.add")}>
      <DialogForm action={t(typed ? "connection.connect" : "connection.showCode")} submit={add}>
        {platforms.length > 1 && (
          <Segments name="platform" label={t("im.platform")} value={platform} options={names} onChange={setPlatform} />
        )}
        {credentials.length > 0 && (
          <Segments name="way" label={t("connection.way")} value={way} options={ways} onChange={setWay} />
        )}
        {personal && me.is_admin && (
          <Segments name="whose" label={t("connection.whose")} value={whose} options={owners} onChange={setWhose} />
        )}
        {typed ? (
          <CredentialFields key={platform} platform={platform} />
        ) : (
          <p className="text-muted text-sm">{t(explained, { platform: names[platform] })}</p>
        )}
        {for_guest ? (
          <Input name="name" label={t("connection.guestName")} required />
        ) : (
          <Input name="name" label={t("connection.name")} placeholder={names[platform]} />
        )}
      </DialogForm>
    </Dialog>
  );
}

export function EditConnection({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const { id, name, platform, settings } = connection;
  // Only what has changed, since any credential restarts it.
  function save(values: Values) {
    const changes = Object.entries(values).filter(([field, value]) => value && value !== settings[field]);
    return api.patch(`/connections/${id}`, Object.fromEntries(changes)).then(() => refresh("im", "connections"));
  }
  return (
    <Dialog title={t("connection.editTitle", { name })}>
      <DialogForm action={t("common.save")} submit={save}>
        <Input name="name" label={t("connection.name")} defaultValue={name} required />
        <CredentialFields platform={platform} stored={settings} />
      </DialogForm>
    </Dialog>
  );
}

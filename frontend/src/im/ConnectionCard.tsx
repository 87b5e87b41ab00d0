import { Pause, Pencil, Play, QrCode, ScanLine, Send, Shield, Stethoscope, Unlink } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useUsers } from "@/api/queries";
import { publicUrl, useMe } from "@/api/session";
import type { Connection } from "@/api/types";
import { fullTime } from "@/lib/time";
import { ActionButton, useAction } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Secret } from "@/ui/CopyButton";
import { confirm, openDialog } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { Note, Tag } from "@/ui/Note";
import { AccessDialog } from "./Access";
import { CheckDialog, InviteDialog, TestDialog } from "./Checks";
import { EditConnection } from "./ConnectionDialogs";
import { Reason, StateTag, TONES } from "./parts";
import { traitsOf } from "./platforms";
import { Scan } from "./Scan";

const COUNTERS = ["received", "sent", "failed", "waiting", "held"] as const;

const order = ({ id }: Connection, what: "start" | "stop" | "scan") =>
  api.post(`/connections/${id}/${what}`).then(() => refresh("im", "connections"));

function Actions({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const { mutate } = useAction();
  const { id, name, state } = connection;
  const unbind = () => api.delete(`/connections/${id}`).then(() => refresh("im"));
  const askToUnbind = () =>
    confirm(t("connection.unbindTitle", { name }), t("connection.unbindText"), t("connection.unbind"), unbind);
  return (
    <Menu label={t("common.actionsFor", { name })}>
      <MenuItem icon={Pencil} onSelect={() => openDialog(<EditConnection connection={connection} />)}>
        {t("common.edit")}
      </MenuItem>
      <MenuItem icon={ScanLine} onSelect={() => mutate(() => order(connection, "scan"))}>
        {t("connection.scanAgain")}
      </MenuItem>
      {state !== "stopped" && (
        <MenuItem icon={Pause} onSelect={() => mutate(() => order(connection, "stop"))}>
          {t("connection.stop")}
        </MenuItem>
      )}
      <MenuItem danger icon={Unlink} onSelect={askToUnbind}>
        {t("connection.unbind")}
      </MenuItem>
    </Menu>
  );
}

/** What is wrong, and the buttons that may put it right. */
function Trouble({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const { state, reason_text, account, platform } = connection;
  const halted = state === "expired" || state === "error" || state === "stopped";
  const typed = traitsOf(platform).credentials.length > 0;
  const rescan = state !== "stopped" && (!account || (state === "expired" && !typed));
  const text = reason_text || (state === "stopped" && t("connection.stoppedText"));
  if (!text) return null;
  const fixes = halted && (
    <>
      {typed && state !== "stopped" && (
        <Button small icon={Pencil} onClick={() => openDialog(<EditConnection connection={connection} />)}>
          {t("connection.enterSecret")}
        </Button>
      )}
      <ActionButton small icon={rescan ? ScanLine : Play} act={() => order(connection, rescan ? "scan" : "start")}>
        {t(rescan ? "connection.scanAgain" : "connection.start")}
      </ActionButton>
    </>
  );
  return (
    <Note role="status" tone={TONES[state]} actions={fixes}>
      <Reason text={text} />
    </Note>
  );
}

function Workings({ connection }: { connection: Connection }) {
  const { t, i18n } = useTranslation();
  const { id, settings } = connection;
  // The server counts what is held among what waits.
  const counts = { ...connection, waiting: connection.waiting - connection.held };
  return (
    <>
      {settings.mode === "webhook" && (
        <div className="flex flex-col gap-1.5">
          <p className="text-muted text-sm">{t("connection.pasteAddress")}</p>
          <Secret value={`${publicUrl()}/api/v1/connections/${id}/webhook`} label={t("connection.copyAddress")} />
        </div>
      )}
      <dl className="flex flex-wrap gap-x-5 gap-y-1 text-sm max-sm:justify-between max-sm:gap-x-2">
        {COUNTERS.map((counter) => (
          <div key={counter} className="flex gap-x-1.5 max-sm:flex-col">
            <dt className="text-muted">{t(`connection.count.${counter}`)}</dt>
            <dd className="font-medium tabular-nums">{counts[counter].toLocaleString(i18n.language)}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-wrap gap-2">
        {useMe().is_admin && (
          <Button small icon={Shield} onClick={() => openDialog(<AccessDialog connection={connection} />)}>
            {t("access.title")}
          </Button>
        )}
        <Button small icon={Stethoscope} onClick={() => openDialog(<CheckDialog connection={connection} />)}>
          {t("checks.check")}
        </Button>
        <Button small icon={Send} onClick={() => openDialog(<TestDialog connection={connection} />)}>
          {t("checks.test")}
        </Button>
        {!traitsOf(connection.platform).personal && (
          <Button small icon={QrCode} onClick={() => openDialog(<InviteDialog connection={connection} />)}>
            {t("checks.addToChat")}
          </Button>
        )}
      </div>
    </>
  );
}

export function ConnectionCard({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const me = useMe();
  const { name, platform, account, state, scan, last_event_at } = connection;
  const owner = useUsers().data?.find(({ id }) => id === connection.owner && id !== me.id);
  const facts = [
    t(`im.${platform}`),
    account,
    owner && t("connection.addedBy", { name: owner.username }),
    last_event_at && t("connection.lastHeard", { time: fullTime(last_event_at) }),
  ];
  return (
    <article aria-label={name} className="flex flex-col gap-3 not-first:border-t p-4">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <h3 className="truncate font-semibold">{name}</h3>
            <StateTag state={state} />
            {connection.allow_all && <Tag tone="warn">{t("access.open")}</Tag>}
          </div>
          <p className="wrap-anywhere text-muted text-sm">
            {facts.filter((fact) => fact && fact !== name).join(" · ")}
          </p>
        </div>
        <Actions connection={connection} />
      </div>
      {scan ? (
        <Scan connection={connection} scan={scan} keep={() => order(connection, "start")} />
      ) : (
        <Trouble connection={connection} />
      )}
      {account && !scan && <Workings connection={connection} />}
    </article>
  );
}

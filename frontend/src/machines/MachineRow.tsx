import { Laptop, Pencil, Plus, Server, Unlink } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Machine } from "@/api/types";
import { BotDialog } from "@/bots/BotDialog";
import { fullTime } from "@/lib/time";
import { confirm, Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import { Input, type Values } from "@/ui/Form";
import { Menu, MenuItem } from "@/ui/Menu";
import { Tag } from "@/ui/Note";
import { MachineNotes } from "./MachineNotes";
import { mayUse } from "./rights";

function RenameDialog({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  const rename = ({ name }: Values) => api.patch(`/machines/${machine.id}`, { name }).then(() => refresh("machines"));
  return (
    <Dialog title={t("machines.renameTitle", { name: machine.name })}>
      <DialogForm action={t("common.save")} submit={rename}>
        <Input name="name" label={t("bot.name")} defaultValue={machine.name} required autoFocus />
      </DialogForm>
    </Dialog>
  );
}

function Actions({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  const me = useMe();
  const { id, name } = machine;
  const manage = me.is_admin || machine.owner === me.id;
  const revoke = () => api.delete(`/machines/${id}`).then(() => refresh("machines"));
  const askToRevoke = () =>
    confirm(t("machines.revokeTitle", { name }), t("machines.revokeText"), t("machines.revoke"), revoke);
  if (!manage && !mayUse(machine, me)) return null;
  return (
    <Menu label={t("common.actionsFor", { name })}>
      {mayUse(machine, me) && (
        <MenuItem icon={Plus} onSelect={() => openDialog(<BotDialog machine={id} />)}>
          {t("machines.newBot")}
        </MenuItem>
      )}
      {manage && (
        <MenuItem icon={Pencil} onSelect={() => openDialog(<RenameDialog machine={machine} />)}>
          {t("machines.rename")}
        </MenuItem>
      )}
      {manage && machine.kind === "bound" && (
        <MenuItem danger icon={Unlink} onSelect={askToRevoke}>
          {t("machines.revoke")}
        </MenuItem>
      )}
    </Menu>
  );
}

/** A machine's name and state. `more` adds a line. */
export function MachineRow({ machine, more }: { machine: Machine; more?: string }) {
  const { t } = useTranslation();
  const me = useMe();
  const Icon = machine.kind === "hosted" ? Server : Laptop;
  const seen = machine.last_seen_at && t("machines.lastSeen", { time: fullTime(machine.last_seen_at) });
  const facts = [
    machine.owner && machine.owner !== me.id && t("admin.bots.owner", { name: machine.owner_name }),
    machine.system,
    machine.version && `gonggong ${machine.version}`,
    !machine.online && (seen || t("machines.neverSeen")),
  ];
  return (
    <div className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-3">
        <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-chip text-muted">
          <Icon />
        </span>
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <h3 className="truncate font-semibold">{machine.name}</h3>
            <Tag>{t(`machines.${machine.kind}`)}</Tag>
            <Tag tone={machine.online ? "good" : "warn"}>
              {t(machine.online ? "machines.online" : "presence.offline")}
            </Tag>
          </div>
          <p className="wrap-anywhere text-muted text-sm">{facts.filter(Boolean).join(" · ")}</p>
          {more && <p className="wrap-anywhere text-muted text-sm">{more}</p>}
        </div>
        <Actions machine={machine} />
      </div>
      <MachineNotes machine={machine} />
    </div>
  );
}

import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Seat, Workspace } from "@/api/types";
import { Segments } from "@/ui/Choices";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, type Values } from "@/ui/Form";

export const workspaceFrom = ({ kind, url, path }: Values) => ({ kind, url: url?.trim(), path: path?.trim() });

export async function setWorkspace(group: string, bot: string, values: Values): Promise<void> {
  await api.put(`/groups/${group}/bots/${bot}/workspace`, workspaceFrom(values));
  await refresh("group", group, "seats");
}

export function WorkspaceFields({ initial }: { initial?: Workspace }) {
  const { t } = useTranslation();
  const [kind, setKind] = useState(initial?.kind || "empty");
  const kinds = { empty: t("workspace.empty"), clone: t("workspace.clone"), directory: t("workspace.directory") };
  return (
    <div className="flex flex-col gap-3">
      <Segments name="kind" label={t("workspace.title")} value={kind} options={kinds} onChange={setKind} />
      {kind === "empty" && <p className="text-muted text-xs">{t("workspace.emptyHint")}</p>}
      {kind === "clone" && (
        <Input
          name="url"
          label={t("workspace.url")}
          hint={t("workspace.urlHint")}
          placeholder="https://example.com/team/app.git"
          defaultValue={initial?.url}
          required
        />
      )}
      {kind === "directory" && (
        <Input
          name="path"
          label={t("workspace.path")}
          hint={t("workspace.pathHint")}
          placeholder="/srv/app"
          defaultValue={initial?.kind === "directory" ? initial.path : ""}
          required
        />
      )}
    </div>
  );
}

export function WorkspaceDialog({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  return (
    <Dialog
      title={t("workspace.of", { name: seat.name })}
      description={seat.workspace.state === "ready" ? t("workspace.kept") : undefined}
    >
      <DialogForm action={t("common.save")} submit={(values) => setWorkspace(seat.group, seat.bot, values)}>
        <WorkspaceFields initial={seat.workspace} />
      </DialogForm>
    </Dialog>
  );
}

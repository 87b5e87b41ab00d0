import { Undo2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { type ApiError, api } from "@/api/client";
import { useMemberName } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Run } from "@/api/types";
import { isActive } from "@/live/reply";
import { loadRun } from "@/live/runs";
import { mayDirect } from "@/runs/status";
import { Button } from "@/ui/Button";
import { closeDialog, confirm, Dialog, openDialog } from "@/ui/Dialog";
import { Tag } from "@/ui/Note";
import { Scroller } from "@/ui/Scroller";
import { refreshWorkspaces } from "./queries";

function Conflicts({ files }: { files: string[] }) {
  const { t } = useTranslation();
  return (
    <Dialog title={t("undo.conflict")} description={t("undo.conflictText")}>
      <Scroller className="max-h-64 rounded-lg border bg-sunken">
        <ul aria-label={t("undo.conflicts")} className="code wrap-anywhere px-3 py-2">
          {files.map((file) => (
            <li key={file}>{file}</li>
          ))}
        </ul>
      </Scroller>
      <p className="text-muted text-sm">{t("undo.conflictFix")}</p>
      <Button className="self-end" onClick={closeDialog}>
        {t("undo.understood")}
      </Button>
    </Dialog>
  );
}

async function undo(run: Run): Promise<void> {
  try {
    await loadRun(() => api.post<Run>(`/runs/${run.id}/undo`));
    void refreshWorkspaces();
  } catch (error) {
    const { code, details } = error as ApiError;
    if (code !== "undo_conflict") throw error;
    openDialog(<Conflicts files={details.files as string[]} />);
  }
}

/** The button, for those who may press it, or who did. */
export function Undo({ run }: { run: Run }) {
  const { t } = useTranslation();
  const me = useMe();
  const name = useMemberName(run.group, run.undone_by);
  if (run.undone_by) {
    return (
      <Tag tone="warn">
        <Undo2 />
        <span className="max-w-44 truncate">{t("undo.done", { name })}</span>
      </Tag>
    );
  }
  if (isActive(run) || !run.diff?.files || !mayDirect(run, me.id)) return null;
  const text = t("undo.text", { count: run.diff.files });
  return (
    <Button
      small
      look="ghost"
      icon={Undo2}
      onClick={() => confirm(t("undo.title"), text, t("undo.confirm"), () => undo(run))}
    >
      {t("undo.action")}
    </Button>
  );
}

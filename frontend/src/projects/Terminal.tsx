import { useQuery } from "@tanstack/react-query";
import { Terminal } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Run } from "@/api/types";
import { IconButton } from "@/ui/Button";
import { Secret } from "@/ui/CopyButton";
import { Dialog, openDialog } from "@/ui/Dialog";
import { Loaded } from "@/ui/States";

function TerminalDialog({ run }: { run: string }) {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ["terminal", run],
    queryFn: () => api.get<{ command: string }>(`/runs/${run}/terminal`),
  });
  return (
    <Dialog wide title={t("projects.terminal")} description={t("projects.terminalText")}>
      <Loaded query={query}>{({ command }) => <Secret value={command} label={t("projects.copy")} />}</Loaded>
    </Dialog>
  );
}

export function TerminalButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  if (run.owner !== useMe().id || !run.resumable) return null;
  const open = () => openDialog(<TerminalDialog run={run.id} />);
  return <IconButton small icon={Terminal} label={t("projects.terminal")} onClick={open} />;
}

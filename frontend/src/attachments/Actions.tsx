import { Download, PanelRight } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Attachment } from "@/api/types";
import { showFile } from "@/chats/view";
import { IconButton } from "@/ui/Button";
import { closeAllDialogs } from "@/ui/Dialog";
import { urlOf } from "./kinds";

export function DownloadLink({ file }: { file: Attachment }) {
  const { t } = useTranslation();
  return (
    <a
      href={urlOf(file)}
      download={file.name}
      aria-label={t("files.download")}
      title={t("files.download")}
      className="grid size-9 shrink-0 place-items-center rounded-lg text-muted hover:bg-hover hover:text-ink"
    >
      <Download />
    </a>
  );
}

export function FileActions({ file }: { file: Attachment }) {
  const { t } = useTranslation();
  function open() {
    closeAllDialogs();
    showFile(file);
  }
  return (
    <div className="flex">
      <IconButton icon={PanelRight} label={t("files.inWorkbench")} onClick={open} />
      <DownloadLink file={file} />
    </div>
  );
}

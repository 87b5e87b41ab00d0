import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { focusComposer } from "@/composer/drafts";
import { attach } from "./uploads";

const carriesFiles = (event: DragEvent) => event.dataTransfer.types.includes("Files");

export function DropZone({ group, children }: { group: string; children: ReactNode }) {
  const { t } = useTranslation();
  const [over, setOver] = useState(false);

  function onDragOver(event: DragEvent) {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setOver(true);
  }

  function onDrop(event: DragEvent) {
    setOver(false);
    if (!carriesFiles(event)) return;
    event.preventDefault();
    void attach(group, [...event.dataTransfer.files]);
    focusComposer();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the toolbar's buttons do the same by keyboard
    <div
      onDragEnter={onDragOver}
      onDragOver={onDragOver}
      onDrop={onDrop}
      className="relative flex min-h-0 flex-1 flex-col"
    >
      {children}
      {over && (
        // It covers the whole zone, so the pointer leaving it is the drag leaving, and not a move between children.
        // biome-ignore lint/a11y/noStaticElementInteractions: as above
        <div
          onDragLeave={() => setOver(false)}
          onPointerMove={() => setOver(false)}
          className="absolute inset-0 z-30 bg-surface/90 p-3"
        >
          <p className="pointer-events-none flex size-full flex-col items-center justify-center gap-2 rounded-2xl border-2 border-link border-dashed font-semibold text-lg text-link">
            <Upload className="size-8" />
            {t("files.drop")}
          </p>
        </div>
      )}
    </div>
  );
}

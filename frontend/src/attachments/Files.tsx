import { useTranslation } from "react-i18next";
import type { Attachment } from "@/api/types";
import { openDialog } from "@/ui/Dialog";
import { FileActions } from "./Actions";
import { FileIcon } from "./FileIcon";
import { sizeText, sizeWithin, urlOf } from "./kinds";
import { pictureOf, Viewer } from "./Viewer";

const ALONE = { width: 360, height: 240 };
const AMONG_OTHERS = { width: 240, height: 136 };

function Pictures({ files }: { files: Attachment[] }) {
  const { t } = useTranslation();
  return files.map((file, index) => {
    const { width, height } = sizeWithin(file, files.length > 1 ? AMONG_OTHERS : ALONE);
    return (
      <li key={file.id} style={{ width }} className="group/picture relative max-w-full">
        <button
          type="button"
          title={t("files.view")}
          aria-label={t("files.viewNamed", { name: file.name })}
          onClick={() => openDialog(<Viewer pictures={files.map(pictureOf)} first={index} />)}
          style={{ aspectRatio: width / height }}
          className="relative block w-full cursor-zoom-in! overflow-hidden rounded-lg border bg-sunken"
        >
          <img src={urlOf(file, "thumbnail")} alt="" className="absolute inset-0 size-full object-cover" />
        </button>
        {/* On a touch screen, and for a picture too small to hold them, the viewer has the same actions. */}
        {width > 120 && (
          <div className="absolute right-1.5 bottom-1.5 rounded-lg border bg-raised opacity-0 shadow-xs focus-within:opacity-100 group-hover/picture:opacity-100 pointer-coarse:hidden">
            <FileActions file={file} />
          </div>
        )}
      </li>
    );
  });
}

function Chip({ file }: { file: Attachment }) {
  return (
    <li className="flex w-76 max-w-full items-center gap-2.5 rounded-lg border bg-raised p-1.5">
      <FileIcon name={file.name} />
      <div className="min-w-0 flex-1">
        <p title={file.name} className="truncate font-medium text-sm">
          {file.name}
        </p>
        <p className="text-muted text-xs">{sizeText(file.size)}</p>
      </div>
      <FileActions file={file} />
    </li>
  );
}

/** A message's attachments. Each picture has its space before it loads, so the timeline does not jump. */
export function Files({ files = [] }: { files?: Attachment[] }) {
  if (!files.length) return null;
  const row = "flex flex-wrap items-start gap-2 empty:hidden";
  return (
    <div className="my-1 flex flex-col gap-2">
      <ul className={row}>
        <Pictures files={files.filter(({ image }) => image)} />
      </ul>
      <ul className={row}>{files.map((file) => !file.image && <Chip key={file.id} file={file} />)}</ul>
    </div>
  );
}

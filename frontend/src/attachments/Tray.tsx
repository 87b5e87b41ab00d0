import clsx from "clsx";
import { Image, type LucideIcon, Paperclip, RotateCw, X } from "lucide-react";
import { useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { changeDraft, focusComposer, useDraft } from "@/composer/drafts";
import { IconButton } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { reveal } from "@/ui/Option";
import { FileIcon } from "./FileIcon";
import { sizeText, urlOf } from "./kinds";
import { attach, removeUpload, startUpload, type Upload, useUploads } from "./uploads";
import { type Picture, pictureOf, Viewer } from "./Viewer";

function Chooser({ group, icon, label, accept }: { group: string; icon: LucideIcon; label: string; accept?: string }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton small icon={icon} label={label} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={accept}
        onChange={({ target }) => {
          void attach(group, [...(target.files ?? [])]);
          // So that the same file can be chosen again.
          target.value = "";
          focusComposer();
        }}
      />
    </>
  );
}

export function AttachButtons({ group }: { group: string }) {
  const { t } = useTranslation();
  return (
    <>
      <Chooser group={group} icon={Paperclip} label={t("files.attachment")} />
      <Chooser group={group} icon={Image} label={t("files.image")} accept="image/*" />
    </>
  );
}

interface TileProps {
  at: number;
  name: string;
  size: number;
  thumbnail?: string;
  picture?: Picture;
  upload?: Upload;
  remove: () => void;
}

function Tile({ name, size, thumbnail, picture, upload, remove }: TileProps) {
  const { t } = useTranslation();
  const [broken, setBroken] = useState<string>();
  const problem = upload?.problem;
  const percent = upload && !problem ? Math.round(upload.progress * 100) : undefined;
  return (
    <li
      ref={problem ? reveal : undefined}
      className={clsx(
        "relative flex shrink-0 items-center gap-2 overflow-hidden rounded-lg border p-1.5",
        problem ? "w-80 max-w-full border-bad/40 bg-bad-tint" : "w-52 bg-side",
      )}
    >
      {picture && thumbnail !== broken ? (
        <button
          type="button"
          aria-label={t("files.viewNamed", { name })}
          onClick={() => openDialog(<Viewer pictures={[picture]} first={0} />)}
          className="shrink-0 cursor-zoom-in! rounded-md"
        >
          <img
            src={thumbnail}
            alt=""
            onError={() => setBroken(thumbnail)}
            className="size-10 rounded-md object-cover"
          />
        </button>
      ) : (
        <FileIcon name={name} />
      )}
      <div className="min-w-0 flex-1">
        <p title={name} className="truncate font-medium text-sm">
          {name}
        </p>
        <p role={problem && "alert"} className={clsx("text-xs tabular-nums", problem ? "text-bad" : "text-muted")}>
          {problem ?? (percent === undefined ? sizeText(size) : `${percent}% · ${sizeText(size)}`)}
        </p>
      </div>
      {problem && (
        <IconButton small icon={RotateCw} label={t("files.retry", { name })} onClick={() => startUpload(upload)} />
      )}
      <IconButton
        small
        icon={X}
        label={t(percent === undefined ? "files.remove" : "files.cancel", { name })}
        onClick={() => {
          remove();
          focusComposer();
        }}
      />
      {percent !== undefined && (
        <div
          role="progressbar"
          aria-label={t("files.uploading", { name })}
          aria-valuenow={percent}
          className="absolute inset-x-0 bottom-0 h-0.75 bg-line"
        >
          <div style={{ width: `${percent}%` }} className="h-full bg-link transition-[width]" />
        </div>
      )}
    </li>
  );
}

/** The files that will go with the next message, in the order in which they were chosen. */
export function Tray({ group }: { group: string }) {
  const { t } = useTranslation();
  const { files = [] } = useDraft(group);
  const stored = files.map<TileProps>((file) => ({
    ...file,
    ...(file.image && { thumbnail: urlOf(file, "thumbnail"), picture: { ...pictureOf(file), file: undefined } }),
    remove: () => changeDraft(group, { files: files.filter((other) => other !== file) }),
  }));
  const underWay = useUploads(group).map<TileProps>((upload) => {
    const { at, thumbnail, file } = upload;
    const { name, size } = file;
    const picture = thumbnail ? { name, size, src: thumbnail } : undefined;
    return { at, name, size, thumbnail, picture, upload, remove: () => removeUpload(upload) };
  });
  const tiles = [...stored, ...underWay].sort((a, b) => a.at - b.at);
  if (!tiles.length) return null;
  return (
    <ul aria-label={t("files.attached")} className="flex max-h-44 gap-2 overflow-auto px-2.5 pt-2.5 @xl:flex-wrap">
      {tiles.map((tile) => (
        <Tile key={tile.at} {...tile} />
      ))}
    </ul>
  );
}

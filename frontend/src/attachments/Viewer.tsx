import { ChevronLeft, ChevronRight, X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import type { Attachment } from "@/api/types";
import { IconButton } from "@/ui/Button";
import { closeDialog } from "@/ui/Dialog";
import { useReturnFocus } from "@/ui/focus";
import { handleKey } from "@/ui/Option";
import { FileActions } from "./Actions";
import { sizeText, urlOf } from "./kinds";

export interface Picture {
  name: string;
  size: number;
  src: string;
  /** Absent until it has been sent. */
  file?: Attachment;
}

export const pictureOf = (file: Attachment): Picture => ({ ...file, src: urlOf(file, "preview"), file });

export function Viewer({ pictures, first }: { pictures: Picture[]; first: number }) {
  const { t } = useTranslation();
  const returnFocus = useReturnFocus();
  const closer = useRef<HTMLButtonElement>(null);
  const [index, setIndex] = useState(first);
  const { name, size, src, file } = pictures[index] as Picture;
  const move = (by: number) => () => setIndex((index + by + pictures.length) % pictures.length);
  const several = pictures.length > 1;
  const arrow = "absolute z-10 rounded-full! shadow-float";
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        <Radix.Content
          onKeyDown={(event) => handleKey(event, { ArrowLeft: move(-1), ArrowRight: move(1) })}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            closer.current?.focus();
          }}
          onCloseAutoFocus={returnFocus}
          className="scheme-dark fixed inset-0 z-40 flex flex-col bg-rail text-ink outline-none"
        >
          <div className="flex h-14 shrink-0 items-center pr-2.5 pl-4">
            <div aria-live="polite" className="min-w-0 flex-1">
              <Radix.Title className="truncate font-semibold">{name}</Radix.Title>
              <Radix.Description className="text-muted text-xs">
                {several && `${index + 1} / ${pictures.length} · `}
                {sizeText(size)}
              </Radix.Description>
            </div>
            {file && <FileActions file={file} />}
            <IconButton ref={closer} icon={X} label={t("common.close")} onClick={closeDialog} />
          </div>
          <div className="relative flex min-h-0 flex-1 items-center justify-center p-3 pt-0">
            <Radix.Close aria-hidden tabIndex={-1} className="absolute inset-0 cursor-zoom-out!" />
            <img key={src} src={src} alt={name} className="relative max-h-full min-w-0 max-w-full object-contain" />
            {several && (
              <>
                <IconButton
                  look="plain"
                  icon={ChevronLeft}
                  label={t("files.previous")}
                  onClick={move(-1)}
                  className={`${arrow} left-3`}
                />
                <IconButton
                  look="plain"
                  icon={ChevronRight}
                  label={t("files.next")}
                  onClick={move(1)}
                  className={`${arrow} right-3`}
                />
              </>
            )}
          </div>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

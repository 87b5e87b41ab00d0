import clsx from "clsx";
import { ChevronRight, ChevronsDownUp, ChevronsUpDown } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useTranslation } from "react-i18next";
import { VList } from "virtua";
import { IconButton } from "@/ui/Button";
import { CopyButton } from "@/ui/CopyButton";
import { Tag } from "@/ui/Note";
import { Code } from "./Code";
import { modeChange, type Piece, patchLines, pieces } from "./patch";
import type { ChangedFile, DiffSummary } from "./queries";

/** A diff of more files opens as a list of their names. */
const MOST_OPEN = 20;
const TONES = { added: "good", deleted: "bad", renamed: "busy" } as const;

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  const { t } = useTranslation();
  if (!(added || removed)) return null;
  return (
    <span role="img" aria-label={t("changes.lines", { added, removed })} className="shrink-0 tabular-nums">
      <span className="text-good">+{added}</span> <span className="text-bad">−{removed}</span>
    </span>
  );
}

function FileHeading({ file, open, toggle }: { file: ChangedFile; open: boolean; toggle: () => void }) {
  const { t } = useTranslation();
  return (
    <div className="flex items-center border-b bg-sunken pr-1.5">
      <button
        type="button"
        aria-expanded={open}
        onClick={toggle}
        className="flex min-h-9 min-w-0 flex-1 items-center gap-2 py-1.5 pr-1 pl-3 text-left text-xs -outline-offset-2"
      >
        <ChevronRight className={clsx("size-3.5 text-muted", open && "rotate-90")} />
        <span className="wrap-anywhere min-w-0 flex-1 font-medium text-sm">
          {file.old_path && <span className="font-normal text-muted">{file.old_path} → </span>}
          {file.path}
        </span>
        {file.status !== "modified" && <Tag tone={TONES[file.status]}>{t(`changes.status.${file.status}`)}</Tag>}
        {file.truncated && <Tag tone="warn">{t("changes.status.cut")}</Tag>}
        <LineCounts {...file} />
      </button>
      <CopyButton text={file.path} label={t("changes.copyPath")} />
    </div>
  );
}

/** Says why a file's lines are missing, or end early. */
function FileEnd({ file, empty }: { file: ChangedFile; empty: boolean }) {
  const { t } = useTranslation();
  const mode = modeChange(file.patch);
  const remarks = [
    file.binary && t("changes.binary"),
    file.truncated && t(empty ? "changes.tooLarge" : "changes.cut"),
    mode && t("changes.mode", mode),
  ].filter(Boolean);
  if (empty && !remarks.length) remarks.push(t(file.old_path ? "changes.sameContent" : "changes.emptyFile"));
  return (
    <p
      className={clsx("border-b text-sm", remarks.length && "px-4 py-2.5", file.truncated ? "text-warn" : "text-muted")}
    >
      {remarks.join(" ")}
    </p>
  );
}

type Item = { key: string; file: ChangedFile } & ({ open: boolean } | { piece: Piece } | { empty: boolean });

const parsed = new WeakMap<ChangedFile, Piece[]>();

function itemsOf(file: ChangedFile, index: number, open: boolean): Item[] {
  const heading = { key: `${index}`, file, open };
  if (!open) return [heading];
  const parts = parsed.get(file) ?? pieces(patchLines(file.patch));
  parsed.set(file, parts);
  const code = parts.map((piece, at) => ({ key: `${index}.${at}`, file, piece }));
  return [heading, ...code, { key: `${index}.end`, file, empty: !parts.length }];
}

interface DiffListProps {
  files: ChangedFile[];
  summary: DiffSummary;
  /** Beside the totals. */
  children?: ReactNode;
}

/** Only what is in view is drawn and highlighted. */
export function DiffList({ files, summary, children }: DiffListProps) {
  const { t } = useTranslation();
  const [{ all, except }, setOpen] = useState({ all: files.length <= MOST_OPEN, except: [] as string[] });
  const items = useMemo(
    () => files.flatMap((file, index) => itemsOf(file, index, all !== except.includes(file.path))),
    [files, all, except],
  );
  const toggle = (path: string) =>
    setOpen({ all, except: except.includes(path) ? except.filter((other) => other !== path) : [...except, path] });
  const anyOpen = items.length > files.length;
  return (
    <>
      <div className="flex min-h-10 shrink-0 items-center gap-2 border-b py-1 pr-1.5 pl-4 text-sm">
        <p className="flex min-w-0 flex-1 flex-wrap gap-x-2">
          {t("changes.files", { count: summary.files })}
          <LineCounts {...summary} />
          {summary.files > files.length && <span className="text-warn">{t("changes.first", { n: files.length })}</span>}
        </p>
        {children}
        <IconButton
          small
          icon={anyOpen ? ChevronsDownUp : ChevronsUpDown}
          label={t(anyOpen ? "changes.collapse" : "changes.expand")}
          onClick={() => setOpen({ all: !anyOpen, except: [] })}
        />
      </div>
      <VList
        data={items}
        role="region"
        aria-label={t("changes.diff")}
        tabIndex={0}
        className="flex-1 -outline-offset-2"
      >
        {({ key, file, ...item }) =>
          "open" in item ? (
            <FileHeading key={key} file={file} open={item.open} toggle={() => toggle(file.path)} />
          ) : "piece" in item ? (
            <Code key={key} diff path={file.path} piece={item.piece} />
          ) : (
            <FileEnd key={key} file={file} empty={item.empty} />
          )
        }
      </VList>
    </>
  );
}

import clsx from "clsx";
import { File, FileQuestion, Folder, FolderOpen, Link2Off } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { VList } from "virtua";
import type { Seat } from "@/api/types";
import { sizeText } from "@/attachments/kinds";
import { CopyButton } from "@/ui/CopyButton";
import { Note, Tag } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/States";
import { RefreshButton } from "./Changes";
import { Code } from "./Code";
import { fileLines, pieces } from "./patch";
import { type FolderEntry, useFile, useFolder } from "./queries";

const ICONS = { folder: Folder, file: File, link: Link2Off };
const LIST = "flex-1 -outline-offset-2";

function Entry({ entry, open }: { entry: FolderEntry; open: () => void }) {
  const { t } = useTranslation();
  const Icon = ICONS[entry.kind];
  return (
    <button
      type="button"
      disabled={entry.kind === "link"}
      onClick={open}
      className="flex min-h-9 w-full items-center gap-2.5 px-4 py-1 text-left text-sm -outline-offset-2 enabled:hover:bg-hover"
    >
      <Icon className={entry.kind === "folder" ? "text-link" : "text-muted"} />
      <span className={clsx("wrap-anywhere min-w-0 flex-1", entry.ignored && "text-muted")}>{entry.name}</span>
      {entry.ignored && <Tag>{t("browser.ownerOnly")}</Tag>}
      {entry.kind === "link" && <Tag>{t("browser.closedLink")}</Tag>}
      {entry.size !== null && <span className="text-muted text-xs tabular-nums">{sizeText(entry.size)}</span>}
    </button>
  );
}

function Listing({ seat, path, open }: { seat: Seat; path: string; open: (entry: FolderEntry) => void }) {
  const { t } = useTranslation();
  return (
    <Loaded query={useFolder(seat, path)}>
      {({ results, omitted }) =>
        results.length ? (
          <>
            <VList data={results} role="region" aria-label={t("browser.folder")} className={LIST}>
              {(entry) => <Entry entry={entry} open={() => open(entry)} />}
            </VList>
            {omitted > 0 && (
              <Note tone="warn" className="m-3">
                {t("browser.omitted", { n: omitted })}
              </Note>
            )}
          </>
        ) : (
          <Empty icon={FolderOpen} title={t("browser.emptyFolder")} />
        )
      }
    </Loaded>
  );
}

function Content({ seat, path }: { seat: Seat; path: string }) {
  const { t } = useTranslation();
  const file = useFile(seat, path);
  const text = file.data?.text;
  const parts = useMemo(() => pieces(fileLines(text ?? "")), [text]);
  return (
    <Loaded query={file}>
      {({ binary, truncated, size }) =>
        binary || !parts.length ? (
          <Empty icon={FileQuestion} title={t(binary ? "changes.binary" : "changes.emptyFile")} text={sizeText(size)} />
        ) : (
          <>
            <VList data={parts} role="region" aria-label={path} tabIndex={0} className={LIST}>
              {(piece) => <Code path={path} piece={piece} />}
            </VList>
            {truncated && (
              <Note tone="warn" className="m-3">
                {t("browser.cut", { size: sizeText(size) })}
              </Note>
            )}
          </>
        )
      }
    </Loaded>
  );
}

/** A seat's workspace, read-only. */
export function Files({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const [trail, setTrail] = useState<FolderEntry[]>([]);
  const bar = useRef<HTMLElement>(null);
  const path = trail.map(({ name }) => name).join("/");

  function go(to: FolderEntry[]) {
    setTrail(to);
    // What was pressed is about to go, and would take the focus with it.
    bar.current?.focus();
  }

  return (
    <>
      <div className="flex min-h-10 shrink-0 items-center border-b py-1 pr-1.5 pl-3">
        <nav ref={bar} tabIndex={-1} aria-label={t("browser.path")} className="min-w-0 flex-1 text-sm outline-none">
          <ol className="flex flex-wrap items-center">
            {[t("workspace.title"), ...trail.map(({ name }) => name)].map((name, depth) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a name may come twice in a path
              <li key={depth} className="flex min-w-0 items-center text-muted not-first:before:content-['/']">
                <button
                  type="button"
                  disabled={depth === trail.length}
                  onClick={() => go(trail.slice(0, depth))}
                  className="wrap-anywhere min-h-7 rounded px-1 text-left text-link enabled:hover:underline disabled:font-medium disabled:text-ink"
                >
                  {name}
                </button>
              </li>
            ))}
          </ol>
        </nav>
        {path && <CopyButton text={path} label={t("changes.copyPath")} />}
        <RefreshButton />
      </div>
      {trail.at(-1)?.kind === "file" ? (
        <Content key={path} seat={seat} path={path} />
      ) : (
        <Listing key={path} seat={seat} path={path} open={(entry) => go([...trail, entry])} />
      )}
    </>
  );
}

import clsx from "clsx";
import {
  Brain,
  ChevronRight,
  FilePen,
  FileText,
  FileX,
  FolderInput,
  Globe,
  LoaderCircle,
  MessageSquareText,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import type { Step } from "@/api/types";
import { Markdown } from "@/markdown/Markdown";
import { Tag } from "@/ui/Note";
import { Scroller } from "@/ui/Scroller";
import { Diff } from "./Diff";

const ICONS = {
  thought: Brain,
  think: Brain,
  text: MessageSquareText,
  read: FileText,
  edit: FilePen,
  delete: FileX,
  move: FolderInput,
  search: Search,
  execute: SquareTerminal,
  fetch: Globe,
  other: Wrench,
};

export function useStepLook(kind: string) {
  const { t } = useTranslation();
  const known = Object.hasOwn(ICONS, kind) ? (kind as keyof typeof ICONS) : "other";
  return { Icon: ICONS[known], label: t(`step.${known}`) };
}

const TEXT = "code wrap-anywhere whitespace-pre-wrap px-3 py-2";

function Detail({ step: { command, paths, output, changes } }: { step: Step }) {
  return (
    <div className="mt-1.5 divide-y overflow-hidden rounded-lg border bg-sunken">
      {command && <pre className={clsx(TEXT, "before:text-muted before:content-['$_']")}>{command}</pre>}
      {paths.length > 0 && !changes.length && <pre className={clsx(TEXT, "text-muted")}>{paths.join("\n")}</pre>}
      {changes.map(({ path, patch }) => (
        <Scroller key={path + patch} className="max-h-96">
          {!patch.includes(path) && <p className={clsx(TEXT, "pb-0 text-muted")}>{path}</p>}
          <Diff patch={patch} />
        </Scroller>
      ))}
      {output && (
        // Reversed, so that the end of a growing output stays in view.
        <Scroller className={clsx("max-h-72", command && "flex flex-col-reverse")}>
          <pre className={clsx(TEXT, "text-muted")}>{output}</pre>
        </Scroller>
      )}
    </div>
  );
}

export const StepRow = memo(function StepRow({ step, live }: { step: Step; live: boolean }) {
  const { t } = useTranslation();
  const { Icon, label } = useStepLook(step.kind);
  const words = step.kind === "thought" || step.kind === "text";
  const hasDetail = !!(step.command || step.output || step.paths.length || step.changes.length);
  const heading = (
    <>
      <span title={step.title} className="flex-1 truncate font-medium">
        {(step.title !== step.command && step.title) || label}
      </span>
      {step.status === "running" && live && (
        <LoaderCircle role="img" aria-label={t("run.state.running")} className="size-3.5 animate-spin text-link" />
      )}
      {step.exit_code !== null ? (
        <Tag tone={step.exit_code ? "bad" : "good"}>{t("step.exitCode", { code: step.exit_code })}</Tag>
      ) : (
        step.status === "failed" && <Tag tone="bad">{t("run.state.failed")}</Tag>
      )}
    </>
  );
  const row = "flex h-6 items-center gap-2 text-sm";
  return (
    <li className="relative flex gap-2.5 pb-4 before:absolute before:top-7 before:bottom-1 before:left-3 not-last:before:border-l before:border-line">
      <span className="grid size-6 shrink-0 place-items-center rounded-full bg-chip text-muted">
        <Icon className="size-3.5" />
      </span>
      <div className="min-w-0 flex-1">
        {hasDetail ? (
          <details open={step.kind !== "read" && step.kind !== "search"} className="group/step">
            <summary className={clsx(row, "list-none rounded")}>
              {heading}
              <ChevronRight className="size-3.5 text-muted transition-transform group-open/step:rotate-90" />
            </summary>
            {words ? (
              <div className={clsx("text-sm", step.kind === "thought" && "text-muted")}>
                <Markdown text={step.output} />
              </div>
            ) : (
              <Detail step={step} />
            )}
          </details>
        ) : (
          <div className={row}>{heading}</div>
        )}
      </div>
    </li>
  );
});

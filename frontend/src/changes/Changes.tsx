import { FileCheck, FileClock, FileQuestion, RotateCw } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Run, Seat } from "@/api/types";
import { isActive } from "@/live/reply";
import { ActionButton } from "@/ui/Action";
import { Segments } from "@/ui/Choices";
import { Note } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/States";
import { DiffList } from "./DiffList";
import { type DiffSummary, refreshWorkspaces, useRunDiff, useWorkspaceDiff } from "./queries";
import { Undo } from "./Undo";

export function RefreshButton() {
  const { t } = useTranslation();
  const label = t("changes.refresh");
  return <ActionButton small look="ghost" icon={RotateCw} aria-label={label} title={label} act={refreshWorkspaces} />;
}

function NoDiff({ state }: { state: Exclude<DiffSummary["state"], "stored"> }) {
  const { t } = useTranslation();
  return <Empty icon={FileQuestion} title={t(`changes.none.${state}`)} text={t(`changes.why.${state}`)} />;
}

function StoredDiff({ run, summary }: { run: Run; summary: DiffSummary }) {
  const { t } = useTranslation();
  return (
    <Loaded query={useRunDiff(run)}>
      {(files) => (
        <>
          {summary.late && (
            <Note tone="warn" className="mx-4 mt-2">
              {t("changes.late")}
            </Note>
          )}
          <DiffList files={files} summary={summary}>
            <Undo run={run} />
          </DiffList>
        </>
      )}
    </Loaded>
  );
}

function RunDiff({ run }: { run: Run }) {
  const { t } = useTranslation();
  const { diff } = run;
  if (!diff && isActive(run)) return <Empty icon={FileClock} title={t("changes.notYet")} text={t("changes.soFar")} />;
  if (!diff || (run.pruned && diff.files)) return <Empty icon={FileQuestion} title={t("changes.notKept")} />;
  if (diff.state !== "stored") return <NoDiff state={diff.state} />;
  return diff.files ? (
    <StoredDiff run={run} summary={diff} />
  ) : (
    <Empty icon={FileCheck} title={t("changes.clean.run")} />
  );
}

function WorkspaceDiff({ seat, against }: { seat: Seat; against: "head" | "base" }) {
  const { t } = useTranslation();
  return (
    <Loaded query={useWorkspaceDiff(seat, against)}>
      {({ results, summary, base }) => {
        if (summary?.state !== "stored") return <NoDiff state={summary?.state ?? "failed"} />;
        const compared = against === "base" ? t(base ? "changes.against" : "changes.noBase", { base }) : undefined;
        return summary.files ? (
          <DiffList files={results} summary={summary}>
            <span className="wrap-anywhere max-w-1/2 text-muted text-xs">{compared}</span>
            <RefreshButton />
          </DiffList>
        ) : (
          <Empty icon={FileCheck} title={t(`changes.clean.${against}`)} text={compared}>
            <RefreshButton />
          </Empty>
        );
      }}
    </Loaded>
  );
}

/** A run's diff, and while its bot has a seat, how the workspace stands. */
export function Changes({ run, seat }: { run?: Run; seat?: Seat }) {
  const { t } = useTranslation();
  const [view, setView] = useState(run ? "run" : "head");
  const options = {
    ...(run && { run: t("changes.view.run") }),
    head: t("changes.view.head"),
    base: t("changes.view.base"),
  } as Record<string, string>;
  return (
    <>
      {seat && (
        <div className="shrink-0 px-4 pt-3 pb-1">
          <Segments hideLabel label={t("changes.view.label")} value={view} options={options} onChange={setView} />
        </div>
      )}
      {seat && (view === "head" || view === "base") ? (
        <WorkspaceDiff key={view} seat={seat} against={view} />
      ) : (
        run && <RunDiff run={run} />
      )}
    </>
  );
}

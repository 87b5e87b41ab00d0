import clsx from "clsx";
import { Footprints, X } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { useSteps } from "@/api/queries";
import type { Run, Seat } from "@/api/types";
import { Changes } from "@/changes/Changes";
import { Files } from "@/changes/Files";
import { useMemberName } from "@/chats/problems";
import { type BenchTab, showProcess, useView } from "@/chats/view";
import { setPreference, usePreference } from "@/lib/preferences";
import { useFollow } from "@/lib/useFollow";
import { isActive } from "@/live/reply";
import { useRun } from "@/live/runs";
import { IconButton } from "@/ui/Button";
import { Scroller } from "@/ui/Scroller";
import { Empty, Loaded } from "@/ui/States";
import { Tabs } from "@/ui/Tabs";
import { RunUsage } from "@/usage/RunUsage";
import { Plan } from "./Plan";
import { RunBody, StopButton, useSeatOf } from "./RunCard";
import { StepRow } from "./Step";
import { Elapsed, RunState } from "./status";

const MIN_WIDTH = 320;
const MAX_WIDTH = 1200;
const KEY_STEPS: Record<string, number> = { ArrowLeft: 32, ArrowRight: -32 };

function Resizer({ width }: { width: number }) {
  const { t } = useTranslation();
  const resize = (to: number) =>
    setPreference("workbenchWidth", Math.round(Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, to))));
  return (
    <hr
      tabIndex={0}
      aria-label={t("workbench.resize")}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={MIN_WIDTH}
      aria-valuemax={MAX_WIDTH}
      onKeyDown={({ key }) => resize(width + (KEY_STEPS[key] ?? 0))}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && resize(innerWidth - event.clientX)
      }
      className="absolute -left-0.75 z-10 h-full w-1.5 cursor-col-resize touch-none border-0 outline-none hover:bg-link focus-visible:bg-link max-lg:hidden"
    />
  );
}

function Process({ run }: { run: Run }) {
  const { t } = useTranslation();
  const steps = useSteps(run.id);
  const live = isActive(run);
  const { scroller, content } = useFollow(live);

  // Steps are not replayed, so a run's end is the moment to make sure of them all.
  useEffect(() => {
    if (!live) void refresh("steps", run.id);
  }, [live, run.id]);

  return (
    <Scroller ref={scroller} className="flex-1 -outline-offset-2">
      <div ref={content} className="flex flex-col gap-3 p-4">
        <Plan plan={run.plan} />
        <Loaded
          query={steps}
          empty={
            <Empty
              icon={Footprints}
              title={t(live ? "workbench.notYet" : run.pruned ? "workbench.pruned" : "workbench.empty")}
            />
          }
        >
          {(data) => (
            <ol aria-label={t("workbench.steps")} className="-mb-3">
              {data
                .toSorted((a, b) => a.number - b.number)
                .map((step) => (
                  <StepRow key={step.id} step={step} live={live} />
                ))}
            </ol>
          )}
        </Loaded>
        {/* On a wide screen the card is beside this with its buttons, so only the final reply is repeated. */}
        <div
          className={clsx("flex flex-col gap-2 border-t pt-3 empty:hidden", run.state !== "completed" && "lg:hidden")}
        >
          <RunBody run={run} />
        </div>
      </div>
    </Scroller>
  );
}

function Heading({ run }: { run: Run }) {
  const { t } = useTranslation();
  return (
    <div className="min-w-0 flex-1">
      <h2 className="truncate font-semibold">{t("workbench.title", { name: useMemberName(run.group, run.bot) })}</h2>
      <div className="flex gap-2 text-xs">
        <RunState run={run} />
        <Elapsed run={run} />
      </div>
    </div>
  );
}

/** The panel beside the chat, which holds a run, a workspace or a file. */
export function Bench({ heading, children }: { heading: ReactNode; children: ReactNode }) {
  const { t } = useTranslation();
  const width = usePreference("workbenchWidth");
  const closer = useRef<HTMLButtonElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  useEffect(() => closer.current?.focus(), []);

  function close() {
    showProcess();
    // On a narrow screen the opener is hidden until this has gone.
    requestAnimationFrame(() => opener.current?.focus({ preventScroll: true }));
  }

  return (
    <aside
      aria-label={t("workbench.label")}
      style={{ "--width": `${width}px` } as CSSProperties}
      onKeyDown={({ key }) => key === "Escape" && close()}
      className="flex flex-col bg-surface max-lg:absolute max-lg:inset-0 lg:relative lg:w-(--width) lg:max-w-[calc(100%-23rem)] lg:border-l"
    >
      <Resizer width={width} />
      <div className="flex h-14 shrink-0 items-center gap-1 border-b pr-2.5 pl-4">
        {heading}
        <IconButton ref={closer} icon={X} label={t("common.close")} onClick={close} />
      </div>
      {children}
    </aside>
  );
}

function Panes({ run, seat }: { run?: Run; seat?: Seat }) {
  const { t } = useTranslation();
  const options = {
    ...(run && { process: t("run.process") }),
    changes: t("workbench.changes"),
    ...(seat && { files: t("workbench.files") }),
  };
  const tab = useView(({ tab = "process" }) => (tab in options ? tab : "changes"));
  const choose = (tab: BenchTab) => useView.setState({ tab });
  return (
    <Tabs label={t("workbench.label")} value={tab} options={options} onChange={choose}>
      {tab === "process" && run && <Process run={run} />}
      {tab === "changes" && <Changes run={run} seat={seat} />}
      {tab === "files" && seat && <Files key={seat.workspace.path} seat={seat} />}
    </Tabs>
  );
}

function RunPanes({ run }: { run: Run }) {
  return <Panes run={run} seat={useSeatOf(run)} />;
}

export function SeatBench({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const heading = (
    <div className="min-w-0 flex-1">
      <h2 className="truncate font-semibold">{t("workbench.workspace", { name: seat.name })}</h2>
      <p className="truncate text-muted text-xs">{seat.workspace.branch}</p>
    </div>
  );
  return (
    <Bench heading={heading}>
      <Panes seat={seat} />
    </Bench>
  );
}

export function Workbench({ id }: { id: string }) {
  const run = useRun(id);
  if (!run) return null;
  const heading = (
    <>
      <Heading run={run} />
      <StopButton run={run} />
    </>
  );
  return (
    <Bench heading={heading}>
      <RunPanes run={run} />
      <RunUsage run={run} />
    </Bench>
  );
}

import { useTranslation } from "react-i18next";
import { useMemberName } from "@/api/queries";
import type { Run, Seat } from "@/api/types";
import { Changes } from "@/changes/Changes";
import { Files } from "@/changes/Files";
import { Bench } from "@/chats/Bench";
import { type BenchTab, useView } from "@/chats/view";
import { useRun } from "@/live/runs";
import { Tabs } from "@/ui/Tabs";
import { RunUsage } from "@/usage/RunUsage";
import { Process } from "./Process";
import { StopButton, useSeatOf } from "./RunCard";
import { Elapsed, RunState } from "./status";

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

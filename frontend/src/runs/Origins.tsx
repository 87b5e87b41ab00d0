import { ArrowRight, Clock, CornerDownRight, MessagesSquare, OctagonX } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { Run } from "@/api/types";
import { loadRun, useActiveRuns } from "@/live/runs";
import { ActionButton } from "@/ui/Action";
import { openDialog } from "@/ui/Dialog";
import { BackgroundDialog, olderCount } from "./Background";
import { Fact, RunLink } from "./Fact";

function StopChainButton({ run }: { run: Run }) {
  const { t } = useTranslation();
  const going = useActiveRuns((runs) => runs.some(({ chain, stopping }) => chain === run.chain && !stopping));
  if (!going) return null;
  const stop = () => loadRun(() => api.post<Run>(`/runs/${run.id}/stop-chain`));
  return (
    <ActionButton small look="ghost" icon={OctagonX} act={stop} className="-my-0.5 -mr-2 ml-auto">
      {t("chain.stop")}
    </ActionButton>
  );
}

/** What went along with a run's request, and the run's place in its chain of handoffs. */
export function Origins({ run }: { run: Run }) {
  const { t } = useTranslation();
  const { background, hop } = run;
  // The card's notices tell of a dropped one.
  const handoffs = run.handoffs.filter(({ state }) => state !== "dropped");
  const count = background.messages.length;
  const chained = hop > 0 || handoffs.length > 0;
  if (!(chained || count || background.older)) return null;
  return (
    <div className="-mb-1.5 flex flex-wrap items-center gap-x-4 border-t pt-1.5">
      {hop > 0 && (
        <RunLink run={run.parent} icon={CornerDownRight}>
          {t("chain.hop", { n: hop, name: run.handed_by })}
        </RunLink>
      )}
      {count + background.older > 0 && (
        <Fact icon={MessagesSquare} onClick={() => openDialog(<BackgroundDialog run={run} />)}>
          {t("background.count", { count })}
          {background.older > 0 && ` · ${t("background.older", { n: olderCount(run) })}`}
        </Fact>
      )}
      {handoffs.map(({ name, run: started }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a bot may be handed two tasks, and the list only grows
        <RunLink key={index} run={started} icon={started ? ArrowRight : Clock}>
          {t(started ? "chain.started" : "chain.pending", { name })}
        </RunLink>
      ))}
      {chained && <StopChainButton run={run} />}
    </div>
  );
}

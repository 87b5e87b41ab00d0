import clsx from "clsx";
import { Footprints } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { useSteps } from "@/api/queries";
import type { Run } from "@/api/types";
import { useFollow } from "@/lib/useFollow";
import { isActive } from "@/live/reply";
import { Scroller } from "@/ui/Scroller";
import { Empty, Loaded } from "@/ui/States";
import { Plan } from "./Plan";
import { RunBody } from "./RunCard";
import { StepRow } from "./Step";

export function Process({ run }: { run: Run }) {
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

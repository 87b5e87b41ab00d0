import { useQuery } from "@tanstack/react-query";
import { CircleStop, Coffee } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useGroups } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { duration, useNow } from "@/lib/time";
import { jumpToCard } from "@/timeline/jump";
import { Button } from "@/ui/Button";
import { confirm } from "@/ui/Dialog";
import { Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { placeName } from "./place";

type OverseenRun = Schemas["OverseenRun"];

// An admin's socket carries only their own groups.
const POLL_MS = 3000;

function RunRow({ run }: { run: OverseenRun }) {
  const { t } = useTranslation();
  const joined = useGroups().data?.some(({ id }) => id === run.place.id);
  const time = duration(useNow(true) - Date.parse(run.started_at ?? run.created_at));
  const names = { bot: run.bot_name, name: run.requester_name };
  const stop = () => api.post(`/admin/runs/${run.id}/stop`).then(() => refresh("admin/runs"));
  return (
    <Row
      title={run.bot_name}
      tags={
        <Tag tone={run.state === "running" ? "busy" : run.started_at ? "warn" : "quiet"}>
          {run.stopping ? t("run.stopping") : t(`run.state.${run.state}`)}
        </Tag>
      }
      text={[placeName(run.place), t("admin.runs.for", names), run.machine_name, time].filter(Boolean).join(" · ")}
    >
      {joined && (
        <Button small look="ghost" onClick={() => jumpToCard({ group: run.place.id, card: run.card })}>
          {t("admin.runs.open")}
        </Button>
      )}
      {!run.stopping && (
        <Button
          small
          icon={CircleStop}
          onClick={() => confirm(t("admin.runs.stopTitle", names), t("admin.runs.stopText"), t("run.stop"), stop)}
        >
          {t("run.stop")}
        </Button>
      )}
    </Row>
  );
}

export function AllRuns() {
  const { t } = useTranslation();
  const queryFn = () => api.all<OverseenRun>("/admin/runs");
  const query = useQuery({ queryKey: ["admin/runs"], queryFn, refetchInterval: POLL_MS, gcTime: 0 });
  return (
    <Loaded query={query}>
      {(all) =>
        (["live", "waiting"] as const).map((kind) => {
          const runs = all.filter(({ started_at }) => !!started_at === (kind === "live"));
          return (
            <Section
              key={kind}
              title={t(`admin.runs.${kind}`)}
              text={kind === "live" ? t("admin.runs.text") : undefined}
            >
              {runs.length ? (
                <Rows>
                  {runs.map((run) => (
                    <RunRow key={run.id} run={run} />
                  ))}
                </Rows>
              ) : (
                <Empty icon={Coffee} title={t(`admin.runs.none.${kind}`)} />
              )}
            </Section>
          );
        })
      }
    </Loaded>
  );
}

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Pause, Pencil, Play, Plus, Trash2, Zap } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Schedule } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Button, IconButton } from "@/ui/Button";
import { closeAllDialogs, confirm, Dialog, openDialog } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { Tag } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/States";
import { Firings } from "./Firings";
import { ruleInWords, ruleOf } from "./rule";
import { ScheduleDialog } from "./ScheduleDialog";

const useSchedules = (group: string) =>
  useQuery({ queryKey: ["schedules", group], queryFn: () => api.all<Schedule>(`/groups/${group}/schedules`) });

function Actions({ schedule }: { schedule: Schedule }) {
  const { t } = useTranslation();
  const { id, group, number, paused } = schedule;
  const own = schedule.owner === useMe().id;
  const { mutate } = useAction();
  const reload = () => refresh("schedules", group);
  const setPaused = () => mutate(() => api.patch(`/schedules/${id}`, { paused: !paused }).then(reload));
  const run = () => mutate(() => api.post(`/schedules/${id}/run`).then(closeAllDialogs));
  const remove = () => api.delete(`/schedules/${id}`).then(reload);
  const askToRemove = () =>
    confirm(t("schedules.deleteTitle", { number }), t("schedules.deleteText"), t("common.delete"), remove);
  return (
    <Menu label={t("schedules.actions", { number })}>
      {own && (
        <>
          <MenuItem icon={Zap} onSelect={run}>
            {t("schedules.run")}
          </MenuItem>
          <MenuItem icon={Pencil} onSelect={() => openDialog(<ScheduleDialog group={group} schedule={schedule} />)}>
            {t("schedules.edit")}
          </MenuItem>
        </>
      )}
      {(own || !paused) && (
        <MenuItem icon={paused ? Play : Pause} onSelect={setPaused}>
          {t(paused ? "schedules.resume" : "schedules.pause")}
        </MenuItem>
      )}
      <MenuItem danger icon={Trash2} onSelect={askToRemove}>
        {t("common.delete")}
      </MenuItem>
    </Menu>
  );
}

function Row({ schedule }: { schedule: Schedule }) {
  const { t } = useTranslation();
  const { bot_name: bot, owner_name: owner, last_state, time_zone } = schedule;
  const rule = ruleOf(schedule);
  const facts = [
    t("schedules.whose", { bot, owner }),
    time_zone,
    last_state && t("schedules.lastRun", { state: t(`run.state.${last_state}`) }),
  ];
  return (
    <li className="flex items-start gap-3 px-4 py-3">
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="text-muted tabular-nums">#{schedule.number}</span>
          <span className={`wrap-anywhere font-medium ${rule.repeat === "cron" ? "font-mono" : ""}`}>
            {ruleInWords(rule)}
          </span>
          {schedule.paused && <Tag tone="warn">{t("schedules.paused")}</Tag>}
        </div>
        <p className="wrap-anywhere whitespace-pre-wrap">{schedule.task}</p>
        <p className="wrap-anywhere text-muted text-sm">{facts.filter(Boolean).join(" · ")}</p>
        {schedule.paused ? (
          <p className="text-sm text-warn">{schedule.reason_text}</p>
        ) : (
          <Firings firings={schedule.firings} zone={time_zone} />
        )}
      </div>
      {schedule.may_halt && <Actions schedule={schedule} />}
    </li>
  );
}

function Schedules({ group }: { group: string }) {
  const { t } = useTranslation();
  const empty = <Empty icon={CalendarClock} title={t("schedules.none")} text={t("schedules.noneText")} />;
  return (
    <Dialog wide title={t("schedules.title")} description={t("schedules.text")}>
      <div className="rounded-lg border">
        <Loaded query={useSchedules(group)} empty={empty}>
          {(all) => (
            <ul className="divide-y">
              {all.map((schedule) => (
                <Row key={schedule.id} schedule={schedule} />
              ))}
            </ul>
          )}
        </Loaded>
      </div>
      <Button
        look="primary"
        icon={Plus}
        className="self-end"
        onClick={() => openDialog(<ScheduleDialog group={group} />)}
      >
        {t("schedules.add")}
      </Button>
    </Dialog>
  );
}

export function SchedulesButton({ group }: { group: string }) {
  const { t } = useTranslation();
  return (
    <IconButton
      icon={CalendarClock}
      label={t("schedules.title")}
      onClick={() => openDialog(<Schedules group={group} />)}
    >
      {useSchedules(group).data?.length || null}
    </IconButton>
  );
}

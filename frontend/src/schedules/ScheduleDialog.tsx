import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useSeats } from "@/api/queries";
import type { Schedule } from "@/api/types";
import { OWN_ZONE, timeZones } from "@/lib/time";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, Select, TextArea, type Values } from "@/ui/Form";
import { Firings } from "./Firings";
import { REPEATS, type Rule, ruleOf, timingOf, USUAL, weekdayName } from "./rule";

const WEEK = [..."1234560"];
type Timing = ReturnType<typeof timingOf> & { time_zone: string };

function Preview({ timing }: { timing: Timing }) {
  const { t } = useTranslation();
  const given = !!(timing.cron || timing.at);
  const { data, error } = useQuery({
    queryKey: ["firings", timing],
    queryFn: () => api.post<{ firings: string[] }>("/schedule-firings", timing),
    enabled: given,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <div className="flex min-h-14 flex-col gap-1.5" aria-live="polite">
      <span className="font-medium text-sm">{t("schedules.next")}</span>
      {error && <p className="text-sm text-warn">{error.sentence}</p>}
      {given && data && !error && <Firings firings={data.firings} zone={timing.time_zone} />}
    </div>
  );
}

function RuleFields({ rule, change }: { rule: Rule; change: (rule: Rule) => void }) {
  const { t } = useTranslation();
  const field = (name: keyof Rule) => ({
    name,
    value: rule[name],
    required: true,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      change({ ...rule, [name]: target.value }),
  });
  return (
    <>
      <Select label={t("schedules.repeat")} {...field("repeat")}>
        {REPEATS.map((repeat) => (
          <option key={repeat} value={repeat}>
            {t(`schedules.repeats.${repeat}`)}
          </option>
        ))}
      </Select>
      {rule.repeat === "weekly" && (
        <Select label={t("schedules.weekday")} {...field("weekday")}>
          {WEEK.map((day) => (
            <option key={day} value={day}>
              {weekdayName(day)}
            </option>
          ))}
        </Select>
      )}
      {["weekdays", "daily", "weekly"].includes(rule.repeat) && (
        <Input type="time" label={t("schedules.time")} {...field("time")} />
      )}
      {rule.repeat === "once" && <Input type="datetime-local" label={t("schedules.time")} {...field("at")} />}
      {rule.repeat === "cron" && (
        <Input label={t("schedules.cron")} hint={t("schedules.cronHint")} spellCheck={false} {...field("cron")} />
      )}
    </>
  );
}

/** Without a `schedule`, it adds one. */
export function ScheduleDialog({ group, schedule }: { group: string; schedule?: Schedule }) {
  const { t } = useTranslation();
  const seats = useSeats(group).data ?? [];
  const [rule, setRule] = useState(schedule ? ruleOf(schedule) : USUAL);
  const [zone, setZone] = useState(schedule?.time_zone ?? OWN_ZONE);
  const timing = { ...timingOf(rule), time_zone: zone };
  const save = ({ bot, task }: Values) =>
    (schedule
      ? api.patch(`/schedules/${schedule.id}`, { task, ...timing })
      : api.post(`/groups/${group}/schedules`, { bot, task, ...timing })
    ).then(() => refresh("schedules", group));
  return (
    <Dialog
      wide
      title={schedule ? t("schedules.editTitle", { number: schedule.number }) : t("schedules.add")}
      description={t("schedules.addText")}
    >
      <DialogForm action={t(schedule ? "common.save" : "common.add")} submit={save}>
        {!schedule && (
          <Select name="bot" label="Bot" required>
            {seats.map(({ bot, name }) => (
              <option key={bot} value={bot}>
                {name}
              </option>
            ))}
          </Select>
        )}
        <TextArea
          name="task"
          label={t("schedules.task")}
          hint={t("schedules.taskHint")}
          defaultValue={schedule?.task}
          required
          autoFocus
        />
        <div className="grid gap-3 sm:grid-cols-2">
          <RuleFields rule={rule} change={setRule} />
          <Select name="time_zone" label={t("schedules.zone")} value={zone} onChange={(e) => setZone(e.target.value)}>
            {timeZones(zone).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </div>
        <Preview timing={timing} />
      </DialogForm>
    </Dialog>
  );
}

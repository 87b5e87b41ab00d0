import i18next from "i18next";
import type { Schedule } from "@/api/types";

export const REPEATS = ["weekdays", "daily", "weekly", "hourly", "once", "cron"] as const;

/** A timing as the form holds it. Only the fields that its `repeat` shows count. */
export interface Rule {
  repeat: (typeof REPEATS)[number];
  time: string;
  weekday: string;
  at: string;
  cron: string;
}

const HOURLY = "0 * * * *";
const BY_THE_CLOCK = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$/;
export const USUAL: Rule = { repeat: "weekdays", time: "09:00", weekday: "1", at: "", cron: "0 9 * * 1-5" };

export function timingOf({ repeat, time, weekday, at, cron }: Rule): { cron?: string; at?: string } {
  if (repeat === "once") return { at };
  if (repeat === "cron") return { cron };
  if (repeat === "hourly") return { cron: HOURLY };
  const [hour, minute] = time.split(":").map(Number);
  return { cron: time && `${minute} ${hour} * * ${{ weekdays: "1-5", daily: "*", weekly: weekday }[repeat]}` };
}

export function ruleOf({ cron, at, time_zone }: Pick<Schedule, "cron" | "at" | "time_zone">): Rule {
  // Swedish writes dates as ISO 8601 does.
  const local = at && new Date(at).toLocaleString("sv", { timeZone: time_zone }).slice(0, 16).replace(" ", "T");
  if (local) return { ...USUAL, repeat: "once", at: local };
  const [, minute = "", hour = "", days] = BY_THE_CLOCK.exec(cron) ?? [];
  if (!days) return { ...USUAL, cron, repeat: cron === HOURLY ? "hourly" : "cron" };
  const rule = { ...USUAL, cron, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
  if (days === "*") return { ...rule, repeat: "daily" };
  return days === "1-5" ? rule : { ...rule, repeat: "weekly", weekday: days };
}

/** From 0 for Sunday, as cron counts. */
export const weekdayName = (day: string) =>
  new Date(2023, 0, 1 + Number(day)).toLocaleString(i18next.language, { weekday: "long" });

export const ruleInWords = (rule: Rule) =>
  i18next.t(`schedules.rule.${rule.repeat}`, { ...rule, weekday: weekdayName(rule.weekday) });

export function firingInWords(at: string, timeZone: string): string {
  const year = new Date(at).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = { weekday: "short", day: "numeric", month: "short", year } as const;
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  return new Date(at).toLocaleString(i18next.language, { ...day, ...clock, timeZone });
}

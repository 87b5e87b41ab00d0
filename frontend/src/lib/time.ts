import i18next from "i18next";
import { useEffect, useState } from "react";

type Moment = string | number;

const formats = new Map<string, Intl.DateTimeFormat>();

/** Making a format takes far longer than using it, and each message shows two times. */
function format(at: Moment, options: Intl.DateTimeFormatOptions): string {
  const key = JSON.stringify([i18next.language, options]);
  const made = formats.get(key) ?? new Intl.DateTimeFormat(i18next.language, options);
  formats.set(key, made);
  return made.format(new Date(at));
}

const midnight = (at: Moment) => new Date(at).setHours(0, 0, 0, 0);
const daysAgo = (at: Moment) => Math.round((midnight(Date.now()) - midnight(at)) / 86_400_000);

export const sameDay = (a: Moment, b: Moment) => midnight(a) === midnight(b);
export const clockTime = (at: Moment) => format(at, { timeStyle: "short" });
export const fullTime = (at: Moment) => format(at, { dateStyle: "medium", timeStyle: "short" });

export function dayName(at: Moment, dateStyle: "full" | "short" = "full"): string {
  if (daysAgo(at) === 0) return i18next.t("time.today");
  return daysAgo(at) === 1 ? i18next.t("time.yesterday") : format(at, { dateStyle });
}

export const briefTime = (at: Moment) => (daysAgo(at) === 0 ? clockTime(at) : dayName(at, "short"));

/** The clock alone, where it cannot be taken for another day's. */
export const comingTime = (at: string) => (Date.parse(at) - Date.now() < 20 * 3_600_000 ? clockTime(at) : fullTime(at));

export function duration(ms: number): string {
  const total = Math.max(0, Math.floor(ms / 1000));
  const parts = { h: Math.floor(total / 3600), m: Math.floor(total / 60) % 60, s: total % 60 };
  return i18next.t(parts.h ? "time.hours" : parts.m ? "time.minutes" : "time.seconds", parts);
}

/** The time, renewed each second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** To choose from, with one that this browser may know by another name. */
export const timeZones = (chosen: string) =>
  [...new Set([chosen, OWN_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();

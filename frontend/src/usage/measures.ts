import i18next from "i18next";
import type { UsageSum } from "@/api/types";
import { duration } from "@/lib/time";

/** One way to size a sum. Its `value` is null where no run reported it. */
export interface Measure {
  label: string;
  value: (sum: UsageSum) => number | null;
  format: (value: number) => string;
  incomplete?: (sum: UsageSum) => boolean;
}

export const whole = (value: number) => value.toLocaleString(i18next.language);

/** An agent may count in a unit that is no currency, such as credits. */
export function money(amount: number, currency: string): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: amount < 0.1 ? 4 : 2 };
  if (!/^[A-Z]{3}$/.test(currency)) return `${amount.toLocaleString(i18next.language, digits)} ${currency}`;
  return amount.toLocaleString(i18next.language, { style: "currency", currency, ...digits });
}

function costIn(currency: string, named: boolean): Measure {
  return {
    label: named ? i18next.t("usage.costIn", { currency }) : i18next.t("usage.cost"),
    value: ({ costs, without_cost }) =>
      costs.find((cost) => cost.currency === currency)?.amount ?? (without_cost ? null : 0),
    format: (amount) => money(amount, currency),
    incomplete: (sum) => sum.without_cost > 0,
  };
}

/** Currencies are never added together, so each is a measure of its own. */
export function measuresOf({ costs }: UsageSum) {
  const currencies = costs.length ? costs.map(({ currency }) => currency) : ["USD"];
  const tokens: Measure = {
    label: i18next.t("usage.tokens"),
    value: (sum) => sum.tokens,
    format: whole,
    incomplete: (sum) => sum.without_tokens + sum.partial_tokens > 0,
  };
  const runs: Measure = { label: i18next.t("usage.runs"), value: (sum) => sum.runs, format: whole };
  const time: Measure = {
    label: i18next.t("usage.time"),
    value: (sum) => sum.seconds,
    format: (seconds) => duration(seconds * 1000),
  };
  const each = currencies.map((currency) => [`cost ${currency}`, costIn(currency, costs.length > 1)] as const);
  return { runs, tokens, ...Object.fromEntries(each), time };
}

export function figure({ value, format, incomplete }: Measure, sum: UsageSum): string {
  const amount = value(sum);
  if (amount === null) return i18next.t("usage.unreported");
  return `${incomplete?.(sum) ? "≥ " : ""}${format(amount)}`;
}

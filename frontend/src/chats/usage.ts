import type { Seat } from "@/api/types";

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const tokens = (count: number) => compact.format(count).replace("K", "k");

/** How full a context is, or nothing while the agent has not told its size. */
export function usageOf(context: Seat["context"]) {
  if (!context?.size) return undefined;
  const percent = Math.min(100, Math.round((100 * context.used) / context.size));
  const level = percent >= 90 ? "full" : percent >= 70 ? "high" : "low";
  return { percent, level, amount: `${tokens(context.used)} / ${tokens(context.size)}` } as const;
}

export type Usage = NonNullable<ReturnType<typeof usageOf>>;

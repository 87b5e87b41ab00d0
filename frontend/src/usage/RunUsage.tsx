import { useTranslation } from "react-i18next";
import type { Run } from "@/api/types";
import { duration } from "@/lib/time";
import { money, whole } from "./measures";

/** Once the run has ended, since most agents tell only then. */
export function RunUsage({ run: { usage } }: { run: Run }) {
  const { t } = useTranslation();
  if (!usage || usage.seconds === null) return null;
  const { tokens, cost } = usage;
  const split = {
    input: whole(usage.input_tokens ?? 0),
    cached: whole(usage.cached_tokens ?? 0),
    output: whole(usage.output_tokens ?? 0),
  };
  const facts = [
    ["tokens", tokens !== null && `${usage.partial ? "≥ " : ""}${whole(tokens)}`],
    ["cost", cost !== null && money(cost, usage.currency)],
    ["time", duration(usage.seconds * 1000)],
  ] as const;
  return (
    <section aria-label={t("usage.ofRun")} className="shrink-0 border-t px-4 py-2 text-muted text-xs">
      <dl className="flex flex-wrap gap-x-4">
        {facts.map(([name, value]) => (
          <div key={name} className="flex gap-1.5">
            <dt>{t(`usage.${name}`)}</dt>
            <dd className={value ? "font-medium text-ink" : undefined}>{value || t("usage.unreported")}</dd>
          </div>
        ))}
      </dl>
      {!!usage.output_tokens && <p>{t("usage.split", split)}</p>}
    </section>
  );
}

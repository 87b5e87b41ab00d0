import { ChartColumn, Download, X } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import type { UsageRow, UsageSum, UsageSummary } from "@/api/types";
import { OWN_ZONE } from "@/lib/time";
import { Button } from "@/ui/Button";
import { Segments } from "@/ui/Choices";
import { Input } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { Page, PageLink, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { DayChart, dayLabel } from "./DayChart";
import { figure, type Measure, measuresOf } from "./measures";
import { daysAgo, useUsage } from "./queries";
import { UsageTable } from "./UsageTable";

const FILTERS = [
  ["bots", "bot"],
  ["people", "requester"],
  ["groups", "group"],
] as const;

function Totals({ total, measures }: { total: UsageSum; measures: Record<string, Measure> }) {
  const { t } = useTranslation();
  const lacking = (count: number) => count > 0 && t("usage.lacking", { count });
  const partial = total.partial_tokens > 0 && t("usage.partial", { count: total.partial_tokens });
  const notes = (name: string) =>
    name === "tokens"
      ? [lacking(total.without_tokens), partial]
      : [name.startsWith("cost") && lacking(total.without_cost)];
  return (
    <dl className="grid grid-cols-[repeat(auto-fit,minmax(9.5rem,1fr))] gap-3">
      {Object.entries(measures).map(([name, measure]) => (
        <div key={name} className="rounded-xl border bg-surface px-4 py-3">
          <dt className="text-muted text-sm">{measure.label}</dt>
          <dd className="font-semibold text-lg tabular-nums">{figure(measure, total)}</dd>
          <dd className="whitespace-pre-line text-muted text-xs">{notes(name).filter(Boolean).join("\n")}</dd>
        </div>
      ))}
    </dl>
  );
}

function Charts({ summary, filter }: { summary: UsageSummary; filter: (name: string, row: UsageRow) => void }) {
  const { t } = useTranslation();
  const [name, choose] = useState(summary.total.tokens === null ? "runs" : "tokens");
  const measures: Record<string, Measure> & { runs: Measure } = measuresOf(summary.total);
  const chosen = measures[name] ?? measures.runs;
  const options = Object.fromEntries(Object.entries(measures).map(([name, { label }]) => [name, label]));
  const table = { measures: Object.values(measures), chosen };
  const days = summary.days.filter(({ runs }) => runs).map((day) => ({ ...day, name: dayLabel(day.name) }));
  const ranked = (rows: UsageRow[]) => rows.toSorted((a, b) => (chosen.value(b) ?? -1) - (chosen.value(a) ?? -1));
  return (
    <>
      <Totals total={summary.total} measures={measures} />
      <Segments
        hideLabel
        label={t("usage.measure")}
        value={name in measures ? name : "runs"}
        options={options}
        onChange={choose}
      />
      <Section title={t("usage.by.days")}>
        <DayChart days={summary.days} measure={chosen} />
        <details className="border-t">
          <summary className="px-4 py-2 text-link text-sm">{t("usage.table")}</summary>
          <UsageTable heading={t("usage.of.days")} rows={days.toReversed()} {...table} />
        </details>
      </Section>
      {FILTERS.map(([part, field]) => (
        <Section key={part} title={t(`usage.by.${part}`)}>
          <UsageTable
            heading={t(`usage.of.${part}`)}
            rows={ranked(summary[part])}
            onPick={(row) => filter(field, row)}
            {...table}
          />
        </Section>
      ))}
      <p className="text-muted text-xs">{t("usage.caveat")}</p>
    </>
  );
}

const lastDays = (count: number) => ({ since: daysAgo(count - 1), until: daysAgo(0) });

export function Usage() {
  const { t } = useTranslation();
  const me = useMe();
  const [period, setPeriod] = useState("30");
  const [custom, setCustom] = useState(() => lastDays(30));
  const [filters, setFilters] = useState<Record<string, UsageRow | undefined>>({});
  const query = new URLSearchParams({
    ...(period === "custom" ? custom : lastDays(Number(period))),
    time_zone: OWN_ZONE,
  });
  for (const [field, row] of Object.entries(filters)) if (row?.id) query.set(field, row.id);
  const usage = useUsage(query);
  const filter = (field: string, row?: UsageRow) => setFilters({ ...filters, [field]: row });
  const periods = {
    1: t("usage.today"),
    ...Object.fromEntries([7, 30, 90].map((n) => [n, t("usage.days", { n })])),
    custom: t("usage.custom"),
  };
  const refusal = usage.error?.refused && usage.error.sentence;
  const download = !refusal && (
    <PageLink icon={Download} href={`/api/v1/usage.csv?${query}`} download>
      {t("usage.export")}
    </PageLink>
  );
  return (
    <Page title={t("usage.page")} actions={download}>
      <div className="flex flex-1 flex-col gap-5">
        <p className="-mb-2 text-muted text-sm">{t(me.is_admin ? "usage.everyones" : "usage.mine")}</p>
        <Segments<string> hideLabel label={t("usage.period")} value={period} options={periods} onChange={setPeriod} />
        {period === "custom" && (
          <div className="grid grid-cols-2 gap-3">
            {(["since", "until"] as const).map((end) => (
              <Input
                key={end}
                type="date"
                name={end}
                label={t(`usage.${end}`)}
                defaultValue={custom[end]}
                onChange={({ target }) => target.value && setCustom({ ...custom, [end]: target.value })}
              />
            ))}
          </div>
        )}
        <div className="flex flex-wrap gap-2 empty:hidden">
          {Object.entries(filters).map(
            ([field, row]) =>
              row && (
                <Button
                  key={field}
                  small
                  icon={X}
                  aria-label={t("usage.unfilter", { name: row.name })}
                  onClick={() => filter(field)}
                >
                  {row.name}
                </Button>
              ),
          )}
        </div>
        {refusal ? (
          <Note tone="bad" role="alert">
            {refusal}
          </Note>
        ) : (
          <Loaded query={usage}>
            {(summary) =>
              summary.total.runs ? (
                <Charts summary={summary} filter={filter} />
              ) : (
                <Empty icon={ChartColumn} title={t("usage.empty")} text={t("usage.emptyText")} />
              )
            }
          </Loaded>
        )}
      </div>
    </Page>
  );
}

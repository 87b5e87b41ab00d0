import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Download, ScrollText } from "lucide-react";
import { type ChangeEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { paged, useList, useUsers } from "@/api/queries";
import type { AuditAction, AuditEntry, Page as Listed } from "@/api/types";
import { fullTime } from "@/lib/time";
import { Button } from "@/ui/Button";
import { Input, Select } from "@/ui/Form";
import { Tag } from "@/ui/Note";
import { Page, PageLink, Rows } from "@/ui/Page";
import { Empty, Loaded, More } from "@/ui/States";

const NO_FILTERS = { action: "", actor: "", group_name: "", since: "", until: "" };
const LAST_DAY = "9999-12-30";

/** The reader's midnight, so many days after a date field's value. */
function midnight(day: string, later: number): string {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + later);
  return day && moment.toJSON();
}

function queryOf({ since, until, ...others }: typeof NO_FILTERS): string {
  const filters = { ...others, since: midnight(since, 0), until: midnight(until, 1) };
  return String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value?.trim())));
}

function useEntries(query: string) {
  return useInfiniteQuery({
    queryKey: ["audit", query],
    ...paged<Listed<AuditEntry>>("/audit", Object.fromEntries(new URLSearchParams(query))),
    select: ({ pages }) => pages.flatMap((page) => page.results),
    placeholderData: keepPreviousData,
  });
}

function Entry({ entry, label }: { entry: AuditEntry; label?: string }) {
  const { t } = useTranslation();
  return (
    <li className="px-4 py-2.5 text-sm">
      <div className="flex flex-wrap items-center gap-x-2">
        <span className="truncate font-medium">{entry.actor_name || t("audit.nobody")}</span>
        <Tag>{label ?? entry.action}</Tag>
        <span className="truncate text-muted">{entry.group_name}</span>
        <time dateTime={entry.created_at} className="ml-auto text-muted text-xs">
          {fullTime(entry.created_at)}
        </time>
      </div>
      <p className="wrap-anywhere mt-0.5 whitespace-pre-line">{entry.text}</p>
    </li>
  );
}

export function Audit() {
  const { t } = useTranslation();
  const [filters, setFilters] = useState(NO_FILTERS);
  const query = queryOf(filters);
  const entries = useEntries(query);
  const actions = useList<AuditAction>("audit/actions").data;
  const users = useUsers().data;
  const field = (name: keyof typeof NO_FILTERS) => ({
    name,
    label: t(`audit.${name}`),
    value: filters[name],
    onChange: ({ target }: ChangeEvent<{ value: string }>) => setFilters({ ...filters, [name]: target.value }),
  });
  const empty = (
    <Empty icon={ScrollText} title={t(query ? "audit.noMatch" : "audit.empty")}>
      {query && <Button onClick={() => setFilters(NO_FILTERS)}>{t("audit.clear")}</Button>}
    </Empty>
  );
  const exportLink = (
    <PageLink href={`/api/v1/audit.csv?${query}`} download icon={Download}>
      {t("audit.export")}
    </PageLink>
  );
  return (
    <Page title={t("audit.title")} actions={exportLink}>
      <div className="flex flex-col gap-4">
        <div className="grid grid-cols-2 gap-3 lg:grid-cols-[1fr_1fr_1fr_9.25rem_9.25rem]">
          <Select {...field("action")}>
            <option value="">{t("audit.all")}</option>
            {actions?.map(({ name, label }) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </Select>
          <Select {...field("actor")}>
            <option value="">{t("audit.anyone")}</option>
            {users?.map(({ id, username }) => (
              <option key={id} value={id}>
                {username}
              </option>
            ))}
          </Select>
          <div className="max-lg:col-span-2">
            <Input {...field("group_name")} type="search" />
          </div>
          <Input {...field("since")} type="date" max={filters.until || LAST_DAY} />
          <Input {...field("until")} type="date" min={filters.since} max={LAST_DAY} />
        </div>
        <div className="rounded-xl border bg-surface">
          <Loaded query={entries} empty={empty}>
            {(data) => (
              <Rows>
                {data.map((entry) => (
                  <Entry
                    key={entry.id}
                    entry={entry}
                    label={actions?.find(({ name }) => name === entry.action)?.label}
                  />
                ))}
              </Rows>
            )}
          </Loaded>
        </div>
        <More query={entries} />
      </div>
    </Page>
  );
}

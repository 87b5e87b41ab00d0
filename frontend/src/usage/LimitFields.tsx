import { useTranslation } from "react-i18next";
import type { Bot } from "@/api/types";
import { StandInField } from "@/bots/StandInField";
import type { SettingsProps } from "@/bots/settings";
import { OWN_ZONE, timeZones } from "@/lib/time";
import { Input, Select } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { figure, measuresOf } from "./measures";
import { daysAgo, useUsage } from "./queries";

export const LIMITS = ["daily_runs_per_person", "daily_tokens_per_person", "daily_runs", "daily_tokens"] as const;

function Today({ bot: { id, time_zone } }: { bot: Bot }) {
  const { t } = useTranslation();
  const total = useUsage(new URLSearchParams({ bot: id, since: daysAgo(0, time_zone), time_zone })).data?.total;
  if (!total) return null;
  const tokens = figure(measuresOf(total).tokens, total);
  return <p className="text-sm">{t("limits.today", { runs: total.runs, tokens })}</p>;
}

export function LimitFields({ settings, change, bot }: SettingsProps & { bot?: Bot }) {
  const { t } = useTranslation();
  // UTC on a bot without limits is only the server's default, and nobody's choice yet.
  const unchosen = settings.time_zone === "UTC" && LIMITS.every((limit) => settings[limit] === null);
  const time_zone = unchosen ? OWN_ZONE : settings.time_zone;
  const zones = timeZones(time_zone);
  return (
    <>
      <p className="text-muted text-sm">{t("limits.text")}</p>
      <div className="grid grid-cols-2 gap-4">
        {LIMITS.map((limit) => (
          <Input
            key={limit}
            name={limit}
            label={t(`limits.${limit}`)}
            type="number"
            min={0}
            placeholder={t("limits.none")}
            value={settings[limit] ?? ""}
            onChange={({ target }) => change({ time_zone, [limit]: target.value ? Number(target.value) : null })}
          />
        ))}
      </div>
      <Select
        name="time_zone"
        label={t("limits.zone")}
        value={time_zone}
        onChange={({ target }) => change({ time_zone: target.value })}
      >
        {zones.map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </Select>
      {bot && <Today bot={bot} />}
      <Note tone="quiet">{t("limits.caveat")}</Note>
      <StandInField settings={settings} change={change} bot={bot} />
    </>
  );
}

import i18next from "i18next";
import { useId, useState } from "react";
import { useTranslation } from "react-i18next";
import type { UsageRow } from "@/api/types";
import { figure, type Measure } from "./measures";

const HEIGHT = 140;

export const dayLabel = (day: string) =>
  new Date(day).toLocaleDateString(i18next.language, { month: "short", day: "numeric", timeZone: "UTC" });

function Hatch({ id }: { id: string }) {
  return (
    <pattern id={id} width={5} height={5} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width={1.5} height={5} className="fill-edge" />
    </pattern>
  );
}

/** A day whose runs reported nothing is hatched from top to bottom, so that it cannot pass for a small one. */
export function DayChart({ days, measure }: { days: UsageRow[]; measure: Measure }) {
  const { t } = useTranslation();
  const hatch = useId();
  const [pointed, point] = useState<string | null>(null);
  const values = days.map(measure.value);
  const top = Math.max(0, ...values.map((value) => value ?? 0));
  const slot = 100 / days.length;
  const width = Math.min(slot * 0.7, 10);
  const shown = days.find(({ id }) => id === pointed);
  const marks = new Set([days[0], days[(days.length - 1) >> 1], days.at(-1)]);
  return (
    <div className="p-4 text-muted text-xs tabular-nums">
      <div className="flex h-5 justify-between gap-4">
        <span>{top > 0 && measure.format(top)}</span>
        {shown && <span className="text-ink">{`${dayLabel(shown.name)} · ${figure(measure, shown)}`}</span>}
      </div>
      <svg
        role="img"
        aria-label={t("usage.chart", { measure: measure.label })}
        height={HEIGHT}
        className="w-full border-y [border-top-style:dashed]"
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && point(null)}
      >
        <Hatch id={hatch} />
        {days.map((day, index) => {
          const value = values[index] ?? null;
          const height = value === null ? HEIGHT : value && Math.max(3, (value / top) * HEIGHT);
          return (
            <g key={day.id} onPointerEnter={() => point(day.id)} className="fill-transparent hover:fill-hover">
              <rect x={`${index * slot}%`} width={`${slot}%`} height={HEIGHT} />
              <rect
                x={`${(index + 0.5) * slot - width / 2}%`}
                y={HEIGHT - height}
                width={`${width}%`}
                height={height}
                rx={2}
                fill={value === null ? `url(#${hatch})` : "var(--color-accent)"}
              />
            </g>
          );
        })}
      </svg>
      <div className={`mt-1 flex ${marks.size > 1 ? "justify-between" : "justify-center"}`}>
        {[...marks].map((day) => day && <span key={day.id}>{dayLabel(day.name)}</span>)}
      </div>
      {values.includes(null) && (
        <p className="mt-2 flex items-center gap-1.5">
          <svg aria-hidden="true" width={14} height={14}>
            <rect width={14} height={14} rx={2} fill={`url(#${hatch})`} />
          </svg>
          {t("usage.unreported")}
        </p>
      )}
    </div>
  );
}

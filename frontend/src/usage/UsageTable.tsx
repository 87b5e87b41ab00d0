import clsx from "clsx";
import { useTranslation } from "react-i18next";
import type { UsageRow } from "@/api/types";
import { figure, type Measure } from "./measures";

interface Props {
  heading: string;
  rows: UsageRow[];
  measures: Measure[];
  /** Drawn as a bar in each row, and the only figure on a phone. */
  chosen: Measure;
  onPick?: (row: UsageRow) => void;
}

export function UsageTable({ heading, rows, measures, chosen, onPick }: Props) {
  const { t } = useTranslation();
  const top = Math.max(0, ...rows.map((row) => chosen.value(row) ?? 0));
  const cell = (measure: Measure) =>
    clsx("w-28 whitespace-nowrap py-2 pr-4 text-right", measure !== chosen && "text-muted max-sm:hidden");
  return (
    <table className="w-full text-sm tabular-nums">
      <thead>
        <tr className="text-muted text-xs *:font-medium">
          <th className="px-4 py-2 text-left">{heading}</th>
          {measures.map((measure) => (
            <th key={measure.label} className={cell(measure)}>
              {measure.label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id} className="border-t">
            <th scope="row" className="wrap-anywhere px-4 py-2 text-left font-medium">
              {onPick && row.id ? (
                <button
                  type="button"
                  title={t("usage.only", { name: row.name })}
                  onClick={() => onPick(row)}
                  className="min-h-6 text-left hover:text-link hover:underline"
                >
                  {row.name}
                </button>
              ) : (
                row.name || t("usage.gone")
              )}
              <svg aria-hidden="true" height={5} className="w-full">
                <rect
                  width={`${top && ((chosen.value(row) ?? 0) / top) * 100}%`}
                  height={5}
                  rx={2}
                  className="fill-accent"
                />
              </svg>
            </th>
            {measures.map((measure) => (
              <td key={measure.label} className={cell(measure)}>
                {figure(measure, row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

import { useTranslation } from "react-i18next";
import { firingInWords } from "./rule";

export function Firings({ firings, zone }: { firings: string[]; zone: string }) {
  const { t } = useTranslation();
  return (
    <ol aria-label={t("schedules.next")} className="flex flex-wrap gap-1.5 text-sm">
      {firings.map((at) => (
        <li key={at} className="rounded-md border px-2 py-0.5 text-muted tabular-nums first:text-ink">
          <time dateTime={at}>{firingInWords(at, zone)}</time>
        </li>
      ))}
    </ol>
  );
}

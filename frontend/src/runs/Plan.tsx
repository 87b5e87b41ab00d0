import clsx from "clsx";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/types";

export function Plan({ plan }: { plan: Run["plan"] }) {
  const { t } = useTranslation();
  if (!plan.length) return null;
  return (
    <ol aria-label={t("plan.title")} className="flex flex-col gap-1 rounded-lg bg-sunken px-3 py-2 text-sm">
      {plan.map(({ text, status }, index) => {
        const [Icon, colour, label] =
          status === "completed"
            ? [CircleCheck, "text-good", t("plan.completed")]
            : status === "in_progress"
              ? [CircleDot, "text-link", t("plan.inProgress")]
              : [Circle, "text-muted", t("plan.pending")];
        return (
          <li
            // biome-ignore lint/suspicious/noArrayIndexKey: entries have no id, and their texts may repeat
            key={index}
            className={clsx("wrap-anywhere flex gap-2", status === "in_progress" ? "font-medium" : "text-muted")}
          >
            <Icon role="img" aria-label={label} className={clsx("mt-0.75 size-3.5", colour)} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}

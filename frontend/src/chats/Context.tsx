import clsx from "clsx";
import { CircleAlert, MessageCirclePlus, Shrink, TriangleAlert } from "lucide-react";
import { Popover } from "radix-ui";
import { useTranslation } from "react-i18next";
import type { Seat } from "@/api/types";
import { sendAtOnce } from "@/composer/intents";
import { Button } from "@/ui/Button";
import { Note } from "@/ui/Note";
import type { Usage } from "./usage";

const COLOURS = { low: "text-muted", high: "text-warn", full: "text-bad" };

export function ContextRing({ usage: { percent, level, amount } }: { usage: Usage }) {
  const { t } = useTranslation();
  const Alert = level === "full" ? CircleAlert : TriangleAlert;
  const words = [t("context.amount", { amount }), level !== "low" && t(`context.${level}`)].filter(Boolean).join("\n");
  return (
    <span title={words} className={clsx("flex items-center gap-1 self-stretch tabular-nums", COLOURS[level])}>
      <svg
        viewBox="0 0 16 16"
        role="img"
        aria-label={words}
        className="size-3.5 -rotate-90"
        fill="none"
        strokeWidth="3"
      >
        <circle cx="8" cy="8" r="6" className="stroke-line" />
        <circle cx="8" cy="8" r="6" stroke="currentColor" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      {percent}%{level !== "low" && <Alert className="size-3.5" />}
    </span>
  );
}

export function ContextPanel({ seat, usage }: { seat: Seat; usage: Usage }) {
  const { t } = useTranslation();
  const command = (name: string) => () => sendAtOnce(seat.group, { text: `/${name} @${seat.name}` });
  return (
    <section className="flex flex-col gap-2 text-sm">
      <div className="flex items-center justify-between">
        <span className="font-medium">{t("context.amount", { amount: usage.amount })}</span>
        <ContextRing usage={usage} />
      </div>
      {usage.level === "full" && <Note tone="bad">{t("context.full")}</Note>}
      <div className="flex flex-wrap gap-2">
        <Popover.Close asChild onClick={command("compact")}>
          <Button small icon={Shrink} title={t("context.compactHint")}>
            {t("context.compact")}
          </Button>
        </Popover.Close>
        <Popover.Close asChild onClick={command("new")}>
          <Button small icon={MessageCirclePlus} title={t("context.newHint")}>
            {t("context.new")}
          </Button>
        </Popover.Close>
      </div>
    </section>
  );
}

import clsx from "clsx";
import { Clock, type LucideIcon, Timer } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import { duration, fullTime, useNow } from "@/lib/time";
import type { Ask } from "./queries";

const TONES = {
  warn: ["bg-warn-tint", "text-warn"],
  bad: ["bg-bad-tint", "text-bad"],
  calm: ["bg-tint", "text-link"],
};

export function useMaySettle(ask: Ask): boolean {
  const me = useMe();
  return ask.deciders.some(({ id }) => id === me.id);
}

function Countdown({ until }: { until: string }) {
  const { t } = useTranslation();
  const left = Date.parse(until) - useNow(true);
  return (
    <span
      role="timer"
      title={t("ask.expires", { at: fullTime(until) })}
      className={clsx("ml-auto flex items-center gap-1 tabular-nums", left < 60_000 ? "text-bad" : "text-muted")}
    >
      <Timer className="size-3.5" />
      {t("ask.left", { time: duration(left) })}
    </span>
  );
}

interface FrameProps {
  ask: Ask;
  icon: LucideIcon;
  tone: keyof typeof TONES;
  title: string;
  children: ReactNode;
}

/** What every waiting request has: a number, a deadline, and people who can settle it. */
export function Frame({ ask, icon: Icon, tone, title, children }: FrameProps) {
  const { t } = useTranslation();
  const mine = useMaySettle(ask);
  const [fill, colour] = TONES[tone];
  const names = ask.deciders.map(({ name }) => name).join(t("ask.or"));
  return (
    <section
      aria-label={`#${ask.number} ${title}`}
      className={clsx("flex flex-col gap-2.5 rounded-lg p-3 text-sm", fill)}
    >
      <div className="flex flex-wrap items-center gap-x-2">
        <Icon className={colour} />
        <span className="font-semibold">{title}</span>
        <span className="text-muted">#{ask.number}</span>
        <Countdown until={ask.expires_at} />
      </div>
      {children}
      {ask.deciders.length > Number(mine) && (
        <p className="wrap-anywhere flex gap-1.5 text-muted">
          <Clock className="mt-0.75 size-3.5" />
          {t("ask.waiting", { names })}
        </p>
      )}
    </section>
  );
}

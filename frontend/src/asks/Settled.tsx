import clsx from "clsx";
import { Ban, Check, ChevronRight, type LucideIcon, TimerOff, X } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useMemberName } from "@/api/queries";
import { Preview } from "./Preview";
import { Answers } from "./Question";
import { type Ask, isQuestion } from "./queries";

const LOOKS: Record<string, [LucideIcon, string]> = {
  allowed: [Check, "text-good"],
  answered: [Check, "text-good"],
  denied: [X, "text-bad"],
  expired: [TimerOff, "text-warn"],
};

function useOutcome(ask: Ask): string {
  const { t } = useTranslation();
  const name = useMemberName(ask.group, isQuestion(ask) ? ask.answered_by : ask.decided_by);
  if (isQuestion(ask)) return t(`question.outcome.${ask.state}`, ask.state, { name });
  return t(`approval.outcome.${ask.decision || ask.state}`, ask.state, { name });
}

/** One line for how a request ended, which opens to what was asked. */
export function Settled({ ask }: { ask: Ask }) {
  const [open, setOpen] = useState(false);
  const [Icon, colour] = LOOKS[ask.state] ?? [Ban, "text-muted"];
  const subject = isQuestion(ask) ? ask.questions[0]?.text : ask.kind === "execute" ? ask.preview : ask.title;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)} className="text-sm">
      <summary className="-mx-1 flex h-6 items-center gap-1.5 rounded-md px-1 text-muted hover:bg-hover">
        <Icon className={clsx("size-3.5", colour)} />
        <span className="tabular-nums">#{ask.number}</span>
        <span className="truncate text-ink">{useOutcome(ask)}</span>
        <span className="w-0 flex-1 truncate">{subject?.slice(0, 200)}</span>
        <ChevronRight className={clsx("size-3.5", open && "rotate-90")} />
      </summary>
      {open && (
        <div className="my-1.5 flex flex-col gap-1.5">
          {isQuestion(ask) ? <Answers question={ask} /> : <Preview approval={ask} />}
        </div>
      )}
    </details>
  );
}

import clsx from "clsx";
import { CircleHelp, ShieldAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useMemberName } from "@/api/queries";
import type { InboxItem, Run } from "@/api/types";
import { useAwaitingMe } from "@/inbox/queries";
import { isWaiting } from "@/live/reply";
import { useActiveRuns } from "@/live/runs";
import { jumpToCard } from "@/timeline/jump";
import { RunState } from "./status";

function Chip({ run, needsMe }: { run: Run; needsMe?: InboxItem }) {
  const { t } = useTranslation();
  const question = needsMe?.kind === "question";
  return (
    <button
      type="button"
      onClick={() => jumpToCard(run)}
      className={clsx(
        "flex h-7 shrink-0 items-center gap-2 rounded-full border px-2.5 text-xs -outline-offset-2 hover:border-edge",
        needsMe ? "border-warn/40 bg-warn-tint" : "bg-side",
      )}
    >
      <span className="max-w-32 truncate font-medium">{useMemberName(run.group, run.bot)}</span>
      {needsMe ? (
        <span className="flex items-center gap-1.5 font-medium text-warn">
          {question ? <CircleHelp className="size-3.5" /> : <ShieldAlert className="size-3.5" />}
          {t(question ? "inbox.needsAnswer" : "run.needsYou")}
        </span>
      ) : (
        <RunState run={run} />
      )}
    </button>
  );
}

/** What needs me, then what runs, then what waits. */
export function Strip({ group }: { group: string }) {
  const { t } = useTranslation();
  const awaiting = useAwaitingMe();
  const needsMe = ({ id }: Run) => awaiting.find(({ run }) => run === id);
  const rank = (run: Run) => (needsMe(run) ? 0 : isWaiting(run) ? 2 : 1);
  const runs = useActiveRuns((all) =>
    all
      .filter((run) => run.group === group)
      .sort((a, b) => rank(a) - rank(b) || Date.parse(a.created_at) - Date.parse(b.created_at)),
  );
  if (!runs.length) return null;
  return (
    <section aria-label={t("run.strip")} className="flex shrink-0 gap-1.5 overflow-x-auto px-3 py-1 md:px-5">
      {runs.map((run) => (
        <Chip key={run.id} run={run} needsMe={needsMe(run)} />
      ))}
    </section>
  );
}

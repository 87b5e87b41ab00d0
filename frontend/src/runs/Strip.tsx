import clsx from "clsx";
import { ShieldAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import type { Run } from "@/api/types";
import { useMemberName } from "@/chats/problems";
import { jumpToCard } from "@/chats/view";
import { isWaiting } from "@/live/reply";
import { useActiveRuns } from "@/live/runs";
import { awaits, RunState } from "./status";

function Chip({ run, needsMe }: { run: Run; needsMe: boolean }) {
  const { t } = useTranslation();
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
          <ShieldAlert className="size-3.5" />
          {t("run.needsYou")}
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
  const me = useMe();
  const rank = (run: Run) => (awaits(run, me.id) ? 0 : isWaiting(run) ? 2 : 1);
  const runs = useActiveRuns((all) =>
    all
      .filter((run) => run.group === group)
      .sort((a, b) => rank(a) - rank(b) || Date.parse(a.created_at) - Date.parse(b.created_at)),
  );
  if (!runs.length) return null;
  return (
    <section aria-label={t("run.strip")} className="flex shrink-0 gap-1.5 overflow-x-auto px-3 py-1 md:px-5">
      {runs.map((run) => (
        <Chip key={run.id} run={run} needsMe={awaits(run, me.id)} />
      ))}
    </section>
  );
}

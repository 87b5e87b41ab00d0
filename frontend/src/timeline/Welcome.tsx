import { MessageSquare, Sparkles } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useSeats } from "@/api/queries";
import type { Group } from "@/api/types";
import { SHELL } from "@/bots/agents";
import { restoreDraft } from "@/composer/drafts";
import { Empty } from "@/ui/States";

/** An empty chat. Where it has a bot, a first request is one click away. */
export function Welcome({ group }: { group: Group }) {
  const { t } = useTranslation();
  const seat = useSeats(group.id).data?.[0];
  if (!seat) return <Empty icon={MessageSquare} title={t("timeline.empty")} text={t("timeline.emptyText")} />;
  const shell = seat.agent === SHELL;
  const request = shell ? "git status" : t(seat.workspace.kind === "empty" ? "welcome.build" : "welcome.explain");
  const suggestion = group.kind === "direct" ? request : `@${seat.name} ${request}`;
  return (
    <Empty
      icon={Sparkles}
      title={t("welcome.title", { name: seat.name })}
      text={t(shell ? "welcome.shell" : "welcome.text", { name: seat.name })}
    >
      <button
        type="button"
        onClick={() => restoreDraft(group.id, { text: suggestion })}
        className="rounded-xl border border-edge bg-raised px-4 py-2.5 text-left shadow-xs hover:border-link"
      >
        <span className="block text-muted text-xs">{t("welcome.try")}</span>
        <span className="font-medium text-link">{suggestion}</span>
      </button>
    </Empty>
  );
}

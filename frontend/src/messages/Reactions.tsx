import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Message } from "@/api/types";
import { useAction } from "@/ui/Action";
import { hasReacted, shortList } from "./rules";

export function useToggleReaction(message: Message): (emoji: string) => void {
  const me = useMe();
  const { mutate } = useAction();
  return (emoji) => {
    const path = `/messages/${message.id}/reactions/${emoji}`;
    mutate(() => (hasReacted(message, emoji, me.id) ? api.delete(path) : api.put(path, {})));
  };
}

export function Reactions({ message }: { message: Message }) {
  const { t } = useTranslation();
  const me = useMe();
  const toggle = useToggleReaction(message);
  const comma = t("message.comma");
  return (
    <div className="mt-1.5 flex flex-wrap gap-1.5 empty:hidden">
      {message.reactions.map(({ emoji, people }) => {
        const names = people.map(({ name }) => name);
        const { shown, others } = shortList(names);
        return (
          <button
            key={emoji}
            type="button"
            title={names.join(comma)}
            aria-pressed={hasReacted(message, emoji, me.id)}
            onClick={() => toggle(emoji)}
            className="flex min-h-7 items-center gap-1.5 rounded-2xl border border-transparent bg-chip px-2.5 text-left text-muted text-xs hover:border-edge aria-pressed:border-link aria-pressed:bg-tint aria-pressed:text-link"
          >
            <span className="font-emoji text-base">{emoji}</span>{" "}
            <span className="wrap-anywhere">
              {others ? t("message.andOthers", { names: shown.join(comma), total: names.length }) : shown.join(comma)}
            </span>
          </button>
        );
      })}
    </div>
  );
}

import { Copy, Link, Reply, Trash2, Undo2 } from "lucide-react";
import { ContextMenu } from "radix-ui";
import type { KeyboardEvent } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Message } from "@/api/types";
import { quoteInComposer } from "@/composer/intents";
import { messageLink } from "@/timeline/jump";
import { copy } from "@/ui/CopyButton";
import { confirm } from "@/ui/Dialog";
import { MenuItem } from "@/ui/Menu";
import { toast } from "@/ui/Toasts";
import { hasReacted, isMine, mayQuote, mayRecall, REACTIONS } from "./rules";

interface ItemsProps {
  message: Message;
  /** Gives the focus back to the message, so that a dialog returns it there too. */
  leave: () => HTMLElement;
}

export function ReactionItems({ message, toggle }: { message: Message; toggle: (emoji: string) => void }) {
  const { t } = useTranslation();
  const me = useMe();

  // They stand in a row, but a menu knows only up and down.
  function step({ key, target }: KeyboardEvent) {
    const { previousElementSibling: left, nextElementSibling: right } = target as HTMLElement;
    ((key === "ArrowLeft" ? left : key === "ArrowRight" ? right : null) as HTMLElement | null)?.focus();
  }

  return (
    <ContextMenu.Group aria-label={t("message.react")} onKeyDown={step} className="flex gap-0.5">
      {REACTIONS.map((emoji) => (
        <ContextMenu.CheckboxItem
          key={emoji}
          checked={hasReacted(message, emoji, me.id)}
          onSelect={() => toggle(emoji)}
          className="grid h-9 min-w-0 flex-1 font-emoji cursor-pointer place-items-center rounded-lg border border-transparent text-xl outline-none aria-checked:border-link data-highlighted:bg-tint"
        >
          {emoji}
        </ContextMenu.CheckboxItem>
      ))}
    </ContextMenu.Group>
  );
}

export function Items({ message, leave }: ItemsProps) {
  const { t } = useTranslation();
  const me = useMe();
  const { id, group, text } = message;
  const copyOut = (words: string) => () => copy(words, leave()) && toast(t("common.copied"));
  const ask = (verb: "recall" | "delete", act: () => Promise<unknown>) => () => {
    leave();
    confirm(t(`message.${verb}Title`), t(`message.${verb}Text`), t(`message.${verb}`), act);
  };
  const items = [
    { show: mayQuote(message), label: t("message.quote"), icon: Reply, act: () => quoteInComposer(group, message) },
    { show: text, label: t("message.copy"), icon: Copy, act: copyOut(text) },
    { show: true, label: t("message.copyLink"), icon: Link, act: copyOut(messageLink(group, id)) },
    {
      show: mayRecall(message, me.id, Date.now()),
      label: t("message.recall"),
      icon: Undo2,
      act: ask("recall", () => api.post(`/messages/${id}/recall`)),
    },
    {
      show: isMine(message, me.id),
      label: t("message.delete"),
      icon: Trash2,
      act: ask("delete", () => api.delete(`/messages/${id}`)),
      danger: true,
    },
  ];
  return items
    .filter(({ show }) => show)
    .map(({ label, icon, act, danger }) => (
      <MenuItem key={label} as={ContextMenu.Item} icon={icon} danger={danger} onSelect={act}>
        {label}
      </MenuItem>
    ));
}

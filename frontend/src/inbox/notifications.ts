import i18next from "i18next";
import { useEffect, useRef } from "react";
import { knownGroup } from "@/api/queries";
import type { InboxItem } from "@/api/types";
import { getPreference } from "@/lib/preferences";
import { openItem, useInbox } from "./queries";

export function headline({ kind, author: { name } }: InboxItem): string {
  return i18next.t(`inbox.kind.${kind}`, name, { name });
}

export function placeOf(item: InboxItem): string {
  const group = knownGroup(item.group);
  return group?.kind === "direct" ? i18next.t("chats.direct") : (group?.name ?? "");
}

/** Why this browser will show none, if it will not. */
export function obstacle(): "insecure" | "unsupported" | "blocked" | undefined {
  if (!isSecureContext) return "insecure";
  if (!("Notification" in window)) return "unsupported";
  return Notification.permission === "denied" ? "blocked" : undefined;
}

export const permitted = () => !obstacle() && Notification.permission === "granted";

const inView = ({ group }: InboxItem) =>
  document.hasFocus() && ["/inbox", `/chats/${group}`].includes(location.pathname);

function show(item: InboxItem): Notification | undefined {
  if (!getPreference("notifications") || !permitted() || inView(item)) return undefined;
  // With a tag, several tabs make one notification between them.
  const notification = new Notification(`${headline(item)} · ${placeOf(item)}`, { body: item.text, tag: item.id });
  notification.onclick = () => {
    window.focus();
    notification.close();
    void openItem(item);
  };
  return notification;
}

/** Announces what comes into the inbox while the page is open, and takes it back once it has been dealt with. */
export function useNotifications(): void {
  const items = useInbox().data?.items;
  const known = useRef<Map<string, Notification | undefined>>(undefined);
  useEffect(() => {
    if (!items) return;
    const unseen = new Set(items.filter(({ seen }) => !seen).map(({ id }) => id));
    known.current ??= new Map(items.map(({ id }) => [id, undefined]));
    for (const item of items)
      if (!known.current.has(item.id)) known.current.set(item.id, unseen.has(item.id) ? show(item) : undefined);
    for (const [id, notification] of known.current) if (!unseen.has(id)) notification?.close();
  }, [items]);
}

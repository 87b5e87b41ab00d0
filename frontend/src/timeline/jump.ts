import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { publicUrl } from "@/api/session";
import type { Run } from "@/api/types";
import { uncoverChat, useView } from "@/chats/view";

export const messageLink = (group: string, message: string) => `${publicUrl()}/chats/${group}?message=${message}`;

/** Opens a message in its place in the history. */
export function jumpToMessage(group: string, message: string): void {
  uncoverChat();
  useView.setState({ jump: { group, message } });
  if (location.pathname !== `/chats/${group}`) navigate(`/chats/${group}`);
}

export const jumpToCard = ({ group, card }: Pick<Run, "group" | "card">) => jumpToMessage(group, card);

export const endJump = () => useView.setState({ jump: undefined });

/** The message that this group's timeline has yet to show, whether a click or the page's address asked for it. */
export function useJump(group: string): string | undefined {
  const linked = useSearchParams()[0].get("message");
  useEffect(() => {
    if (!linked) return;
    jumpToMessage(group, linked);
    navigate(location.pathname, { replace: true });
  }, [group, linked]);
  return useView(({ jump }) => (jump?.group === group ? jump.message : undefined)) ?? linked ?? undefined;
}

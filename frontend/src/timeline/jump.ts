import { navigate } from "wouter/use-browser-location";
import { useView } from "@/chats/view";

export const messageLink = (group: string, message: string) => `${location.origin}/chats/${group}?message=${message}`;

/** Opens a message in its place in the history. */
export function jumpToMessage(group: string, message: string): void {
  useView.setState({ jump: { group, message } });
  if (location.pathname !== `/chats/${group}`) navigate(`/chats/${group}`);
}

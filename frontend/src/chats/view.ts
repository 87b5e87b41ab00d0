import { navigate } from "wouter/use-browser-location";
import { create } from "zustand";
import type { Attachment, Run } from "@/api/types";

interface View {
  /** The run whose process is open. */
  workbench?: string;
  /** Or the file that is open there. */
  file?: Attachment;
  /** A message that its timeline has yet to scroll to. */
  jump?: { group: string; message: string };
}

export const useView = create<View>(() => ({}));

export function jumpToCard(run: Run): void {
  useView.setState({ jump: { group: run.group, message: run.card } });
  if (location.pathname !== `/chats/${run.group}`) navigate(`/chats/${run.group}`);
}

export const showProcess = (run?: string) => useView.setState({ workbench: run, file: undefined });

export const showFile = (file: Attachment) => useView.setState({ workbench: undefined, file });

/** On a narrow screen the workbench covers the chat. */
export function uncoverChat(): void {
  if (matchMedia("(width < 64rem)").matches) showProcess();
}

import { navigate } from "wouter/use-browser-location";
import { create } from "zustand";
import type { Run } from "@/api/types";

interface View {
  /** The run whose process is open. */
  workbench?: string;
  /** A message that its timeline has yet to scroll to. */
  jump?: { group: string; message: string };
}

export const useView = create<View>(() => ({}));

export function jumpToCard(run: Run): void {
  useView.setState({ jump: { group: run.group, message: run.card } });
  if (location.pathname !== `/chats/${run.group}`) navigate(`/chats/${run.group}`);
}

export const showProcess = (run?: string) => useView.setState({ workbench: run });

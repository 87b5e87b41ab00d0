import { create } from "zustand";
import type { Attachment } from "@/api/types";

export type BenchTab = "process" | "changes" | "files";

interface View {
  /** The run whose process is open. */
  workbench?: string;
  /** Or the bot whose workspace is. */
  browsing?: string;
  tab?: BenchTab;
  /** Or the file that is open there. */
  file?: Attachment;
  /** A message that its timeline has yet to scroll to. */
  jump?: { group: string; message: string };
}

export const useView = create<View>(() => ({}));

const CLOSED = { workbench: undefined, browsing: undefined, file: undefined };

export const showProcess = (run?: string, tab: BenchTab = "process") =>
  useView.setState({ ...CLOSED, workbench: run, tab });

export const showWorkspace = (bot: string, tab: BenchTab) => useView.setState({ ...CLOSED, browsing: bot, tab });

export const showFile = (file: Attachment) => useView.setState({ ...CLOSED, file });

/** On a narrow screen the workbench covers the chat. */
export function uncoverChat(): void {
  if (matchMedia("(width < 64rem)").matches) showProcess();
}

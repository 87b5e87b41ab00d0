import { create } from "zustand";
import { myId } from "@/api/session";
import type { Attachment, Message } from "@/api/types";
import { uncoverChat } from "@/chats/view";
import { stored } from "@/lib/stored";

export interface Draft {
  text: string;
  quote?: Pick<Message, "id" | "author" | "text">;
  /** The live run that it goes to, and the name of that run's bot. */
  append?: { run: string; name: string };
  /** Those whose upload has finished, each with when it was chosen. */
  files?: (Attachment & { at: number })[];
}

const BLANK: Draft = { text: "" };
const drafts = stored<Draft>("composer");
const keyOf = (group: string) => `${myId()}:${group}`;

/** Why what is in a group's composer was handed back, or why a file was not taken. */
export const useRefusals = create<Record<string, string | undefined>>(() => ({}));

export const explain = (group: string, why?: string) => useRefusals.setState({ [group]: why });

export const useDraft = (group: string) => drafts.use((all) => all[keyOf(group)] ?? BLANK);

export const getDraft = (group: string) => drafts.all()[keyOf(group)] ?? BLANK;

export const isBlank = ({ text, quote, append, files }: Draft) => !(text || quote || append || files?.length);

export function changeDraft(group: string, change: Partial<Draft>): void {
  const draft = { ...getDraft(group), ...change };
  drafts.set(keyOf(group), isBlank(draft) ? undefined : draft);
}

export function clearDraft(group: string): void {
  drafts.set(keyOf(group), undefined);
  explain(group);
}

export const COMPOSER_ID = "composer";

/** Tries again after a frame, since a menu that is closing, or a workbench over the chat, keeps the focus away. */
export function focusComposer(): void {
  uncoverChat();
  const focus = () => document.getElementById(COMPOSER_ID)?.focus();
  focus();
  requestAnimationFrame(focus);
}

/** Puts words and files in the composer, after whatever is being written there. */
export function restoreDraft(group: string, { text, quote, append, files = [] }: Draft): void {
  const draft = getDraft(group);
  changeDraft(group, {
    text: [draft.text, text].filter(Boolean).join("\n"),
    ...(draft.quote || draft.append ? {} : { quote, append }),
    files: [...(draft.files ?? []), ...files],
  });
  focusComposer();
}

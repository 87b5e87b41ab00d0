import { create } from "zustand";
import { stored } from "@/lib/stored";

const drafts = stored<string>("draft");

/** Why the text in a group's composer was handed back. */
export const useRefusals = create<Record<string, string | undefined>>(() => ({}));

export const useDraft = (user: string, group: string) => drafts.use((all) => all[`${user}:${group}`] ?? "");

export const getDraft = (user: string, group: string) => drafts.all()[`${user}:${group}`] ?? "";

export function setDraft(user: string, group: string, text: string): void {
  drafts.set(`${user}:${group}`, text || undefined);
  useRefusals.setState({ [group]: undefined });
}

export const COMPOSER_ID = "composer";

/** Puts text in the composer, after whatever is being written there. */
export function compose(user: string, group: string, text: string): void {
  setDraft(user, group, [getDraft(user, group), text].filter(Boolean).join("\n"));
  document.getElementById(COMPOSER_ID)?.focus();
}

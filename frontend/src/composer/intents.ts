import type { Message, Run } from "@/api/types";
import { changeDraft, type Draft, focusComposer, getDraft } from "./drafts";
import { send } from "./outbox";

const EXCERPT_LENGTH = 300;

export function quoteOf({ id, author, text, files }: Message): Draft["quote"] {
  return { id, author, text: (text || files.map(({ name }) => name).join(", ")).slice(0, EXCERPT_LENGTH) };
}

export function quoteInComposer(group: string, message: Message): void {
  changeDraft(group, { quote: quoteOf(message), append: undefined });
  focusComposer();
}

export function appendInComposer(group: string, run: Run, botName: string): void {
  changeDraft(group, { append: { run: run.id, name: botName }, quote: undefined });
  focusComposer();
}

export function mentionInComposer(group: string, name: string): void {
  const { text } = getDraft(group);
  const mention = `@${name} `;
  if (!text.includes(mention)) changeDraft(group, { text: text.replace(/\S$/, "$& ") + mention });
  focusComposer();
}

/** Sends through the outbox, and leaves the draft alone. */
export function sendAtOnce(group: string, { text, quote }: { text: string; quote?: Message }): void {
  send(group, { text, quote: quote && quoteOf(quote) });
}

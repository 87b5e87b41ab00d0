import { useShallow } from "zustand/shallow";
import { type ApiError, api } from "@/api/client";
import { showMessage } from "@/api/history";
import { knownGroup } from "@/api/queries";
import { myId } from "@/api/session";
import type { Message } from "@/api/types";
import { stored } from "@/lib/stored";
import { type Draft, explain, getDraft, isBlank, restoreDraft } from "./drafts";
import { mentionedIn } from "./mention";

export interface Unsent extends Draft {
  client_id: string;
  user: string;
  group: string;
  at: number;
  /** A failed message holds back those after it, and is tried again. A refused one does neither. */
  state: "sending" | "failed" | "refused";
  problem?: string;
}

const outbox = stored<Unsent>("unsent");
const flushing = new Set<string>();

function queue(all: Record<string, Unsent>, group?: string): Unsent[] {
  const mine = Object.values(all).filter((item) => item.user === myId() && (!group || item.group === group));
  return mine.sort((a, b) => a.at - b.at);
}

export const useUnsent = (group: string) => outbox.use(useShallow((all) => queue(all, group)));

const save = (item: Unsent) => outbox.set(item.client_id, item);
export const discard = (item: Unsent) => outbox.set(item.client_id, undefined);

/** An append that its run cannot take, as a request of its own. In a group that needs the bot's name. */
function withoutAppend({ append, ...item }: Unsent): Unsent {
  if (!append || knownGroup(item.group)?.kind === "direct" || mentionedIn(item.text, [append.name]).length) return item;
  return { ...item, text: `@${append.name} ${item.text}` };
}

function fail(sent: Unsent, error: ApiError): void {
  // Its event may have come though the answer was lost.
  if (!outbox.all()[sent.client_id]) return;
  const item = [403, 404, 409].includes(error.status) ? withoutAppend(sent) : sent;
  const refused = error.refused && error.status !== 401;
  if (refused && isBlank(getDraft(item.group)) && queue(outbox.all(), item.group).length === 1) {
    takeBack(item);
    explain(item.group, error.sentence);
  } else save({ ...item, state: refused ? "refused" : "failed", problem: error.sentence });
}

function bodyOf({ client_id, text, quote, append, files }: Unsent) {
  return { client_id, text, quote: quote?.id, append_to: append?.run, attachments: files?.map(({ id }) => id) };
}

async function flush(group: string): Promise<void> {
  if (flushing.has(group)) return;
  flushing.add(group);
  for (;;) {
    const item = queue(outbox.all(), group).find(({ state }) => state !== "refused");
    if (item?.state !== "sending") break;
    try {
      showMessage(await api.post<Message>(`/groups/${group}/messages`, bodyOf(item)));
      discard(item);
    } catch (error) {
      fail(item, error as ApiError);
    }
  }
  flushing.delete(group);
}

export function resend(item: Unsent): void {
  save({ ...item, state: "sending", problem: undefined });
  void flush(item.group);
}

/** Takes a message out, and lets those behind it go. */
export function withdraw(item: Unsent): void {
  discard(item);
  void flush(item.group);
}

/** Moves a message back into the composer. */
export function takeBack(item: Unsent): void {
  withdraw(item);
  restoreDraft(item.group, item);
}

export function retryUnsent(group?: string): void {
  for (const item of queue(outbox.all(), group)) if (item.state !== "refused") resend(item);
}

/** Carries on with what this person was sending when the page closed. */
export function openOutbox(): void {
  for (const item of queue(outbox.all())) void flush(item.group);
}

export function send(group: string, draft: Draft): void {
  // crypto.randomUUID exists only in a secure context, which a plain-HTTP LAN address is not.
  const client_id = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
  const at = Math.max(Date.now(), (queue(outbox.all(), group).at(-1)?.at ?? 0) + 1);
  save({ ...draft, client_id, user: myId(), group, at, state: "sending" });
  retryUnsent(group);
}

/** Drops the unsent copies of messages that turn out to have arrived. */
export function settleUnsent(messages: Message[]): void {
  for (const { client_id, author } of messages) {
    const item = client_id ? outbox.all()[client_id] : undefined;
    if (item && item.user === author.id) withdraw(item);
  }
}

import type { Approval, Delivery, Group, Member, Message, Question, Run, Seat, Step } from "@/api/types";

export type Heads = Record<string, number>;

export interface TextPiece {
  run: string;
  part: number;
  offset: number;
  text: string;
}

interface Payloads {
  "message.created": Message;
  "message.updated": Message;
  "run.updated": Run;
  "approval.updated": Approval;
  "question.updated": Question;
  "seat.updated": Seat;
  "member.updated": Member;
  "group.updated": Partial<Group>;
  ready: { heads: Heads };
  ping: { n: number; heads: Heads };
  "run.text": TextPiece;
  "run.step": Step;
  "messages.expired": { ids: string[] };
  "group.joined": { after: number };
  "group.left": unknown;
  "group.read": { read_seq: number; unread: number };
  "bot.updated": { id: string };
  "machine.updated": { id: string };
  "inbox.updated": unknown;
  "connection.updated": { id: string };
  "identity.updated": { id: string };
  "link.updated": { id: string };
  "schedule.updated": { id: string };
  "route.updated": { id: string };
  "delivery.updated": Pick<Delivery, "id" | "message" | "chat" | "state"> & {
    reason_texts: Record<string, string> | null;
  };
  reset: { head: number };
}

/** Only stored events have a `seq`. */
export type LiveEvent = {
  [Type in keyof Payloads]: { type: Type; group: string; seq?: number | null; data: Payloads[Type] };
}[keyof Payloads];

/** Returns the same object when the event does not concern it. */
export type Reducer<T> = (data: T, event: LiveEvent) => T;

import type { Group, Message } from "@/api/types";
import { writtenBy } from "@/doors/sources";
import type { LiveEvent, Reducer } from "./events";

export interface History {
  /** Oldest first. */
  messages: Message[];
  /** The cursor of the page before them. */
  older: string | null;
  /** The `seq` that the page after them follows. Null when they reach the present, and so take new messages. */
  newer: number | null;
}

/** Where both hold a message, `newer` wins. */
export function mergeMessages(older: Message[], newer: Message[]): Message[] {
  const byId = new Map([...older, ...newer].map((message) => [message.id, message]));
  return [...byId.values()].sort((a, b) => a.seq - b.seq);
}

/** Taking a message from beyond the loaded pages would hide the hole between them. */
export function belongs({ seq }: Message, { messages, older, newer }: History): boolean {
  return !(older && seq < (messages[0]?.seq ?? 0)) && (newer === null || seq <= newer);
}

/** A message is deleted for its author only. */
export const hiddenFrom = (user: string, { hidden, author }: Message) => hidden && author.id === user;

function withoutExpired(messages: Message[], ids: string[]): Message[] {
  return messages
    .filter(({ id }) => !ids.includes(id))
    .map((message) => (ids.includes(message.quote ?? "") ? { ...message, quote: null, quoted: null } : message));
}

export function reduceHistory(group: string, me: string): Reducer<History> {
  return (history, event) => {
    if (event.group !== group) return history;
    if (event.type === "messages.expired")
      return { ...history, messages: withoutExpired(history.messages, event.data.ids) };
    if (event.type !== "message.created" && event.type !== "message.updated") return history;
    if (!belongs(event.data, history)) return history;
    const messages = mergeMessages(history.messages, [event.data]);
    return { ...history, messages: messages.filter((message) => !hiddenFrom(me, message)) };
  };
}

export function reduceList<T>(type: LiveEvent["type"], belongs: (row: T) => boolean, key: keyof T): Reducer<T[]> {
  return (rows, event) => {
    const row = event.data as T;
    if (event.type !== type || !belongs(row)) return rows;
    const index = rows.findIndex((other) => other[key] === row[key]);
    return index < 0 ? [...rows, row] : rows.with(index, row);
  };
}

function changeGroup(group: Group, event: LiveEvent, me: string): Partial<Group> | undefined {
  if (event.type === "group.read") return event.data.read_seq >= group.read_seq ? event.data : undefined;
  // A snapshot that is ahead of the socket has counted this event already.
  if (!event.seq || event.seq <= group.seq) return undefined;
  switch (event.type) {
    case "message.created": {
      const change = { seq: event.seq, last_message: event.data };
      // Whoever writes has read what came before.
      if (writtenBy(me, event.data)) return { ...change, read_seq: event.seq, unread: 0 };
      const counts = event.data.kind !== "notice" && event.seq > group.read_seq;
      return { ...change, unread: group.unread + Number(counts) };
    }
    case "message.updated":
      return event.data.id === group.last_message?.id ? { last_message: event.data } : undefined;
    case "member.updated":
      return event.data.id === me ? { is_admin: event.data.is_admin } : undefined;
    case "group.updated":
      return { ...event.data, seq: event.seq };
  }
}

export function reduceGroups(me: string): Reducer<Group[]> {
  return (groups, event) => {
    const group = groups.find(({ id }) => id === event.group);
    if (!group) return groups;
    if (event.type === "group.left") return groups.filter((other) => other !== group);
    const change = changeGroup(group, event, me);
    return change ? groups.with(groups.indexOf(group), { ...group, ...change }) : groups;
  };
}

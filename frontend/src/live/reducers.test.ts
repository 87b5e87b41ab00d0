import { expect, test } from "vitest";
import type { Group, Message } from "@/api/types";
import type { LiveEvent } from "./events";
import { record, snapshot } from "./journal";
import { type History, reduceGroups, reduceHistory } from "./reducers";
import { created, message } from "./samples";

const seqs = (history: History) => history.messages.map(({ seq }) => seq);

test("events that overtake a snapshot are applied on top of it, once", async () => {
  const fetch = async (): Promise<History> => {
    record(created(2));
    record({ type: "message.updated", group: "g", seq: 3, data: message(1, { text: "new" }) });
    record(created(4));
    return { messages: [message(1, { text: "old" }), message(2)], older: null, newer: null };
  };
  const history = await snapshot(fetch, (data, missed) => missed.reduce(reduceHistory("g", "me"), data));
  expect(seqs(history)).toEqual([1, 2, 4]);
  expect(history.messages[0]?.text).toBe("new");
});

test("history takes nothing from other groups, or from before its first page", () => {
  const history = { messages: [message(60)], older: "cursor", newer: null };
  expect(reduceHistory("g", "me")(history, created(3))).toBe(history);
  expect(reduceHistory("other", "me")(history, created(61))).toBe(history);
});

const updated = (seq: number, fields: Partial<Message>) =>
  ({ ...created(seq, fields), type: "message.updated" }) as LiveEvent;

test("a stretch that stops short of the present takes changes to its own messages, and nothing later", () => {
  const history: History = { messages: [message(10), message(11)], older: "cursor", newer: 11 };
  const events = [created(90), updated(40, { text: "far" }), updated(11, { text: "near" })];
  const { messages } = events.reduce(reduceHistory("g", "me"), history);
  expect(messages.map(({ text }) => text)).toEqual(["", "near"]);
});

test("a hidden message leaves its author's history only", () => {
  const history: History = { messages: [message(1), message(2)], older: null, newer: null };
  expect(seqs(reduceHistory("g", "other")(history, updated(1, { hidden: true })))).toEqual([2]);
  expect(seqs(reduceHistory("g", "me")(history, updated(1, { hidden: true })))).toEqual([1, 2]);
});

const read = (read_seq: number, unread: number): LiveEvent => ({
  type: "group.read",
  group: "g",
  data: { read_seq, unread },
});

test.each<[string, LiveEvent[], number]>([
  ["another's message counts", [created(6)], 3],
  ["one that the snapshot holds does not count again", [created(5)], 2],
  ["a notice does not count", [created(6, { kind: "notice" })], 2],
  ["writing reads what came before", [created(6, { author: { id: "me", name: "me", kind: "user" } })], 0],
  ["reading in another tab clears it", [read(5, 0)], 0],
  ["an older read mark is ignored", [read(1, 4)], 2],
  ["a message that was read before its event came does not count", [read(6, 0), created(6)], 0],
])("unread: %s", (_, events, unread) => {
  const groups = [{ id: "g", seq: 5, read_seq: 3, unread: 2 } as Group];
  expect(events.reduce(reduceGroups("me"), groups)[0]?.unread).toBe(unread);
});

test("what my webhook posts is unread, and what I write is not", () => {
  const groups = [{ id: "g", seq: 0, read_seq: 0, unread: 0 } as Group];
  const author = { id: "me" } as Message["author"];
  const unread = (origin: string) => reduceGroups("me")(groups, created(1, { author, origin }))[0]?.unread;
  expect([unread("webhook"), unread("feishu")]).toEqual([1, 0]);
});

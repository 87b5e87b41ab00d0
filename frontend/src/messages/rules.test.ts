import { expect, test } from "vitest";
import type { Message, Run, Seat } from "@/api/types";
import { message, run } from "@/live/samples";
import { mayReact, mayRecall, shortList, splitNotice, suggestedBots } from "./rules";

const DAY = 86_400_000;

test("only one's own message can be recalled, once, for 24 hours", () => {
  const sent = message(1, { created_at: new Date(0).toISOString() });
  expect(mayRecall(sent, "other", DAY)).toBe(true);
  expect(mayRecall(sent, "other", DAY + 1)).toBe(false);
  expect(mayRecall(sent, "me", 0)).toBe(false);
  expect(mayRecall({ ...sent, recalled: true }, "other", 0)).toBe(false);
  expect(mayRecall({ ...sent, kind: "notice" }, "other", 0)).toBe(false);
});

test("a card takes reactions once it has a reply", () => {
  expect(mayReact(message(1, { kind: "run", files: [] }))).toBe(false);
  expect(mayReact(message(1, { kind: "run", files: [], text: "done" }))).toBe(true);
});

test("three names are shown, and the rest counted", () => {
  expect(shortList([..."abc"])).toEqual({ shown: [..."abc"], others: 0 });
  expect(shortList([..."abcde"])).toEqual({ shown: [..."abc"], others: 2 });
});

test("a bot is suggested only if another bot named it and did not start it", () => {
  const seats = ["a", "b", "c"].map((bot) => ({ bot }) as Seat);
  const reply = message(1, { author: { id: "a", name: "a", kind: "bot" }, mentions: ["a", "b", "c", "me"], runs: [] });
  const suggested = (fields: Partial<Message>, handoffs: object[] = []) =>
    suggestedBots({ ...reply, ...fields }, seats, run({ handoffs } as Partial<Run>)).map(({ bot }) => bot);
  expect(suggested({})).toEqual(["b", "c"]);
  expect(suggested({}, [{ bot: "b", state: "started" }])).toEqual(["c"]);
  expect(suggested({}, [{ bot: "b", state: "dropped" }])).toEqual(["b", "c"]);
  expect(suggested({ runs: ["r"] })).toEqual([]);
  expect(suggested({ author: { id: "me", name: "me", kind: "user" } })).toEqual([]);
});

test("a notice's commands are set apart in both languages", () => {
  expect(splitNotice("Try these: now\n/stop (/cancel): stop it\n/new（/reset）：开新对话")).toEqual({
    prose: "Try these: now",
    commands: [
      { usage: "/stop (/cancel)", meaning: "stop it" },
      { usage: "/new（/reset）", meaning: "开新对话" },
    ],
  });
});

import { expect, test } from "vitest";
import { run } from "@/live/samples";
import { hear, silence } from "./silence";

const active_at = new Date(0).toISOString();

test("silence is told once noticeable, and counts from the last thing heard", () => {
  const working = run({ active_at });
  expect(silence(working, 29_000)).toBeUndefined();
  expect(silence(working, 45_000)).toBe(45_000);
  hear({ type: "run.text", group: "g", data: { run: working.id, part: 0, offset: 0, text: "a" } }, 40_000);
  expect(silence(working, 45_000)).toBeUndefined();
  expect(silence(working, 100_000)).toBe(60_000);
});

test("waiting for a person is not silence", () => {
  expect(silence(run({ active_at, state: "waiting_approval" }), 600_000)).toBeUndefined();
});

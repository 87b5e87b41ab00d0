import { expect, test } from "vitest";
import { applyPiece, mergeRun } from "./reply";
import { run } from "./samples";

const piece = (offset: number, text: string, part = 0) => ({ run: "r", part, offset, text });

test("offsets count code points", () => {
  expect(applyPiece(run({ reply: "😀好𠮷" }), piece(3, "!"))?.reply).toBe("😀好𠮷!");
  expect(applyPiece(run({ reply: "😀好𠮷" }), piece(1, "!"))?.reply).toBe("😀!");
  expect(applyPiece(run({ reply: "😀好𠮷" }), piece(4, "!"))).toBeUndefined();
});

test("a new part starts the reply anew, and only from its beginning", () => {
  expect(applyPiece(run({ reply: "before" }), piece(0, "after", 1))).toMatchObject({ reply: "after", reply_part: 1 });
  expect(applyPiece(run({ reply: "before" }), piece(2, "ter", 1))).toBeUndefined();
});

test.each([
  ["text that is there already", run({ reply: "one two three" })],
  ["an earlier part", run({ reply: "later", reply_part: 1 })],
  ["an ended run", run({ reply: "done", state: "completed" })],
])("a late piece changes nothing: %s", (_, known) => {
  expect(applyPiece(known, piece(4, "two"))).toBe(known);
});

test("a stored reply that lags does not undo streamed text", () => {
  const stored = run({ reply: "one", state: "waiting_approval" });
  expect(mergeRun(run({ reply: "one two" }), stored)).toMatchObject({ reply: "one two", state: "waiting_approval" });
  expect(mergeRun(run({ reply: "x", reply_part: 1 }), stored)).toMatchObject({ reply: "x", reply_part: 1 });
  expect(mergeRun(run({ reply: "o" }), stored).reply).toBe("one");
});

test("a run's end is the last word", () => {
  const ended = run({ reply: "", state: "completed" });
  expect(mergeRun(run({ reply: "streamed" }), ended)).toBe(ended);
  expect(mergeRun(ended, run({ reply: "stale" }))).toBe(ended);
});

import { expect, test } from "vitest";
import { reveal } from "./reveal";

test("what would hide or reorder part of a command is spelled out", () => {
  expect(reveal("ls \u202e; rm\u200b x\r\u001b[2K")).toBe("ls ‹U+202E›; rm‹U+200B› x‹U+000D›‹U+001B›[2K");
});

test("ordinary text is left alone", () => {
  const text = "echo\t说明 😀\r\nls\n";
  expect(reveal(text)).toBe(text);
});

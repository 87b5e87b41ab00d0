import { expect, test } from "vitest";
import { colours } from "./colours";
import { fileLines, modeChange, patchLines, pieces } from "./patch";

const HEAD = "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n--- a/a\n+++ b/a\n";

test("a patch is numbered, and a line that looks like a header stays a line", () => {
  const patch = `${HEAD}@@ -7,2 +9,2 @@ def f():\n same\r\n--- old\n+++ new\n\\ No newline at end of file\n`;
  expect(patchLines(patch).slice(1, 4)).toEqual([
    { sign: " ", text: "same", old: 7, new: 9 },
    { sign: "-", text: "-- old", old: 8 },
    { sign: "+", text: "++ new", new: 10 },
  ]);
  expect(modeChange(patch)).toEqual({ from: "644", to: "755" });
});

test("the second header of a file that changed its type is left out", () => {
  const lines = patchLines(`${HEAD}@@ -1 +0,0 @@\n-file\n${HEAD}@@ -0,0 +1 @@\n+link\n`);
  expect(lines.map(({ sign }) => sign).join("")).toBe("@-@+");
});

test("pieces hold every line once", () => {
  const lines = fileLines("x\n".repeat(2345));
  expect(pieces(lines).flatMap((piece) => piece.lines)).toEqual(lines);
  expect(lines.at(-1)?.new).toBe(2345);
});

test("each side is highlighted as the code that it is, and a long line is left plain", () => {
  const lines = patchLines(`@@ -1,2 +1,3 @@\n-"""\n-text\n+return\n+${"1".repeat(600)}\n+\n`);
  const looks = lines.map((line) => colours("src/说明.py", lines).get(line)?.[0]?.look);
  expect(looks).toEqual([undefined, "hljs-string", "hljs-string", "hljs-keyword", undefined, undefined]);
  expect(colours("a.constructor", fileLines("return")).size).toBe(0);
});

import clsx from "clsx";
import { memo } from "react";

const LOOKS: Record<string, string> = {
  "+": "bg-good-tint text-good",
  "-": "bg-bad-tint text-bad",
  "@": "text-link",
};

export const isDiff = (text: string) => /^@@ -\d/m.test(text);

/** A unified diff, whole. Lines keep their signs, so that colour is not all that tells them apart. */
export const Diff = memo(function Diff({ patch }: { patch: string }) {
  const lines = patch.replace(/\n$/, "").split("\n");
  const namesFile = (at: number) => lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ");
  // Neighbours of one colour share an element, which keeps a long patch light.
  const blocks: { start: number; look?: string; lines: string[] }[] = [];
  for (const [start, line] of lines.entries()) {
    const look = namesFile(start) || namesFile(start - 1) ? "text-muted" : LOOKS[line.charAt(0)];
    const last = blocks.at(-1);
    if (last && last.look === look) last.lines.push(line);
    else blocks.push({ start, look, lines: [line] });
  }
  return (
    <pre className="code wrap-anywhere whitespace-pre-wrap py-2">
      {blocks.map((block) => (
        <span key={block.start} className={clsx("block px-3", block.look)}>{`${block.lines.join("\n")}\n`}</span>
      ))}
    </pre>
  );
});

export interface Line {
  /** "@" heads a hunk, and "\\" says that the line before has no line break. */
  sign: " " | "+" | "-" | "@" | "\\";
  text: string;
  old?: number;
  new?: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

const split = (text: string) => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);

export const fileLines = (text: string): Line[] => split(text).map((text, at) => ({ sign: " ", text, new: at + 1 }));

/** The hunks of one file's patch, numbered. Git's own headers are left out. */
export function patchLines(patch: string): Line[] {
  const lines: Line[] = [];
  let next: { old: number; new: number } | undefined;
  for (const line of split(patch)) {
    const [sign, text, hunk] = [line.charAt(0), line.slice(1), HUNK.exec(line)];
    if (hunk) {
      next = { old: Number(hunk[1]), new: Number(hunk[2]) };
      lines.push({ sign: "@", text: line });
    } else if (!next) continue;
    else if (sign === "+") lines.push({ sign, text, new: next.new++ });
    else if (sign === "-") lines.push({ sign, text, old: next.old++ });
    else if (sign === " ") lines.push({ sign, text, old: next.old++, new: next.new++ });
    else if (sign === "\\") lines.push({ sign, text });
    // A file that became a link has a second header.
    else if (line.startsWith("diff --git ")) next = undefined;
    // Masking a private key can take a line's sign with it.
    else lines.push({ sign: " ", text: line });
  }
  return lines;
}

export function modeChange(patch: string): { from: string; to: string } | undefined {
  const [, from, to] = /^old mode \d*(\d{3})\nnew mode \d*(\d{3})$/m.exec(patch) ?? [];
  return from && to ? { from, to } : undefined;
}

/** What is drawn as one item of a virtual list: `lines`, which begin at `start` in the `passage` that is highlighted. */
export interface Piece {
  passage: Line[];
  start: number;
  lines: Line[];
}

const PASSAGE_LINES = 1000;
const PIECE_LINES = 40;

/** A passage ends with its hunk, so that a comment that a hunk cuts off does not colour the next. */
export function pieces(lines: Line[]): Piece[] {
  const passages: Line[][] = [];
  for (const line of lines) {
    const last = passages.at(-1);
    if (last && line.sign !== "@" && last.length < PASSAGE_LINES) last.push(line);
    else passages.push([line]);
  }
  return passages.flatMap((passage) =>
    Array.from({ length: Math.ceil(passage.length / PIECE_LINES) }, (_, at) => {
      const start = at * PIECE_LINES;
      return { passage, start, lines: passage.slice(start, start + PIECE_LINES) };
    }),
  );
}

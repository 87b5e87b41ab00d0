import type { RootContent } from "hast";
import { lowlight } from "@/markdown/Highlighted";
import type { Line } from "./patch";

export interface Token {
  text: string;
  look?: string;
}

// Some grammars take quadratic time on a long line.
const LONGEST_LINE = 500;
const ALIASES: Record<string, string> = { vue: "xml", svelte: "xml", htm: "xml", pyi: "python", cfg: "ini" };

function tokensByLine(language: string, texts: string[]): Token[][] {
  const lines: Token[][] = [[]];
  function visit(node: RootContent, look?: string) {
    if (node.type === "element") {
      for (const child of node.children) visit(child, (node.properties.className as string[]).join(" "));
    } else if (node.type === "text") {
      for (const [at, text] of node.value.split("\n").entries()) {
        if (at) lines.push([]);
        if (text) lines.at(-1)?.push({ text, look });
      }
    }
  }
  for (const node of lowlight.highlight(language, texts.join("\n")).children) visit(node);
  return lines;
}

const known = new WeakMap<Line[], Map<Line, Token[] | undefined>>();

/** The old text and the new are highlighted apart, since only each alone is valid code. */
export function colours(path: string, passage: Line[]): Map<Line, Token[] | undefined> {
  const found = known.get(passage);
  if (found) return found;
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = (Object.hasOwn(ALIASES, ending) && ALIASES[ending]) || ending;
  const coloured = new Map<Line, Token[] | undefined>();
  const sides = passage.some(({ sign }) => sign === "-") ? ["-", "+"] : ["+"];
  for (const side of lowlight.registered(language) ? sides : []) {
    const lines = passage.filter(({ sign, text }) => (sign === side || sign === " ") && text.length <= LONGEST_LINE);
    const texts = lines.map(({ text }) => text);
    const tokens = tokensByLine(language, texts);
    for (const [at, line] of lines.entries()) coloured.set(line, tokens[at]);
  }
  known.set(passage, coloured);
  return coloured;
}

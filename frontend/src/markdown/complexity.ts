import { linesOf } from "./lines";

const MAX_PREFIX = 48;
const MAX_LINES = 3000;
const MAX_MARKS = 12_000;
const MAX_COST = 1_000_000;

const CONTAINERS = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t]){0,60}/;
// Runs of punctuation count too: at each of their characters a bare address looks ahead for its end.
const MARKS = /[[\]*_~`<@&\\]|www\.|:\/\/|[!"'),.:;?](?=[!"'),.:;?])/g;

/**
 * The parser takes quadratic time in the marks of one paragraph, and recurses on nesting. Text that would hold up
 * the page is found here in linear time, and is then shown as it was typed.
 */
export function tooComplex(text: string): boolean {
  const lines = linesOf(text).flatMap(({ line, place }) => (place === "code" ? [] : line));
  let total = 0;
  let inParagraph = 0;
  let cost = 0;
  let columns = 0;
  for (const line of lines) {
    const prefix = CONTAINERS.exec(line)?.[0] ?? "";
    if (prefix.length > MAX_PREFIX && prefix.trim()) return true;
    // A blank line or a list item ends the paragraph.
    if (/^[ \t]*$|^(?:[-+*]|1\.) +\S/.test(line)) inParagraph = 0;
    // Every row of a table is padded to the width of its head.
    columns = /^[ \t]*$/.test(line) ? 0 : Math.max(columns, line.match(/\|/g)?.length ?? 0);
    const marks = line.match(MARKS)?.length ?? 0;
    inParagraph += marks;
    cost += marks * inParagraph;
    total += marks + columns + prefix.replace(/\s/g, "").length * 2;
  }
  return lines.length > MAX_LINES || total > MAX_MARKS || cost > MAX_COST;
}

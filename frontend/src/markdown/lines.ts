const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const SECTION_LENGTH = 1000;

/** Each line, and whether it is in fenced code. Once the nesting of a fence is in doubt, so is all that follows. */
export function linesOf(text: string): { line: string; place: "prose" | "code" | "doubt" }[] {
  let open: { indent: string; marker: string } | undefined;
  let doubt = false;
  return text.split(/\r\n?|\n/).map((line) => {
    if (doubt) return { line, place: "doubt" };
    const [, indent = "", marker = "", info = ""] = FENCE.exec(line) ?? [];
    if (!open) {
      if (marker && indent.length < 4) open = { indent, marker };
      return { line, place: "prose" };
    }
    const closes = marker.startsWith(open.marker) && !info.trim();
    doubt = closes ? indent !== open.indent : !!line.trim() && !line.startsWith(open.indent);
    if (closes) open = undefined;
    return { line, place: doubt ? "doubt" : "code" };
  });
}

/** Parts that mean alone what they do together, so that as a reply grows only its last is parsed again. */
export function sections(text: string): string[] {
  const lines = linesOf(text);
  // The definition of a link or a footnote holds for the whole text.
  if (lines.some(({ line, place }) => place !== "code" && line.includes("]:"))) return [text];
  const parts = [""];
  let previous = "";
  for (const { line, place } of lines) {
    const beginsBlock = place === "prose" && !previous && /^[^\s\d*+-]|^\*\*/.test(line);
    if (beginsBlock && (parts.at(-1)?.length ?? 0) > SECTION_LENGTH) parts.push("");
    parts[parts.length - 1] += `${line}\n`;
    previous = line;
  }
  return parts;
}

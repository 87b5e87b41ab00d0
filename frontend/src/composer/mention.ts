import { literal } from "@/lib/patterns";
/** A mention or a command that is being typed. */
export interface Token {
  /** Where its @ or / stands. */
  start: number;
  query: string;
}

/** An @ after a Latin word is an address's, unless Chinese follows it. */
const AT = "(?:(?<!\\w)[@＠]|[@＠](?=[\\u2e80-\\u9fff]))";

/** The mention being typed before the caret. Names may hold spaces; the @ of an e-mail address starts none. */
export function mentionAt(text: string, caret: number): Token | undefined {
  const match = new RegExp(`${AT}((?:[^@＠\\s][^@＠\\n]{0,63})?)$`).exec(text.slice(0, caret));
  return match ? { start: match.index, query: match[1] ?? "" } : undefined;
}

/** A pattern for a mention of any of the names. A Latin name ends where its word does. */
function anyOf(names: string[]): string {
  const patterns = names.map((name) => literal(name) + (/\w$/.test(name) ? "(?![-._]?\\w)" : ""));
  return `${AT}(?:${patterns.join("|") || "(?!)"})`;
}

/** Which of the names the text mentions. This only guides the composer: the server decides whom a message wakes. */
export function mentionedIn(text: string, names: string[]): string[] {
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const found = text.match(new RegExp(anyOf(longestFirst), "gi"))?.map((mention) => mention.slice(1).toLowerCase());
  return names.filter((name) => found?.includes(name.toLowerCase()));
}

/** Where the whole mention that ends at the caret begins. The space that the picker put after it is part of it. */
export function wholeMentionAt(text: string, caret: number, names: string[]): number | undefined {
  if (/^\w\w/.test(text.slice(caret - 1))) return undefined;
  return new RegExp(`${anyOf(names)} ?$`, "i").exec(text.slice(0, caret))?.index;
}

/** The command being typed before the caret. Nothing but mentions may stand before it. */
export function commandAt(text: string, caret: number, names: string[]): Token | undefined {
  const opening = new RegExp(`^\\s*(?:${anyOf(names)}[,，:：、]?\\s*)*/([^\\s/]*)$`, "i");
  const query = opening.exec(text.slice(0, caret))?.[1];
  return query === undefined ? undefined : { start: caret - query.length - 1, query };
}

/** Where in a name the query is spelt out in pinyin, if it is. */
export type Spelling = (name: string, query: string) => number | undefined;

/** Names that begin with the query come first, and among those, bots. */
export function suggest<T extends { name: string; kind?: string }>(all: T[], query: string, spelt?: Spelling): T[] {
  const ranked = all.flatMap((item) => {
    const written = item.name.toLowerCase().indexOf(query.toLowerCase());
    const position = written < 0 ? spelt?.(item.name, query) : written;
    return position === undefined ? [] : { item, rank: 2 * Math.sign(position) + Number(item.kind !== "bot") };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

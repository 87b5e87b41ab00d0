export interface Mention {
  /** Where its @ stands. */
  start: number;
  query: string;
}

/** The mention being typed before the caret. Names may hold spaces; the @ of an e-mail address starts none. */
export function mentionAt(text: string, caret: number): Mention | undefined {
  const match = /(?<!\w)[@＠]((?:[^@＠\s][^@＠\n]{0,63})?)$/.exec(text.slice(0, caret));
  return match ? { start: match.index, query: match[1] ?? "" } : undefined;
}

/** Names that begin with the query come first, and among those, bots. */
export function suggest<T extends { name: string; kind: string }>(members: T[], query: string): T[] {
  const position = ({ name }: T) => name.toLowerCase().indexOf(query.toLowerCase());
  const rank = (member: T) => 2 * Math.sign(position(member)) + Number(member.kind !== "bot");
  return members.filter((member) => position(member) >= 0).sort((a, b) => rank(a) - rank(b));
}

import type { Message, Run, Seat } from "@/api/types";

export const REACTIONS = ["👍", "✅", "👀", "🎉", "❤️", "😂"];

const RECALL_WITHIN_MS = 24 * 3_600_000;
const NAMES_SHOWN = 3;

/** A notice's author is only the person whom it answers. */
export const isMine = ({ author, kind }: Message, me: string) => author.id === me && kind !== "notice";

export const mayQuote = ({ kind, recalled }: Message) => kind !== "notice" && !recalled;

/** A card has no text until its run has replied. */
export const mayReact = (message: Message) => mayQuote(message) && !!(message.text || message.files.length);

export const mayRecall = (message: Message, me: string, now: number) =>
  isMine(message, me) && !message.recalled && now - Date.parse(message.created_at) <= RECALL_WITHIN_MS;

export const hasReacted = ({ reactions }: Message, emoji: string, me: string) =>
  reactions.some((reaction) => reaction.emoji === emoji && reaction.people.some(({ id }) => id === me));

export function shortList(names: string[]): { shown: string[]; others: number } {
  return { shown: names.slice(0, NAMES_SHOWN), others: Math.max(0, names.length - NAMES_SHOWN) };
}

/** The bots that a bot named without starting them. */
export function suggestedBots({ author, mentions, runs }: Message, seats: Seat[], run?: Run): Seat[] {
  if (author.kind !== "bot" || runs.length) return [];
  const handedTo = (bot: string) => run?.handoffs.some((handoff) => handoff.bot === bot && handoff.state !== "dropped");
  return seats.filter(({ bot }) => bot !== author.id && mentions.includes(bot) && !handedTo(bot));
}

/** A notice's sentences, and apart from them its lines of the form `/command: meaning`. */
export function splitNotice(text: string): { prose: string; commands: { usage: string; meaning: string }[] } {
  const lines = text.split("\n").map((line) => ({ line, parts: /^(\/.+?)(?:: |：)(.+)$/.exec(line) }));
  return {
    prose: lines.flatMap(({ line, parts }) => (parts ? [] : line)).join("\n"),
    commands: lines.flatMap(({ parts }) => (parts ? { usage: parts[1] ?? "", meaning: parts[2] ?? "" } : [])),
  };
}

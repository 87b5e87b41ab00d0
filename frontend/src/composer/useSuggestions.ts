import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api } from "@/api/client";
import { useMembers, useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Command, Group, Member, Seat } from "@/api/types";
import type { Draft } from "./drafts";
import { commandAt, mentionAt, type Spelling, suggest } from "./mention";

export interface Suggestion {
  name: string;
  /** What takes the place of the text from `start` to the caret. */
  insert: string;
  start: number;
  member?: Member & { avatar?: string };
  description?: string;
  /** The bot whose agent offers this command. */
  bot?: string;
}

function usePinyin(wanted: boolean): Spelling | undefined {
  const [pinyin, setPinyin] = useState<{ spelt: Spelling }>();
  useEffect(() => {
    // Without it, names still match as they are written.
    if (wanted) import("./pinyin").then(setPinyin, () => {});
  }, [wanted]);
  return pinyin?.spelt;
}

/** An agent's command is ordinary text unless its bot is addressed, so that of a group's only bot brings its mention. */
function agentCommands(seats: Seat[], addressed: Seat[]) {
  const implied = !addressed.length && seats.length === 1;
  return (implied ? seats : addressed).flatMap(({ name, commands }) =>
    commands.map((command) => ({ ...command, bot: name, insert: `${implied ? `@${name} ` : ""}/${command.name} ` })),
  );
}

/** What could complete the mention or the command before the caret. */
export function useSuggestions(group: Group, { text, append }: Draft, addressed: Seat[], caret?: number): Suggestion[] {
  const me = useMe();
  const members = useMembers(group.id).data ?? [];
  const seats = useSeats(group.id).data ?? [];
  const names = members.map(({ name }) => name);
  const mention = caret === undefined ? undefined : mentionAt(text, caret);
  const command = caret === undefined || append ? undefined : commandAt(text, caret, names);
  const spelt = usePinyin(!!mention && /\p{Script=Han}/u.test(names.join()));
  const { data: ours = [] } = useQuery({
    queryKey: ["commands"],
    queryFn: () => api.all<Command>("/commands"),
    staleTime: Number.POSITIVE_INFINITY,
  });

  if (command) {
    const commands = [...ours.map((own) => ({ ...own, insert: `/${own.name} ` })), ...agentCommands(seats, addressed)];
    const distinct = commands.filter(({ name }, index) => commands.findIndex((other) => other.name === name) === index);
    const exact = ({ name }: Command) => Number(name === command.query);
    return suggest(distinct, command.query)
      .sort((a, b) => exact(b) - exact(a))
      .map((found) => ({ ...found, start: command.start }));
  }
  if (!mention) return [];
  const others = members.filter(({ id }) => id !== me.id);
  return suggest(others, mention.query, spelt).map((member) => ({
    name: member.name,
    insert: `@${member.name} `,
    start: mention.start,
    member: { ...member, avatar: seats.find(({ bot }) => bot === member.id)?.avatar },
  }));
}

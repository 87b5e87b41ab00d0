import { useMembers, useSeats } from "@/api/queries";
import type { Group, Seat } from "@/api/types";
import type { Draft } from "./drafts";
import { mentionedIn } from "./mention";

/** The bots that a draft would wake. */
export function useAddressed(group: Group, { text, quote }: Draft): Seat[] {
  const seats = useSeats(group.id).data ?? [];
  const mentioned = mentionedIn(text, useMembers(group.id).data?.map(({ name }) => name) ?? []);
  return seats.filter(
    ({ name, bot }) => (group.kind === "direct" ? text : mentioned.includes(name)) || bot === quote?.author.id,
  );
}

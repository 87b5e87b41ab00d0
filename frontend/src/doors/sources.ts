import type { Bot, Message } from "@/api/types";

export type Door = Bot["trusted_doors"][number];
export const DOORS: Door[] = ["webhook", "token", "mcp", "a2a"];
export const isDoor = (origin: string): origin is Door => DOORS.includes(origin as Door);

/** What a program posts in a person's name is news to them too. */
export const writtenBy = (user: string, { author, origin }: Message) => author.id === user && !isDoor(origin);

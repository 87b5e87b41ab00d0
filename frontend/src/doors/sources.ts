import type { Bot } from "@/api/types";

export type Door = Bot["trusted_doors"][number];
export const DOORS: Door[] = ["webhook", "token", "mcp", "a2a"];
export const isDoor = (origin: string): origin is Door => DOORS.includes(origin as Door);

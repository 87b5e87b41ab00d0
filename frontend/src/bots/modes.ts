import type { Bot, Machine } from "@/api/types";

export const MODES = ["ask", "auto", "yolo"] as const;

/** Whether the mode is only for the owner and the bot's list. */
export const isReserved = (mode: Bot["approval_mode"], machine?: Machine) =>
  mode === "yolo" || (mode === "auto" && machine?.kind === "hosted");

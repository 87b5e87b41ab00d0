import type { Bot } from "@/api/types";

/** What a new bot starts with. */
export const DEFAULTS = {
  approval_mode: "ask",
  trigger_scope: "members",
  trigger_list: [],
  approvers: [],
  project_users: [],
  requesters_decide: false,
  trusted_bots: [],
  trusted_doors: [],
  deny_rules: [],
  skills: "prompt",
  require_mention: true,
  publishes_card: false,
  card_description: "",
  daily_runs_per_person: null,
  daily_tokens_per_person: null,
  daily_runs: null,
  daily_tokens: null,
  time_zone: "UTC",
  stand_in: null,
} satisfies Partial<Bot>;

export type Settings = Pick<Bot, keyof typeof DEFAULTS | "owner">;

/** A tab of the bot's dialog. */
export interface SettingsProps {
  settings: Settings;
  change: (changes: Partial<Settings>) => void;
}

export const toggled = <T extends string>(ids: T[], id: T) =>
  ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id];

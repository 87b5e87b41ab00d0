import type { Connection } from "@/api/types";

export type Platform = keyof typeof PLATFORMS;

export interface Credential {
  name: "app_id" | "app_secret" | "verification_token" | "encrypt_key";
  /** What the platform's console calls it, where that is not the usual name. */
  label?: string;
  secret?: boolean;
  optional?: boolean;
}

interface Traits {
  /** One person's own, so any member may bind it. */
  personal?: boolean;
  /** What can be typed in place of a scan. */
  credentials: Credential[];
  /** What its webhook mode needs besides, if it has one. */
  webhook?: Credential[];
}

const FEISHU: Traits = {
  credentials: [{ name: "app_id" }, { name: "app_secret", secret: true }],
  webhook: [
    { name: "verification_token", secret: true },
    { name: "encrypt_key", secret: true, optional: true },
  ],
};

const PLATFORMS = {
  feishu: FEISHU,
  lark: FEISHU,
  wechat: { personal: true, credentials: [] },
  qq: {
    credentials: [
      { name: "app_id", label: "AppID" },
      { name: "app_secret", label: "AppSecret", secret: true },
    ],
    webhook: [],
  },
} satisfies Record<string, Traits>;

export const traitsOf = (platform: Connection["platform"] | Platform): Traits => PLATFORMS[platform];

export const addableBy = (admin: boolean) =>
  (Object.keys(PLATFORMS) as Platform[]).filter((platform) => admin || traitsOf(platform).personal);

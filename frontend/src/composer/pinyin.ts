import { match } from "pinyin-pro";
import type { Spelling } from "./mention";

/** Matches whole syllables, initials, or a mixture. Its dictionary is large, so this module is loaded on demand. */
export const spelt: Spelling = (name, query) =>
  /\p{Script=Han}/u.test(name) && !/\s/.test(query)
    ? match(name, query, { continuous: true, v: true })?.[0]
    : undefined;

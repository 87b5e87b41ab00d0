/** Characters that draw nothing, or reorder their neighbours. Tabs and line ends are plain enough. */
const UNSEEN = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells them out, so that what a person approves is what they read. */
export const reveal = (text: string) =>
  text.replace(UNSEEN, (unseen) => `‹U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`);

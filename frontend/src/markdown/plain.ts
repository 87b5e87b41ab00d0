/** For a line or two of a message, where Markdown is not drawn. */
export const withoutMarks = (text: string) => text.replace(/```\w*|`|\*\*|^#+ /gm, "");

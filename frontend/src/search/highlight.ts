import { literal } from "@/lib/patterns";

/** The text in pieces, of which every second one is a word of the query. */
export function splitAtHits(text: string, query: string): string[] {
  const words = query.match(/\S+/g)?.sort((a, b) => b.length - a.length);
  return words ? text.split(new RegExp(`(${words.map(literal).join("|")})`, "i")) : [text];
}

import type { ElementContent, Parents, Root } from "hast";
import type { Parent, RootContent } from "mdast";
import type { Processor } from "unified";
import { literal } from "@/lib/patterns";

/** Turns off the parser's HTML, so that tags are ordinary text with its line breaks. */
export function remarkNoHtml(this: Processor): void {
  const data = this.data() as { micromarkExtensions?: object[] };
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), { disable: { null: ["htmlFlow", "htmlText"] } }];
}

function endLinks(parent: Parent): void {
  parent.children = parent.children.flatMap((node): RootContent | RootContent[] => {
    if ("children" in node) endLinks(node);
    if (node.type !== "link") return node;
    const [label] = node.children;
    if (label?.type !== "text" || !node.url.endsWith(label.value)) return node;
    const rest = /[，。、；：！？（）「」].*/.exec(label.value)?.[0];
    if (!rest) return node;
    label.value = label.value.slice(0, -rest.length);
    return [
      { ...node, url: node.url.slice(0, -rest.length) },
      { type: "text", value: rest },
    ];
  });
}

/** Chinese has no spaces, so a bare address also ends at its punctuation. */
export const remarkEndLinks = () => endLinks;

/** Matches `@Name`, longest name first. A Latin name ends at a word's end, and an e-mail address mentions nobody. */
function mentionPattern(names: string[]): RegExp {
  const choices = names
    .toSorted((a, b) => b.length - a.length)
    .map((name) => literal(name) + (/\w$/.test(name) ? "(?!\\w)" : ""));
  return new RegExp(`(?<!\\w)([@＠](?:${choices.join("|")}))`, "iu");
}

export interface Mentionable {
  names: string[];
  me?: string;
}

export function rehypeMentions({ names, me }: Mentionable) {
  const pattern = mentionPattern(names);

  function split(text: string): ElementContent[] {
    return text.split(pattern).map((value, index) => {
      if (index % 2 === 0) return { type: "text", value };
      const className = value.slice(1).toLowerCase() === me?.toLowerCase() ? ["me"] : undefined;
      return { type: "element", tagName: "mark", properties: { className }, children: [{ type: "text", value }] };
    });
  }

  function mark(parent: Parents): void {
    parent.children = (parent.children as ElementContent[]).flatMap((child) => {
      if (child.type === "text") return split(child.value);
      if (child.type === "element" && child.tagName !== "code" && child.tagName !== "a") mark(child);
      return child;
    });
  }

  return (tree: Root) => (names.length ? mark(tree) : undefined);
}

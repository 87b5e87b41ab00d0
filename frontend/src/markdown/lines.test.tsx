import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { sections } from "./lines";

const LONG = "word ".repeat(201);
const BLOCKS = [
  LONG,
  "# Heading",
  `- ${LONG}`,
  `2. ${LONG}\n\n   inside`,
  `> ${LONG}`,
  `    ${LONG}`,
  `\`\`\`\n${LONG}\n\nstill code\n\`\`\``,
  `- \`\`\`\n  ${LONG}\n  \`\`\``,
  `~~~\n${LONG}\n\nnever closed`,
  `| a |\n|---|\n| ${LONG} |`,
  "[a link][1]",
  "[1]: https://example.com",
];

const html = (text: string) => renderToStaticMarkup(<ReactMarkdown remarkPlugins={[remarkGfm]}>{text}</ReactMarkdown>);

test.each(BLOCKS.map((block, index) => [index, block]))(
  "sections draw as the whole does, after block %i",
  (_, first) => {
    for (const second of BLOCKS) {
      const text = [first, second, LONG, first].join("\n\n");
      expect(sections(text).map(html).join("\n")).toBe(html(text));
    }
  },
);

test("a growing text keeps its earlier sections", () => {
  const text = `${LONG}\n\n${LONG}\n\nmore`;
  expect(sections(text)).toHaveLength(3);
  expect(sections(`${text} and more`).slice(0, 2)).toEqual(sections(text).slice(0, 2));
});

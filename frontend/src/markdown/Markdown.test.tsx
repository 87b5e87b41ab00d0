import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { tooComplex } from "./complexity";
import { Markdown, MentionContext } from "./Markdown";

const render = (text: string) =>
  renderToStaticMarkup(
    <MentionContext value={{ names: ["dev", "dev ops", "后端", "c++"], me: "dev" }}>
      <Markdown text={text} />
    </MentionContext>,
  );

test.each([
  ["one\ntwo", "one<br/>\ntwo"],
  ["<b>x</b>\n<!-- y -->", "&lt;b&gt;x&lt;/b&gt;<br/>\n&lt;!-- y --&gt;"],
  ["**注意：**这里", "<strong>注意：</strong>这里"],
  ["看 https://example.com/a，然后改", ">https://example.com/a</a>，然后改"],
  ["cd ~/a and ~/b~", "cd ~/a and ~/b~"],
  ["@DEV hi", '<mark class="me">@DEV</mark> hi'],
  ["@dev ops", "<mark>@dev ops</mark>"],
  ["请＠后端看 @c++", "请<mark>＠后端</mark>看 <mark>@c++</mark>"],
])("%j renders as %j", (text, html) => {
  expect(render(text)).toContain(html);
});

test.each(["@developer", "`@dev`", "me@dev", "@nobody"])("%j mentions nobody", (text) => {
  expect(render(text)).not.toContain("<mark");
});

test.each(["javascript:alert(1)", "data:text/html,x", "/api/v1/session", "//example.com", "http://"])(
  "%j is no link",
  (url) => {
    expect(render(`[label](${url}) ![picture](${url})`)).toContain("<p>label picture</p>");
  },
);

test.each([
  ["brackets", "[".repeat(32_000)],
  ["nested links", `${"[".repeat(8000)}a${"](b)".repeat(6000)}`],
  ["punctuation in an address", `http://a/${"!".repeat(30_000)}a`],
  ["quotes", ">".repeat(32_000)],
  ["lists", "- ".repeat(16_000)],
  ["emphasis", "*a **a ".repeat(4000)],
  ["emphasis over lines", "*a **a _a\n".repeat(2000)],
  ["a table", `${"|a".repeat(100)}\n${"|-".repeat(100)}\n${"a\n".repeat(2000)}`],
  ["brackets after a fence that its list has closed", `- a\n  \`\`\`\n${"[".repeat(30_000)}`],
])("pathological text is shown as typed: %s", (_, text) => {
  expect(tooComplex(text)).toBe(true);
});

test("a long, ordinary reply is rendered", () => {
  const section =
    "## Step\n\n- **Changed** `a_b.py`, see [docs](https://example.com)\n  - and `c`\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n";
  expect(tooComplex(`${section.repeat(150)}\`\`\`json\n${"[[1], [2]],\n".repeat(4000)}\`\`\``)).toBe(false);
});

import { expect, test } from "vitest";
import { mentionAt, suggest } from "./mention";

test.each([
  ["@", { start: 0, query: "" }],
  ["请＠后端", { start: 1, query: "后端" }],
  ["@a and @Code Rev", { start: 7, query: "Code Rev" }],
  ["someone@example", undefined],
  ["@ dev", undefined],
  ["@dev\nnext", undefined],
])("the mention at the end of %j", (text, mention) => {
  expect(mentionAt(`${text} tail`, text.length)).toEqual(mention);
});

test("names that begin with the query come first, bots before people", () => {
  const members = [
    { name: "undecided", kind: "bot" },
    { name: "dee", kind: "user" },
    { name: "Dev", kind: "bot" },
    { name: "ops", kind: "bot" },
  ];
  expect(suggest(members, "DE").map(({ name }) => name)).toEqual(["Dev", "dee", "undecided"]);
});

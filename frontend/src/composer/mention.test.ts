import { expect, test } from "vitest";
import { commandAt, mentionAt, mentionedIn, suggest, wholeMentionAt } from "./mention";
import { spelt } from "./pinyin";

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

const NAMES = ["dev", "dev copy", "后端助手", "C++ (new)"];

test.each([
  ["hd", ["后端助手"]],
  ["HDZS", ["后端助手"]],
  ["houduan", ["后端助手"]],
  ["zhush", ["后端助手"]],
  ["houduanzhushou ", []],
  ["hz", []],
])("the pinyin %j", (query, found) => {
  const members = NAMES.map((name) => ({ name }));
  expect(suggest(members, query, spelt).map(({ name }) => name)).toEqual(found);
});

test.each([
  ["ask @dev|", 4],
  ["ask @DEV |", 4],
  ["@dev copy |", 0],
  ["请＠后端助手|看", 1],
  ["@C++ (new)|", 0],
  ["@dev  |", undefined],
  ["@dev|ops", undefined],
  ["root@dev|", undefined],
  ["@nobody|", undefined],
])("the whole mention before the caret of %j", (text, start) => {
  expect(wholeMentionAt(text.replace("|", ""), text.indexOf("|"), NAMES)).toBe(start);
});

test.each([
  ["/", { start: 0, query: "" }],
  ["@dev copy ＠后端助手/st", { start: 15, query: "st" }],
  ["see /st", undefined],
  ["@nobody /st", undefined],
  ["/usr/bin", undefined],
  ["/stop now", undefined],
])("the command at the end of %j", (text, command) => {
  expect(commandAt(text, text.length, NAMES)).toEqual(command);
});

test("the longest name is the one mentioned, and an address mentions nobody", () => {
  expect(mentionedIn("@Dev Copy and ops@dev, @dev-ops, 给@后端助手看", NAMES)).toEqual(["dev copy", "后端助手"]);
  expect(mentionedIn("看下bug@后端助手", NAMES)).toEqual(["后端助手"]);
});

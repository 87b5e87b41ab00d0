import { expect, test } from "vitest";
import { splitAtHits } from "./highlight";

test.each([
  ["登录接口 500", "录 50", ["登", "录", "接口 ", "50", "0"]],
  ["Logs and log", "log logs", ["", "Logs", " and ", "log", ""]],
  ["a.* or (b", ".* (b", ["a", ".*", " or ", "(b", ""]],
  ["text", " ", ["text"]],
])("%j searched for %j", (text, query, pieces) => {
  expect(splitAtHits(text, query)).toEqual(pieces);
});

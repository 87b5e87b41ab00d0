import { expect, test } from "vitest";
import { en, zh } from "./words";

/** Each key, with the names that its text fills in. */
function outline(words: object, path = ""): string[] {
  return Object.entries(words).flatMap(([key, value]) =>
    typeof value === "string"
      ? `${path}${key} ${(value.match(/{{\w+/g) ?? []).sort()}`
      : outline(value, `${path}${key}.`),
  );
}

test("both languages have the same keys and placeholders", () => {
  expect(outline(zh).sort()).toEqual(outline(en).sort());
});

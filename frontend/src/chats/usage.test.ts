import { expect, test } from "vitest";
import { usageOf } from "./usage";

test.each([
  [120_000, 200_000, 60, "low", "120k / 200k"],
  [138_000, 200_000, 69, "low", "138k / 200k"],
  [140_000, 200_000, 70, "high", "140k / 200k"],
  [180_000, 200_000, 90, "full", "180k / 200k"],
  [250_000, 200_000, 100, "full", "250k / 200k"],
  [300_000, 1_000_000, 30, "low", "300k / 1M"],
])("%d of %d is %d percent", (used, size, percent, level, amount) => {
  expect(usageOf({ used, size })).toEqual({ percent, level, amount });
});

test("an unreported context has no usage", () => {
  expect(usageOf(null)).toBeUndefined();
  expect(usageOf({ used: 5, size: 0 })).toBeUndefined();
});

import i18next from "i18next";
import { expect, test } from "vitest";
import type { UsageSum } from "@/api/types";
import { en } from "@/i18n/words";
import { figure, measuresOf } from "./measures";

await i18next.init({ lng: "en", resources: { en: { translation: en } } });

const sum: UsageSum = {
  runs: 2,
  seconds: 3,
  tokens: null,
  without_tokens: 2,
  partial_tokens: 0,
  costs: [],
  without_cost: 2,
};
const figures = (sum: UsageSum) =>
  Object.values(measuresOf(sum))
    .map((measure) => figure(measure, sum))
    .slice(1, -1);

test("what was not reported is not zero", () => {
  expect(figures(sum)).toEqual(["Not reported", "Not reported"]);
});

test("a sum that lacks runs is a lower bound, and each unit of cost stands alone", () => {
  const costs = [
    { amount: 0.0012, currency: "USD" },
    { amount: 7, currency: "credits" },
  ];
  expect(figures({ ...sum, tokens: 1200, without_tokens: 1, costs, without_cost: 0 })).toEqual([
    "≥ 1,200",
    "$0.0012",
    "7.00 credits",
  ]);
});

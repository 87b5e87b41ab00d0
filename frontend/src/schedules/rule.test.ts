import { expect, test } from "vitest";
import { ruleOf, timingOf } from "./rule";

test.each([
  ["5 9 * * 1-5", "weekdays"],
  ["0 0 * * *", "daily"],
  ["30 18 * * 0", "weekly"],
  ["0 * * * *", "hourly"],
  ["0 9 1 * *", "cron"],
  ["0 9 * * 1,3", "cron"],
])("%s opens in the form as %s, and is saved unchanged", (cron, repeat) => {
  const rule = ruleOf({ cron, at: null, time_zone: "UTC" });
  expect([rule.repeat, timingOf(rule)]).toEqual([repeat, { cron }]);
});

test("one time is shown in the schedule's zone", () => {
  const rule = ruleOf({ cron: "", at: "2030-01-31T17:00:00Z", time_zone: "Asia/Shanghai" });
  expect(timingOf(rule)).toEqual({ at: "2030-02-01T01:00" });
});

import { describeRate, KeyedBuckets, parseRate, pausedUntil, rateAt, scaleRate } from "@dl/token-bucket";
import { expect, test } from "vitest";

// The 5th is a Monday.
const at = (day, hour, minute = 0) => new Date(2026, 0, day, hour, minute);

test.each([
  ["08:00,pause 23:00,off", at(5, 7, 59), undefined],
  ["08:00,pause 23:00,off", at(5, 8), at(5, 23)],
  ["08:00,pause 23:00,off", at(5, 23), undefined],
  ["22:00,PAUSE 01:00,pause 06:30,1m", at(5, 23), at(6, 6, 30)],
  ["Mon-08:00,pause Sat-00:00,off", at(5, 9), at(10, 0)],
  ["08:00,pause 23:00,off Sun-08:00,off", at(11, 9), undefined],
])("under %j at %s, the pause ends at %s", (text, date, end) => {
  expect(pausedUntil(scaleRate(parseRate(text), 0.5), date)).toEqual(end);
  expect(new KeyedBuckets(parseRate(text)).get("host", 0, date).isPaused).toBe(end !== undefined);
});

test("a pause is described, and leaves what cannot stop at the rate from before", () => {
  const rate = parseRate("08:00,pause 23:00,1000");
  expect([describeRate(rate), rateAt(rate, at(5, 9))]).toEqual(["paused from 08:00, 1000 B/s from 23:00", 1000]);
});

test.each(["pause", "08:00,pause", "08:00,pause 09:00,pause"])("%j is refused, since it never ends", (text) => {
  expect(() => parseRate(text)).toThrow("never end");
});

import { cleanUp, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const NOW = 1_700_000_000;
const date = (seconds) => new Date(seconds * 1000).toUTCString();

/** A wait past the limit fails at once and is named, which shows what was read without waiting for it. */
async function refusedWith(status, headers) {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(status, { date: date(NOW), ...headers }) });
  return runOne(origin.url("/a"));
}

test.each([
  [403, { "retry-after": "3000" }],
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": NOW + 3000 }],
  [429, { "x-rate-limit-remaining": "0", "x-rate-limit-reset": (NOW + 3000) * 1000 }],
  [429, { "x-ratelimit-reset": date(NOW + 3000) }],
  [429, { "ratelimit-reset": "3000" }],
  [403, { "ratelimit-reset": "3000" }],
  [403, { "x-ratelimit-reset": NOW + 3000 }],
  [429, { ratelimit: "limit=10, remaining=0, reset=3000" }],
  [429, { ratelimit: '"day,t=1";r=900;t=36000, "burst";r=0;t=3000' }],
  [429, { ratelimit: ['"minute";r=0;t=60', '"hour";t=3000;r=0'] }],
  [429, { "retry-after": "3000", "ratelimit-remaining": "0", "ratelimit-reset": "9000" }],
])("HTTP %i with %o asks for a wait of 3000 s", async (status, headers) => {
  expect(expectFailure(await refusedWith(status, headers), "rate_limited")).toContain("3000 s");
});

test.each([
  [403, "forbidden"],
  [404, "not_found"],
])("a %i with quota left is a plain refusal, whatever wait it names", async (status, code) => {
  const headers = { "retry-after": "3000", "x-ratelimit-remaining": "59", "x-ratelimit-reset": NOW + 3000 };
  expect(expectFailure(await refusedWith(status, headers), code)).not.toContain("3000");
});

test("a 403 that names a wait is asked again after it", async () => {
  const [origin, file] = [await startOrigin(), testFile(10)];
  const url = origin.route("/a", (exchange) =>
    exchange.index === 0 ? exchange.reply(403, { "retry-after": "0.2" }) : exchange.send(file),
  );
  await expectFile(await runOne(url), file);
  expect(origin.requests[1].atMs - origin.requests[0].atMs).toBeGreaterThan(190);
});

import { join } from "node:path";
import { cleanUp, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { now, runAll, simulateDownloader, sleep, urlsOn } from "../simulation.js";

afterEach(cleanUp);

const file = testFile(100);
const REFUSALS = {
  503: ({ reply }) => reply(503),
  403: ({ reply }) => reply(403),
  resets: ({ request }) => request.socket.resetAndDestroy(),
};

/** Fetches 40 files from a host that serves ten, and then refuses everything for `banMs`. */
async function fetchThroughBan(refuse, banMs, { query = "", ...options } = {}) {
  let [refused, bannedAtMs] = [0, undefined];
  const origin = await simulateOrigin({
    roundTripMs: 20,
    fallback(exchange) {
      if (exchange.index >= 10) bannedAtMs ??= now();
      if (!(now() - bannedAtMs < banMs)) return exchange.send(file);
      refused++;
      return refuse(exchange);
    },
  });
  const results = await runAll(
    urlsOn(origin, 40).map((url) => url + query),
    options,
  );
  return { failed: results.filter(({ error }) => error).length, seconds: (now() - bannedAtMs) / 1000, refused };
}

describe("a host that was serving and then refuses everything", () => {
  describe.each(Object.entries(REFUSALS))("by %s", (_, refuse) => {
    test("is waited for, and asked little meanwhile", async () => {
      const { failed, seconds, refused } = await fetchThroughBan(refuse, 60_000);
      expect(failed).toBe(0);
      expect(seconds).toBeLessThan(85);
      expect(refused).toBeLessThan(60);
    });

    test("is given up after two minutes", async () => {
      const { failed, seconds } = await fetchThroughBan(refuse, Infinity);
      expect(failed).toBe(30);
      expect(seconds).toBeLessThan(160);
    });

    test("is not waited for without retries", async () => {
      const { failed, seconds } = await fetchThroughBan(refuse, 60_000, { retries: 0 });
      expect(failed).toBe(30);
      expect(seconds).toBeLessThan(1);
    });
  });

  const giveReason = ({ reply }) =>
    reply(403, { "content-type": "application/json" }, '{"error":"Accept the licence."}');
  test.each([
    ["states its reason", giveReason, ""],
    ["is for an expired signature", REFUSALS[403], "?Expires=1500000000&Signature=a"],
    ["is for an expired S3 link", REFUSALS[403], "?X-Amz-Date=20200101T000000Z&X-Amz-Expires=60"],
  ])("is not waited for if its 403 %s", async (_, refuse, query) => {
    const { failed, seconds } = await fetchThroughBan(refuse, 60_000, { query });
    expect(failed).toBe(30);
    expect(seconds).toBeLessThan(5);
  });
});

test.each([
  ["a run of files", 403, 40, (index) => index >= 10 && index < 20, 30],
  ["a long run of files", 403, 80, (index) => index >= 10 && index < 50, 130],
  ["nine files in ten", 403, 300, (index) => index % 10 > 0, 60],
  ["three scattered files", 403, 60, (index) => [10, 25, 40].includes(index), 5],
  ["three scattered files", 500, 60, (index) => [10, 25, 40].includes(index), 30],
])("%s that always get %i do not hold up the rest for long", async (_, status, count, isRefused, seconds) => {
  const origin = await simulateOrigin({
    roundTripMs: 20,
    fallback: ({ path, reply, send }) => (isRefused(Number(path.slice(1))) ? reply(status) : send(file)),
  });
  const startMs = now();
  const results = await runAll(urlsOn(origin, count));
  expect(results.map(({ error }) => error?.httpStatus)).toEqual(
    results.map((_, index) => (isRefused(index) ? status : undefined)),
  );
  expect(now() - startMs).toBeLessThan(seconds * 1000);
});

test("replies that were on their way when a ban began are no sign that it has ended", async () => {
  let bannedAtMs: number | undefined;
  const origin = await simulateOrigin({
    roundTripMs: 20,
    async fallback({ index, reply, send }) {
      if (index >= 20) bannedAtMs ??= now();
      if (now() - bannedAtMs < 30_000) return reply(503);
      await sleep(100 + 30 * (index % 8));
      return send(file);
    },
  });
  const results = await runAll(urlsOn(origin, 60), { connectionsPerHost: 16 });
  expect(results.filter(({ error }) => error)).toEqual([]);
});

test.each([403, 503])("a host that bans with %i after every ten files is waited for each time", async (status) => {
  let [served, bannedUntilMs] = [0, 0];
  const origin = await simulateOrigin({
    roundTripMs: 20,
    fallback({ reply, send }) {
      if (now() < bannedUntilMs) return reply(status);
      if (++served % 10 === 0) bannedUntilMs = now() + 40_000;
      return send(file);
    },
  });
  expect((await runAll(urlsOn(origin, 55))).filter(({ error }) => error)).toEqual([]);
});

test("a URL that is added after its host has timed out is really asked for", async () => {
  let isMended = false;
  const origin = await simulateOrigin({ fallback: ({ send }) => isMended && send(file) });
  const [downloader, folder] = [simulateDownloader(), tempFolder()];
  const fetch = () => downloader.add({ url: origin.url("/a"), to: join(folder, "a") }).outcome;
  expect(await fetch()).toMatchObject({ error: { code: "timeout" } });
  isMended = true;
  await sleep(2000);
  expect(await fetch()).toMatchObject({ status: "downloaded" });
  await downloader.close();
});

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

test("a run of files that are forbidden for good does not hold up those behind it for long", async () => {
  const isForbidden = (path) => Math.floor(Number(path.slice(1)) / 10) === 1;
  const origin = await simulateOrigin({
    roundTripMs: 20,
    fallback: ({ path, reply, send }) => (isForbidden(path) ? reply(403) : send(file)),
  });
  const startMs = now();
  const results = await runAll(urlsOn(origin, 40));
  expect(results.map(({ error }) => error?.code)).toEqual(
    results.map((_, index) => (isForbidden(`/${index}`) ? "forbidden" : undefined)),
  );
  expect(now() - startMs).toBeLessThan(30_000);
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

import { cleanUp, KiB, MiB, simulateOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, LARGE, runAll, runOne, sleep } from "../simulation.js";

afterEach(cleanUp);

const small = testFile(KiB);
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toUTCString();

/** Refuses the first requests, and returns the result with the wait before the one that was served. */
async function refuse(status, headers, { times = 1, ...options } = {}) {
  const origin = await simulateOrigin();
  const url = origin.route("/a.bin", (exchange) =>
    exchange.index < times ? exchange.reply(status, headers(), "Later.") : exchange.send(small),
  );
  const result = await runOne(url, options);
  return { ...result, origin, waitedMs: origin.requests.at(-1).atMs - origin.requests[0].atMs };
}

describe("a busy server", () => {
  test.each([408, 429, 500, 502, 503, 504, 520, 521, 522, 524])("is asked again after %i", async (status) => {
    await expectFile(await refuse(status, () => ({})), small);
  });

  test.each([
    [429, "rate_limited"],
    [503, "http_server"],
    [522, "http_server"],
  ])("that never stops answering %i fails as %s", async (status, code) => {
    const result = await refuse(status, () => ({}), { times: Infinity });
    expect(expectFailure(result, code)).toContain(String(status));
    expect(result.origin.requests).toHaveLength(6);
  });

  test.each([
    ["Retry-After in seconds", 429, () => ({ "retry-after": "1" })],
    ["Retry-After on a 503", 503, () => ({ "retry-after": "1" })],
    ["Retry-After as a date", 429, () => ({ "retry-after": inSeconds(2) })],
    ["a RateLimit header", 429, () => ({ ratelimit: '"resolvers";r=0;t=1' })],
  ])("is left alone for as long as %s says", async (_, status, headers) => {
    const result = await refuse(status, headers);
    await expectFile(result, small);
    expect(result.waitedMs).toBeGreaterThan(950);
  });

  test("does not use up the retries by naming a wait", async () => {
    await expectFile(await refuse(429, () => ({ "retry-after": "1" }), { times: 10 }), small);
  });

  describe.each([inSeconds(-3600), "-5", "0", "soon", ""])("with Retry-After: %s", (value) => {
    const headers = () => ({ "retry-after": value });

    test("is asked again", async () => {
      await expectFile(await refuse(429, headers), small);
    });

    test("is not hammered", async () => {
      const result = await refuse(429, headers, { times: Infinity });
      expectFailure(result, "rate_limited");
      expect(result.origin.requests.length).toBeLessThan(10);
    });
  });

  test.each(["86400", "99999999999999999999", inSeconds(7200)])("fails at once when it asks for %s", async (value) => {
    const result = await refuse(429, () => ({ "retry-after": value }));
    const text = expectFailure(result, "rate_limited");
    expect(text.replace(/http\S+|127\S+|429/g, "")).toMatch(/\d/);
    expect(text).not.toMatch(/NaN|Invalid|Infinity/);
    expect(result.origin.requests).toHaveLength(1);
  });

  test("cools all of its own files, and none of another host's", async () => {
    const send = (exchange) => exchange.send(small);
    const [busy, other] = await Promise.all([simulateOrigin({ fallback: send }), simulateOrigin({ fallback: send })]);
    busy.route("/0", (exchange) =>
      exchange.index === 0 ? exchange.reply(429, { "retry-after": "3" }) : send(exchange),
    );
    const urls = [busy, other].flatMap((origin) => [0, 1, 2].map((index) => origin.url(`/${index}`)));
    for (const result of await runAll(urls, { connectionsPerHost: 1, maxFiles: 1 })) await expectFile(result, small);
    const [refused, next] = busy.requests;
    expect(next.atMs - refused.atMs).toBeGreaterThan(2950);
    expect(other.requests.at(-1).atMs).toBeLessThan(next.atMs);
  });
});

describe.each([403, 429, 503])("a server that answers extra connections with %i", (status) => {
  async function startStrictOrigin(file, allowed, until) {
    const seen = { flowing: 0, refused: [] };
    const fallback = (exchange) => {
      if (seen.flowing >= allowed) return seen.refused.push(exchange.path) && exchange.reply(status);
      seen.flowing++;
      exchange.response.on("close", () => seen.flowing--);
      return exchange.send(file, { bytesPerSecond: 12 * MiB, hold: { afterBytes: KiB, until } });
    };
    return { origin: await simulateOrigin({ fallback }), seen };
  }

  test.each([1, 2])("beyond %i still delivers, and its limit is remembered", async (allowed) => {
    const file = testFile(LARGE);
    const { origin, seen } = await startStrictOrigin(file, allowed);
    const urls = [0, 1, 2, 3].map((index) => origin.url(`/${index}`));
    for (const result of await runAll(urls, { connectionsPerHost: 6, maxFiles: 1 })) await expectFile(result, file);
    expect(seen.refused).toContain("/0");
    expect(seen.refused.length).toBeLessThan(12);
  });

  test("fails none of the files that were started together, however long they wait", async () => {
    const file = testFile(100 * KiB);
    const { origin } = await startStrictOrigin(file, 2, sleep(20_000));
    const urls = [0, 1, 2, 3, 4, 5].map((index) => origin.url(`/${index}`));
    for (const result of await runAll(urls, { connectionsPerHost: 6 })) await expectFile(result, file);
  });
});

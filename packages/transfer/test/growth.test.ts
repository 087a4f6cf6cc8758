import { join } from "node:path";
import { cleanUp, KiB, MiB, simulatedPlatform, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { now, runAll, simulateDownloader, sleep, urlsOn, waitFor } from "./simulation.js";

afterEach(cleanUp);

/** A service whose `refuse` may answer in place of a file. Connections are slow, so that few bytes take a long time. */
async function service({
  size = 100,
  each = undefined,
  link = undefined,
  refuse = (_) => false,
  headers = () => ({}),
}) {
  const file = testFile(size);
  const seen = { refused: 0, flowing: 0 };
  const origin = await simulateOrigin({
    roundTripMs: 80,
    linkBytesPerSecond: link,
    connection: () => ({ bytesPerSecond: each }),
    fallback(exchange) {
      if (refuse({ ...exchange, ...seen })) return seen.refused++;
      seen.flowing++;
      exchange.response.on("close", () => seen.flowing--);
      return exchange.send(file, { headers: headers() });
    },
  });
  return { origin, file, seen };
}

/** Fetches `count` files as bulk jobs, all of which must arrive. */
async function fetchFrom({ origin, file, seen }, count, { urls = urlsOn(origin, count), job = {}, ...options } = {}) {
  const startMs = now();
  const results = await runAll(
    urls.map((url) => ({ url, pace: "bulk", ...job })),
    options,
  );
  expect(new Set(results.map(({ error, sha256 }) => error?.message ?? sha256))).toEqual(new Set([file.sha256()]));
  const sent = origin.sentBytes / (count * file.size);
  return { seconds: (now() - startMs) / 1000, peak: origin.connections.peak, sent, refused: seen.refused };
}

const SLOW_CONNECTIONS = { size: 16 * MiB, each: 64 * KiB };
const redirectingTo = ({ origin }) =>
  simulateOrigin({ roundTripMs: 80, fallback: ({ redirect, path }) => redirect(origin.url(path)) });

describe("a bulk service gets more connections", () => {
  test("for many small files", async () => {
    const { seconds, peak } = await fetchFrom(await service({}), 1000);
    // 16 would take 5 s.
    expect(seconds).toBeLessThan(2);
    expect(peak).toBeGreaterThan(100);
  });

  test("for a large file on slow connections, up to the limit on all", async () => {
    const { seconds, peak, sent } = await fetchFrom(await service(SLOW_CONNECTIONS), 1, { maxConnections: 60 });
    // 16 would take 16 s.
    expect(seconds).toBeLessThan(9);
    expect(peak).toBe(60);
    expect(sent).toBeLessThan(1.05);
  });

  test("at the host that it redirects to", async () => {
    const store = await service(SLOW_CONNECTIONS);
    const { peak } = await fetchFrom(store, 1, { urls: urlsOn(await redirectingTo(store), 1) });
    expect(peak).toBeGreaterThan(32);
  });

  test("for a large file's pieces, beside the small files that wait", async () => {
    const [small, large] = [testFile(100), testFile(8 * MiB)];
    const origin = await simulateOrigin({
      roundTripMs: 80,
      connection: () => ({ bytesPerSecond: 512 * KiB }),
      fallback: ({ path, send }) => send(path === "/0" ? large : small),
    });
    await runAll(
      urlsOn(origin, 1000).map((url) => ({ url, pace: "bulk" })),
      { maxConnections: 32 },
    );
    const lastSmall = origin.requests.findLastIndex(({ path }) => path !== "/0");
    expect(origin.requests.slice(0, lastSmall - 100).filter(({ range }) => range).length).toBeGreaterThan(8);
  });

  test("as soon for small files with a few large ones among them", async () => {
    const [small, large] = [testFile(100), testFile(4 * MiB)];
    const origin = await simulateOrigin({
      roundTripMs: 80,
      connection: () => ({ bytesPerSecond: 4 * MiB }),
      fallback: ({ path, send }) => send(path.length === 2 && path < "/4" ? large : small),
    });
    const running = runAll(urlsOn(origin, 600).map((url) => ({ url, pace: "bulk" })));
    await waitFor(() => origin.requests.length > 0);
    await sleep(8 * 80);
    expect(origin.connections.peak).toBeGreaterThan(100);
    await running;
  });

  test("whatever an app's usual number of files", async () => {
    expect((await fetchFrom(await service({}), 300, { usualFiles: 4 })).peak).toBeGreaterThan(16);
  });

  test("although one request in 100 fails under any load", async () => {
    const refuse = ({ index, reply }) => index % 100 === 5 && !reply(503);
    expect((await fetchFrom(await service({ refuse }), 1000)).peak).toBeGreaterThan(32);
  });
});

describe("it gets no more", () => {
  test.each([
    // This link has no queue for a handshake to meet, so only a trial shows that it is full. That sends 4% twice.
    ["large files", 3, 4 * MiB, 1.12],
    ["small files", 300, 40 * KiB, 1.1],
  ])("once the link is full of %s", async (_, count, size, factor) => {
    const { seconds, peak, sent } = await fetchFrom(await service({ size, link: 2 * MiB }), count);
    expect(peak).toBeLessThanOrEqual(40);
    expect(seconds).toBeLessThan(factor * ((count * size) / (2 * MiB)));
    expect(sent).toBeLessThan(1.05);
  });

  test("while the processor is full", async () => {
    const platform = { ...simulatedPlatform(), busyMs: now };
    expect((await fetchFrom(await service({}), 300, { platform })).peak).toBe(16);
  });

  test("while a rate is the brake", async () => {
    expect((await fetchFrom(await service({ size: 10 * KiB }), 200, { rate: 500 * KiB })).peak).toBe(16);
  });

  test.each([
    [{ connectionsPerHost: 5 }, 5],
    [{ hostLimits: { "127.0.0.1": { connections: 5 } } }, 5],
    [{ maxFiles: 5 }, 5],
    [{ maxConnections: 40, shards: 2 }, 20],
    [{ job: { pace: undefined } }, 4],
    [{ job: { pace: undefined }, usualConnections: 3 }, 3],
    [{ job: { pace: "gentle" }, usualConnections: 2 }, 2],
    [{ job: { pace: "gentle" }, usualConnections: 32 }, 8],
    [{ job: { pace: undefined }, usualConnections: 32 }, 32],
  ])("than %j allows", async (options, most) => {
    expect((await fetchFrom(await service({}), 30 + 8 * most, options)).peak).toBe(most);
  });

  test("than the user gave the host that it redirects to", async () => {
    const store = await service({});
    const urls = urlsOn(await redirectingTo(store), 200);
    const hostLimits = { [store.origin.host]: { connections: 3 } };
    expect((await fetchFrom(store, 200, { urls, hostLimits })).peak).toBe(3);
  });
});

describe("it gets fewer, and no file fails,", () => {
  /** So many requests a second, and a fifth of a second's worth at once. */
  function beyond(perSecond, answer) {
    let freeAtMs = 0;
    return (exchange) => {
      if (freeAtMs > now() + 200) return answer(exchange) || true;
      freeAtMs = Math.max(freeAtMs, now()) + 1000 / perSecond;
      return false;
    };
  }

  test.each([
    [503, 250],
    [503, 50],
    [429, 100],
  ])("when it answers %i beyond %i requests a second", async (status, perSecond) => {
    const refuse = beyond(perSecond, ({ reply }) => reply(status, {}, "<Error><Code>SlowDown</Code></Error>"));
    const { seconds, refused } = await fetchFrom(await service({ refuse }), 4 * perSecond);
    expect(seconds).toBeLessThan(6);
    expect(refused).toBeLessThan(2 * perSecond);
  });

  test("when it fails under load", async () => {
    const { refused } = await fetchFrom(await service({ refuse: beyond(250, ({ reply }) => reply(500)) }), 1000);
    expect(refused).toBeLessThan(600);
  });

  test("when it refuses a large file's further pieces", async () => {
    const refuse = ({ flowing, reply }) => flowing >= 24 && !reply(503);
    const { seconds } = await fetchFrom(await service({ size: 48 * MiB, each: 256 * KiB, refuse }), 1);
    expect(seconds).toBeLessThan(1.4 * 8);
  });

  test("when it counts connections, however long the files that hold them take", async () => {
    const refuse = ({ flowing, reply }) => flowing >= 3 && !reply(503);
    const { seconds, refused } = await fetchFrom(await service({ size: 150 * KiB, each: 10 * KiB, refuse }), 6);
    expect(seconds).toBeLessThan(1.3 * 30);
    expect(refused).toBeLessThan(60);
  });
});

test("a bulk service that refuses one request in ten by chance is not given up on", async () => {
  const { random } = simulatedPlatform();
  const { seconds } = await fetchFrom(await service({ refuse: ({ reply }) => random() < 0.1 && !reply(503) }), 800);
  // 16 connections take 4.4 s.
  expect(seconds).toBeLessThan(6.5);
});

test("a bulk service that refuses for good fails its files", async () => {
  const { origin } = await service({ refuse: ({ index, reply }) => index > 40 && !reply(503) });
  const results = await runAll(urlsOn(origin, 60).map((url) => ({ url, pace: "bulk" })));
  expect(results.filter(({ error }) => error?.code === "http_server")).toHaveLength(19);
});

test("a quota of requests is used up, waited out and never exceeded", async () => {
  const [allowed, periodMs, startMs] = [200, 20_000, now()];
  const used = [];
  const period = () => Math.floor((now() - startMs) / periodMs);
  const headers = () => {
    const seconds = Math.floor((periodMs - ((now() - startMs) % periodMs)) / 1000);
    return { ratelimit: `"resolvers";r=${allowed - used[period()]};t=${seconds}` };
  };
  function refuse({ reply }) {
    used[period()] = (used[period()] ?? 0) + 1;
    return used[period()] > allowed && !reply(429);
  }
  const [hub, told] = [await service({ refuse, headers }), []];
  await fetchFrom(hub, 500, { onWait: ({ reason, host }) => told.push([reason, host]) });
  expect(used).toEqual([200, 200, 100]);
  expect(told).toEqual(Array(2).fill(["quota", hub.origin.host]));
});

test.each([
  [1, 8 * MiB, 2 * MiB],
  [1, 20 * MiB, 5 * MiB],
  [12, 3 * MiB, MiB],
])("splitting %i of %i bytes has under 5% sent twice", async (count, size, each) => {
  expect((await fetchFrom(await service({ size, each }), count)).sent).toBeLessThan(1.05);
});

test.each([
  [{}, 80],
  [{ connectionsPerHost: 2 }, 160],
])("under %j, the first files after a listing wait for no handshake", async (limits, expectedMs) => {
  const [{ origin }, folder] = [await service({}), tempFolder()];
  const downloader = simulateDownloader(limits);
  await downloader.read(origin.url("/list"), { maxBytes: KiB, pace: "bulk" });
  const startMs = now();
  for (const [index, url] of urlsOn(origin, 4).entries()) downloader.add({ url, to: join(folder, `${index}`) });
  await downloader.close();
  expect([now() - startMs, origin.connections.total]).toEqual([expectedMs, limits.connectionsPerHost ?? 4]);
});

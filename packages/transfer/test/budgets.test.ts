import { join } from "node:path";
import { cleanUp, gate, KiB, MiB, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, now, runAll, simulateDownloader, sleep, urlsOn, waitFor } from "./simulation.js";

afterEach(cleanUp);

const small = testFile(KiB);
const serving = (file, options) => simulateOrigin({ fallback: (exchange) => exchange.send(file), ...options });
const redirectingTo = (target) =>
  simulateOrigin({ fallback: (exchange) => exchange.redirect(target.url(exchange.path)) });

async function secondsFor(jobs, options, file) {
  const startedAt = now();
  const results = await runAll(jobs, options);
  const seconds = (now() - startedAt) / 1000;
  for (const result of results) await expectFile(result, file);
  return seconds;
}

// Each of these moves one second's worth of bytes, of which a tenth may come as the burst.
test.each([
  ["a host's rate is shared by its files", async (file) => [urlsOn(await serving(file), 4), { rate: 400 * KiB }]],
  [
    "the total rate is shared by all hosts",
    async (file) => [[...urlsOn(await serving(file), 2), ...urlsOn(await serving(file), 2)], { totalRate: 400 * KiB }],
  ],
  [
    "bytes behind a redirect are charged to the listed host",
    async (file) => {
      const listed = await redirectingTo(await serving(file));
      return [urlsOn(listed, 4), { hostLimits: { [listed.host]: { rate: 400 * KiB } } }];
    },
  ],
  [
    "bytes behind a redirect are charged to the serving host",
    async (file) => {
      const target = await serving(file);
      return [urlsOn(await redirectingTo(target), 4), { hostLimits: { [target.host]: { rate: 400 * KiB } } }];
    },
  ],
  [
    "a job can have a rate of its own",
    async (file) => [[{ url: (await serving(file)).url("/a"), rate: 100 * KiB }], {}],
  ],
])("%s", async (_, arrange) => {
  const file = testFile(100 * KiB);
  const seconds = await secondsFor(...(await arrange(file)), file);
  expect(seconds).toBeGreaterThan(0.88);
  expect(seconds).toBeLessThan(1.1);
});

test("200 tiny files together keep to the rate limit", async () => {
  const seconds = await secondsFor(urlsOn(await serving(small), 200), { rate: 100 * KiB }, small);
  expect(seconds).toBeCloseTo(1.95, 0.5);
});

test("a rate far below the stall speed causes no timeout and no stall", async () => {
  const file = testFile(3000);
  const origin = await serving(file);
  expect(await secondsFor(urlsOn(origin, 3), { rate: 30, stallBytesPerSecond: KiB }, file)).toBeGreaterThan(299);
  expect(origin.requests).toHaveLength(3);
});

test("shards each take their part of the rate and the connections", async () => {
  const file = testFile(100 * KiB);
  const origin = await serving(file, { roundTripMs: 10 });
  const limits = { shards: 4, rate: 400 * KiB, connectionsPerHost: 8 };
  expect(await secondsFor(urlsOn(origin, 10), limits, file)).toBeCloseTo(10, 0);
  expect(origin.connections.peak).toBe(2);
});

describe("a pause in a timetable", () => {
  const paused = [{ minuteOfDay: 0, bytesPerSecond: 0, isPaused: true }];
  const file = testFile(4 * MiB);

  test.each(["rate", "totalRate"])("of %s stops a file, which goes on afterwards at no cost", async (limit) => {
    const origin = await serving(file, { roundTripMs: 20, linkBytesPerSecond: MiB });
    const [told, folder] = [[], tempFolder()];
    const downloader = simulateDownloader({ retries: 0, maxFiles: 1, onWait: (wait) => told.push(wait) });
    const transfers = ["a", "b"].map((name) => downloader.add({ url: origin.url(`/${name}`), to: join(folder, name) }));
    await sleep(2000);
    downloader.setLimits({ [limit]: paused });
    await sleep(1000);
    const [requests, sentBytes] = [origin.requests.length, origin.sentBytes];
    await sleep(120_000);
    expect([origin.requests.length, origin.sentBytes]).toEqual([requests, sentBytes]);
    expect(told).toMatchObject([{ reason: "timetable", host: origin.host, until: undefined }]);
    expect((await downloader.read(origin.serve("/list", small), { maxBytes: KiB })).status).toBe(200);
    downloader.setLimits({ [limit]: 0 });
    await downloader.close();
    for (const { outcome } of transfers) await expectFile({ ...(await outcome), folder }, file);
    expect(origin.sentBytes).toBeLessThan(2.1 * file.size);
  });

  test("lets a file finish that could not be continued", async () => {
    const origin = await simulateOrigin({ linkBytesPerSecond: MiB });
    const downloader = simulateDownloader();
    const { outcome } = downloader.add({
      url: origin.serve("/a", file, { ignoreRange: true }),
      to: join(tempFolder(), "a"),
    });
    await sleep(1000);
    downloader.setLimits({ rate: paused });
    expect(await outcome).toMatchObject({ status: "downloaded" });
    expect(origin.requests.filter(({ range }) => !range)).toHaveLength(1);
  });
});

test("a read gets a connection from a file that has them all", async () => {
  const origin = await serving(testFile(64 * MiB), { roundTripMs: 20, linkBytesPerSecond: 100 * KiB });
  const downloader = simulateDownloader();
  const large = downloader.add({ url: origin.url("/large"), to: join(tempFolder(), "large") });
  await waitFor(() => origin.connections.open === 4);
  const askedAtMs = now();
  await downloader.read(origin.serve("/list", small), { maxBytes: KiB });
  expect(now() - askedAtMs).toBeLessThan(1000);
  large.cancel();
  await downloader.close();
});

test("a file's authorizing may read from its own host, on a single connection", async () => {
  const origin = await serving(small);
  const downloader = simulateDownloader({ connectionsPerHost: 1, maxConnections: 1 });
  const authorize = (url) => downloader.read(origin.url("/form"), { maxBytes: KiB }).then(() => ({ url, headers: {} }));
  const { outcome } = downloader.add({ url: origin.url("/a"), to: join(tempFolder(), "a"), authorize });
  expect(await outcome).toMatchObject({ status: "downloaded" });
});

test("a new rate applies to a transfer under way", async () => {
  const origin = await serving(testFile(MiB));
  const downloader = simulateDownloader({ rate: KiB });
  const transfer = downloader.add({ url: origin.url("/a"), to: join(tempFolder(), "a") });
  await waitFor(() => transfer.progress().bytes > 0);
  downloader.setLimits({ rate: 0 });
  expect(await transfer.outcome).toMatchObject({ status: "downloaded", size: MiB });
  await downloader.close();
});

test("a host that several others redirect to keeps its own connection limit", async () => {
  const target = await serving(small, { roundTripMs: 30 });
  const listed = await Promise.all([1, 2, 3].map(() => redirectingTo(target)));
  await secondsFor(
    listed.flatMap((origin) => urlsOn(origin, 6)),
    { connectionsPerHost: 2 },
    small,
  );
  expect(target.connections.peak).toBe(2);
});

test("connections are kept from one file to the next, through a 404 too", async () => {
  const origin = await serving(small);
  origin.route("/3", (exchange) => exchange.reply(404, {}, "no such file"));
  const results = await runAll(urlsOn(origin, 10), { connectionsPerHost: 1 });
  expect(results.filter(({ status }) => status === "downloaded")).toHaveLength(9);
  expect(origin.connections.total).toBe(1);
});

test.each([{ maxFiles: 3 }, { maxConnections: 3 }])("%o holds across hosts", async (limit) => {
  const seen = { now: 0, most: 0 };
  const fallback = async (exchange) => {
    seen.most = Math.max(seen.most, ++seen.now);
    await sleep(50);
    seen.now--;
    return exchange.send(small);
  };
  const origins = await Promise.all([1, 2, 3].map(() => simulateOrigin({ fallback })));
  await secondsFor(
    origins.flatMap((origin) => urlsOn(origin, 5)),
    limit,
    small,
  );
  expect(seen.most).toBe(3);
});

test("requests a second are spaced", async () => {
  expect(await secondsFor(urlsOn(await serving(small), 11), { requestsPerSecond: 20 }, small)).toBeCloseTo(0.5, 1);
});

test("a host that is full holds up no other", async () => {
  const release = gate();
  const full = await simulateOrigin({ fallback: (exchange) => release.opened.then(() => exchange.send(small)) });
  const other = await serving(small);
  const done = runAll([...urlsOn(full, 5), ...urlsOn(other, 5)], { connectionsPerHost: 1, maxFiles: 2 });
  await waitFor(() => other.requests.length === 5);
  release.open();
  for (const result of await done) await expectFile(result, small);
});

test("higher priority goes first, then the order of adding, across hosts", async () => {
  const order = [];
  const fallback = (exchange) => order.push(exchange.path) && exchange.send(small);
  const [one, two] = await Promise.all([simulateOrigin({ fallback }), simulateOrigin({ fallback })]);
  const folder = tempFolder();
  const downloader = simulateDownloader({ maxFiles: 1 });
  const add = (origin, name, priority) =>
    downloader.add({ url: origin.url(`/${name}`), to: join(folder, name), priority });
  add(one, "a");
  add(two, "b");
  add(one, "c");
  add(two, "d", 1);
  add(one, "e").setPriority(2);
  await downloader.close();
  expect(order).toEqual(["/e", "/d", "/a", "/b", "/c"]);
});

test("a dead host is tried twice, and its other URLs share the verdict", async () => {
  const dead = await simulateOrigin();
  await dead.stop();
  const results = await runAll(urlsOn(dead, 50), { connectionsPerHost: 1 });
  for (const result of results) expectFailure(result, "network");
  expect(results[0].events.filter(({ type }) => type === "retry")).toHaveLength(1);
});

test("one forbidden URL fails alone", async () => {
  const origin = await serving(small, { roundTripMs: 10 });
  origin.route("/2", (exchange) => exchange.reply(403));
  const results = await runAll(urlsOn(origin, 20));
  expect(results.flatMap(({ error }, index) => (error ? [[index, error.code]] : []))).toEqual([[2, "forbidden"]]);
  // Again at once in case the host counts connections, and a second later in case a ban had just begun.
  expect(origin.requests.filter(({ path }) => path === "/2").length).toBeLessThanOrEqual(3);
});

test.each([
  { connectionsPerHost: 0 },
  { retries: -1 },
  { rate: Number.NaN },
  { timeoutSeconds: 0 },
  { pipeline: 1.5 },
  { connectionPerHost: 2 },
])("%o is refused by name", (options) => expect(() => simulateDownloader(options)).toThrow(Object.keys(options)[0]));

test("a job can have its own connections, retries and timeout", async () => {
  const large = testFile(4 * MiB);
  const origin = await serving(large, { connection: () => ({ bytesPerSecond: MiB }) });
  await secondsFor([{ url: origin.url("/a"), connections: 2 }], {}, large);
  expect(origin.connections.peak).toBe(2);
  const silent = await simulateOrigin({ fallback: () => {} });
  const [result] = await runAll([{ url: silent.url("/a"), retries: 0, timeoutSeconds: 7 }]);
  expect(expectFailure(result, "timeout")).toContain("7 s");
  expect(silent.requests).toHaveLength(1);
});

import { join } from "node:path";
import { cleanUp, gate, KiB, MiB, startOrigin, tempFolder, testFile, unusedPort, waitFor } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { expectFailure, expectFile, runAll } from "./hazards/support.js";

afterEach(cleanUp);

const small = testFile(KiB);
const serving = (file, options) => startOrigin({ fallback: (exchange) => exchange.send(file), ...options });
const urlsOn = (origin, count) => Array.from({ length: count }, (_, index) => origin.url(`/${index}`));
const redirectingTo = (target) => startOrigin({ fallback: (exchange) => exchange.redirect(target.url(exchange.path)) });

async function secondsFor(jobs, options, file) {
  const startedAt = performance.now();
  const results = await runAll(jobs, options);
  const seconds = (performance.now() - startedAt) / 1000;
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
  expect(await secondsFor(...(await arrange(file)), file)).toBeGreaterThan(0.88);
});

test("a new rate applies to a transfer under way", async () => {
  const origin = await serving(testFile(MiB));
  const downloader = createDownloader({ rate: KiB });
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
  // With the clock stopped, no file is overdue and lets another start beside it.
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const seen = { now: 0, most: 0 };
  const fallback = async (exchange) => {
    seen.most = Math.max(seen.most, ++seen.now);
    await waitFor(() => seen.most >= 3);
    seen.now--;
    return exchange.send(small);
  };
  const origins = await Promise.all([1, 2, 3].map(() => startOrigin({ fallback })));
  await secondsFor(
    origins.flatMap((origin) => urlsOn(origin, 5)),
    limit,
    small,
  );
  expect(seen.most).toBe(3);
});

test("requests a second are spaced", async () => {
  expect(await secondsFor(urlsOn(await serving(small), 11), { requestsPerSecond: 20 }, small)).toBeGreaterThan(0.49);
});

test("a host that is full holds up no other", async () => {
  const release = gate();
  const full = await startOrigin({ fallback: (exchange) => release.opened.then(() => exchange.send(small)) });
  const other = await serving(small);
  const done = runAll([...urlsOn(full, 5), ...urlsOn(other, 5)], { connectionsPerHost: 1, maxFiles: 2 });
  await waitFor(() => other.requests.length === 5);
  release.open();
  for (const result of await done) await expectFile(result, small);
});

test("higher priority goes first, then the order of adding, across hosts", async () => {
  const order = [];
  const fallback = (exchange) => order.push(exchange.path) && exchange.send(small);
  const [one, two] = await Promise.all([startOrigin({ fallback }), startOrigin({ fallback })]);
  const folder = tempFolder();
  const downloader = createDownloader({ maxFiles: 1 });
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
  const port = await unusedPort();
  const results = await runAll(
    Array.from({ length: 50 }, (_, index) => `http://127.0.0.1:${port}/${index}`),
    { connectionsPerHost: 1 },
  );
  for (const result of results) expectFailure(result, "network");
  expect(results[0].events.filter(({ type }) => type === "retry")).toHaveLength(1);
});

test("one forbidden URL fails alone", async () => {
  const origin = await serving(small, { roundTripMs: 10 });
  origin.route("/2", (exchange) => exchange.reply(403));
  const results = await runAll(urlsOn(origin, 20));
  expect(results.flatMap(({ error }, index) => (error ? [[index, error.code]] : []))).toEqual([[2, "forbidden"]]);
  expect(origin.requests.filter(({ path }) => path === "/2").length).toBeLessThanOrEqual(2);
});

test.each([{ connectionsPerHost: 0 }, { retries: -1 }, { rate: Number.NaN }, { timeoutSeconds: 0 }, { pipeline: 1.5 }])(
  "%o is refused by name",
  (options) => expect(() => createDownloader(options)).toThrow(Object.keys(options)[0]),
);

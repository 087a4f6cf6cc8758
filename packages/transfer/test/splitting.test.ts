import { join } from "node:path";
import { cleanUp, gate, KiB, MiB, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, now, runAll, runOne, simulateDownloader, waitFor } from "./simulation.js";

afterEach(cleanUp);

const capped = (bytesPerSecond) => ({ connection: () => ({ bytesPerSecond }) });
const pieces = (origin) => origin.requests.filter((request) => request.range);
const checksumOf = (file) => ({ algorithm: "sha256", hex: file.sha256() });

describe("a large file", () => {
  test("starts with a plain GET, and is shared among the host's connections and no more", async () => {
    const origin = await simulateOrigin(capped(2 * MiB));
    const file = testFile(8 * MiB);
    await expectFile(await runOne(origin.serve("/a.bin", file), { connectionsPerHost: 5 }), file);
    expect(origin.requests[0]).toMatchObject({ method: "GET", range: undefined });
    expect(origin.connections.peak).toBe(5);
    expect(pieces(origin).every((request) => request.headers["if-range"] === file.etag)).toBe(true);
  });

  test("is not split without a validator, unless it has a checksum", async () => {
    const origin = await simulateOrigin(capped(2 * MiB));
    const file = testFile(4 * MiB);
    const url = origin.serve("/a.bin", file, { headers: { etag: undefined, "last-modified": undefined } });
    await expectFile(await runOne(url), file);
    expect(origin.requests).toHaveLength(1);
    await expectFile(await runOne({ url, checksum: checksumOf(file) }), file);
    expect(pieces(origin).length).toBeGreaterThan(0);
  });

  test("is not split while our own rate limit is the brake, and is when it is not", async () => {
    const file = testFile(3 * MiB);
    const fast = await simulateOrigin();
    const downloader = simulateDownloader({ rate: 100 * KiB });
    const braked = downloader.add({ url: fast.serve("/a.bin", file), to: join(tempFolder(), "a.bin") });
    await waitFor(() => braked.progress().bytes > 140 * KiB);
    expect(fast.requests).toHaveLength(1);
    downloader.setLimits({ rate: 0 });
    await downloader.close();
    expect(await braked.outcome).toMatchObject({ sha256: file.sha256() });
    const slow = await simulateOrigin(capped(MiB));
    await expectFile(await runOne(slow.serve("/a.bin", file), { rate: 100 * MiB }), file);
    expect(pieces(slow).length).toBeGreaterThan(0);
  });

  test("does not wait for a connection that crawls", async () => {
    const origin = await simulateOrigin({ connection: (index) => ({ bytesPerSecond: index < 2 ? 2 * KiB : 4 * MiB }) });
    const file = testFile(8 * MiB);
    const startMs = now();
    await expectFile(await runOne(origin.serve("/a.bin", file)), file);
    expect(now() - startMs).toBeLessThan(2000);
  });

  test("does not wait for a first connection that has gone silent, although its replacements failed", async () => {
    const [origin, file, startMs] = [await simulateOrigin({ roundTripMs: 20 }), testFile(3 * MiB), now()];
    const url = origin.route("/a.bin", ({ index, send, reply }) =>
      index > 0 && index < 4 ? reply(500) : send(file, { stallAfterBytes: index === 0 ? 100 * KiB : undefined }),
    );
    await expectFile(await runOne(url), file);
    expect(now() - startMs).toBeLessThan(5000);
  });

  test("is fetched again on one stream, once, when its pieces fail the checksum", async () => {
    const origin = await simulateOrigin(capped(2 * MiB));
    const url = origin.serve("/a.bin", testFile(4 * MiB));
    const result = await runOne({ url, checksum: checksumOf(testFile("something else")) });
    expect(expectFailure(result, "integrity")).toMatch(/checksum does not match/);
    expect(result.keptBytes).toBe(0);
    expect(origin.requests.filter((request) => !request.range)).toHaveLength(2);
    expect(origin.requests.at(-1).range).toBeUndefined();
  });

  test("gives a connection back to a file that comes to wait behind it", async () => {
    const origin = await simulateOrigin(capped(64 * KiB));
    const folder = tempFolder();
    const downloader = simulateDownloader({ connectionsPerHost: 2 });
    const large = downloader.add({ url: origin.serve("/large", testFile(64 * MiB)), to: join(folder, "large") });
    await waitFor(() => large.progress().ranges.length === 2);
    const small = downloader.add({ url: origin.serve("/small", testFile(KiB)), to: join(folder, "small") });
    expect(await small.outcome).toMatchObject({ status: "downloaded" });
    large.cancel();
    await downloader.close();
    expect(origin.connections.peak).toBe(2);
  });
});

describe("a fast first connection that catches up with a slow piece", () => {
  const file = testFile(16 * MiB);

  async function fetchWith(rangesFrom) {
    const connection = (index) => ({ bytesPerSecond: index === 0 ? 8 * MiB : 2 * MiB });
    const origin = await simulateOrigin({ roundTripMs: 100, connection });
    const url = origin.route("/a.bin", ({ range, send }) => send(range ? rangesFrom(range) : file));
    const result = await runOne(url, { connectionsPerHost: 2 });
    await expectFile(result, file);
    return { origin, result };
  }

  test("reads on past it, and counts each byte once", async () => {
    const { origin, result } = await fetchWith(() => file);
    const [lead, piece] = origin.requests;
    expect(piece.sentBytes).toBeGreaterThan(MiB);
    expect(lead.sentBytes).toBeGreaterThan(piece.range.start + piece.sentBytes + 2 * MiB);
    expect(result.fetchedBytes).toBe(file.size);
  });

  test("does not join its bytes to those of another version that only began alike", async () => {
    const { origin } = await fetchWith(({ start }) => {
      const alike = file.bytes(0, start + 16 * KiB);
      return testFile(Buffer.concat([alike, Buffer.alloc(file.size - alike.length)]), { etag: file.etag });
    });
    expect(origin.requests.filter(({ range }) => !range)).toHaveLength(2);
  });
});

test("a list's last file gets the connection that the others have left", async () => {
  const origin = await simulateOrigin({ roundTripMs: 200, ...capped(2 * MiB) });
  const [small, large] = [testFile(4 * MiB), testFile(10 * MiB)];
  const results = await runAll([origin.serve("/small", small), origin.serve("/large", large)], { usualConnections: 2 });
  await expectFile(results[1], large);
  expect(pieces(origin).length).toBeGreaterThan(0);
});

test("a file under 2 MiB is not split", async () => {
  const origin = await simulateOrigin(capped(8 * MiB));
  const file = testFile(2 * MiB - 1);
  await expectFile(await runOne(origin.serve("/a.bin", file)), file);
  expect(origin.requests).toHaveLength(1);
});

test("waiting files get connections before any file is split", async () => {
  const origin = await simulateOrigin(capped(8 * MiB));
  const file = testFile(3 * MiB);
  const urls = [0, 1, 2, 3].map((index) => origin.serve(`/${index}`, file));
  for (const result of await runAll(urls, { connectionsPerHost: 2 })) await expectFile(result, file);
  expect(origin.requests.slice(0, 4).map((request) => request.range)).toEqual(Array(4).fill(undefined));
});

describe.each([
  ["before its headers", () => {}],
  ["in its body", (exchange, file) => exchange.send(file, { stallAfterBytes: 20 * KiB })],
])("a small file that goes silent %s", (_, goSilent) => {
  const file = testFile(64 * KiB);

  async function among20Others(handler) {
    const origin = await simulateOrigin({ fallback: (exchange) => exchange.send(file) });
    origin.route("/5", handler);
    const urls = Array.from({ length: 21 }, (_, index) => origin.url(`/${index}`));
    const startMs = now();
    for (const result of await runAll(urls, { connectionsPerHost: 2 })) await expectFile(result, file);
    expect(now() - startMs).toBeLessThan(5000);
    expect(origin.connections.peak).toBe(2);
  }

  test("is taken over by another connection", async () => {
    await among20Others((exchange) => (exchange.index === 0 ? goSilent(exchange, file) : exchange.send(file)));
  });
});

test.each([0, 20 * KiB])("a link that works once survives a long silence after %i bytes", async (afterBytes) => {
  const file = testFile(64 * KiB);
  const origin = await simulateOrigin();
  const refused = gate();
  const once = origin.route("/once", async (exchange) => {
    if (exchange.index > 0) return exchange.response.on("close", refused.open) && exchange.reply(403);
    if (afterBytes === 0) await refused.opened;
    return exchange.send(file, { hold: { afterBytes, until: refused.opened } });
  });
  for (const result of await runAll([origin.serve("/other", file), once])) await expectFile(result, file);
});

describe("mirrors", () => {
  const file = testFile(6 * MiB);
  const withOwnEtag = { headers: { etag: '"mirror"' } };

  test("share a file under a checksum, whatever their validators", async () => {
    const [first, second] = await Promise.all([simulateOrigin(capped(2 * MiB)), simulateOrigin(capped(2 * MiB))]);
    const job = { url: first.serve("/a", file), mirrors: [second.serve("/a", file, withOwnEtag)] };
    await expectFile(await runOne({ ...job, checksum: checksumOf(file) }, { connectionsPerHost: 2 }), file);
    expect(second.sentBytes).toBeGreaterThan(MiB / 2);
    expect([first.connections.peak, second.connections.peak]).toEqual([2, 2]);
  });

  test("are only fallbacks from byte 0 without one", async () => {
    const [first, second] = await Promise.all([simulateOrigin(), simulateOrigin()]);
    const url = first.route("/a", (exchange) =>
      exchange.index === 0
        ? exchange.send(testFile(6 * MiB, { seed: 99 }), { dropAfterBytes: 2 * MiB })
        : exchange.reply(404),
    );
    await expectFile(await runOne({ url, mirrors: [second.serve("/a", file)] }, { connectionsPerHost: 1 }), file);
    expect(second.requests.map((request) => request.range)).toEqual([undefined]);
  });

  test.each([
    ["other bytes", testFile(6 * MiB, { seed: 99 })],
    ["another size", testFile(5 * MiB, { seed: 99 })],
  ])("never spoil the file when one has %s, first or not", async (_, stale) => {
    const [good, bad] = await Promise.all([simulateOrigin(capped(16 * MiB)), simulateOrigin(capped(16 * MiB))]);
    const urls = [good.serve("/a", file), bad.serve("/a", stale)];
    for (const [url, mirror] of [urls, urls.toReversed()]) {
      await expectFile(await runOne({ url, mirrors: [mirror], checksum: checksumOf(file) }), file);
    }
  });

  test("take over from one that goes silent", async () => {
    const [first, second] = await Promise.all([simulateOrigin(), simulateOrigin()]);
    const url = first.serve("/a", file, { hold: { afterBytes: 64 * KiB, until: gate().opened } });
    await expectFile(await runOne({ url, mirrors: [second.serve("/a", file)], checksum: checksumOf(file) }), file);
  });
});

test("any mix of drops, resets, short ranges and speeds gives the right file within the budget", async () => {
  const shape = fc.record(
    {
      bytesPerSecond: fc.integer({ min: 4 * MiB, max: 64 * MiB }),
      dropAfterBytes: fc.integer({ min: 200 * KiB, max: 3 * MiB }),
      resetAfterBytes: fc.integer({ min: 400 * KiB, max: 3 * MiB }),
    },
    { requiredKeys: [] },
  );
  const scenario = fc.record({
    size: fc.integer({ min: 0, max: 7 * MiB }),
    connections: fc.integer({ min: 1, max: 8 }),
    shapes: fc.array(shape, { minLength: 1, maxLength: 5 }),
    maxRangeBytes: fc.option(fc.integer({ min: 100 * KiB, max: 2 * MiB }), { nil: undefined }),
    chunked: fc.boolean(),
  });
  const arrivesWhole = fc.asyncProperty(scenario, async ({ size, connections, shapes, ...quirks }) => {
    const origin = await simulateOrigin({ connection: (index) => shapes[index % shapes.length] });
    const file = testFile(size);
    await expectFile(await runOne(origin.serve("/a", file, quirks), { connectionsPerHost: connections }), file);
    expect(origin.connections.peak).toBeLessThanOrEqual(connections);
    await cleanUp();
  });
  await fc.assert(arrivesWhole, {
    seed: Number(process.env.SEED ?? 7),
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: true,
  });
});

test("no piece starts more than 256 MiB past the bytes that have come", async () => {
  const origin = await simulateOrigin({ connection: () => ({ bytesPerSecond: 4 * MiB }) });
  const [file, folder] = [testFile(700 * MiB), tempFolder()];
  const gaps = [];
  const onEvent = ({ type, start, transfer }) =>
    type === "split" && gaps.push(start - (transfer.progress().ranges.at(-1)?.[1] ?? 0));
  const downloader = simulateDownloader({ connectionsPerHost: 8, onEvent });
  // After a slow file, pieces are no longer kept short for the hash's sake.
  await downloader.add({ url: origin.serve("/first", testFile(1100 * KiB)), to: join(folder, "first") }).outcome;
  const transfer = downloader.add({ url: origin.serve("/a", file), to: join(folder, "a"), resume: false });
  await waitFor(() => gaps.length >= 7);
  transfer.cancel();
  await downloader.close();
  expect(Math.max(...gaps)).toBeLessThan(256 * MiB);
});

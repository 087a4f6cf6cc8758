import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cleanUp,
  KiB,
  MiB,
  simulatedPlatform,
  simulateOrigin,
  startOrigin,
  tempFolder,
  testFile,
} from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const RANGES = [
  [100, 3 * MiB],
  [4 * MiB, 4 * MiB + 10],
  [5 * MiB, 5 * MiB + 3 * KiB],
  [6 * MiB, 8 * MiB],
];

test.each([{}, { maxRangeBytes: 700 * KiB }])("ranges of a file are fetched as one file (%o)", async (quirks) => {
  const origin = await startOrigin();
  const file = testFile(9 * MiB);
  const url = origin.serve("/a.zip", file, quirks);
  const downloader = createDownloader();
  const { body, size, version } = await downloader.readRange(url, { start: 8 * MiB, end: 10 * MiB });
  expect([size, body.equals(file.bytes(8 * MiB))]).toEqual([9 * MiB, true]);
  const to = join(tempFolder(), "joined");
  const outcome = await downloader.add({ url, to, slices: { ranges: RANGES, version } }).outcome;
  await downloader.close();
  expect(outcome.status).toBe("downloaded");
  expect(readFileSync(to).equals(Buffer.concat(RANGES.map((range) => file.bytes(...range))))).toBe(true);
  expect(origin.requests.every(({ range }) => range)).toBe(true);
});

test("no range is taken from another version, or from a server that cannot tell them apart", async () => {
  const origin = await startOrigin();
  const downloader = createDownloader();
  const url = origin.serve("/a.zip", testFile(9 * MiB));
  const { version } = await downloader.readRange(url, { start: 0, end: 1 });
  origin.serve("/a.zip", testFile(9 * MiB), { ignoreIfRange: true });
  const failure = { code: "integrity" };
  await expect(downloader.readRange(url, { start: 5, end: 9, version })).rejects.toMatchObject(failure);
  const job = { url, to: join(tempFolder(), "joined"), slices: { ranges: RANGES, version } };
  expect(await downloader.add(job).outcome).toMatchObject({ error: failure });
  for (const other of [
    origin.serve("/bare", testFile(KiB, { etag: undefined, lastModified: undefined })),
    origin.serve("/whole", testFile(KiB), { ignoreRange: true }),
  ]) {
    await expect(downloader.readRange(other, { start: 5, end: 9 })).rejects.toMatchObject(failure);
  }
  await downloader.close();
});

test("any ranges come whole through dropped connections", async () => {
  const origin = await simulateOrigin();
  const file = testFile(6 * MiB);
  const url = origin.route("/a.zip", (exchange) =>
    exchange.send(file, exchange.index % 3 === 2 ? { dropAfterBytes: 50 * KiB } : {}),
  );
  const downloader = createDownloader({}, simulatedPlatform());
  const { version } = await downloader.readRange(url, { start: 0, end: 1 });
  const cuts = fc.uniqueArray(fc.nat(file.size), { minLength: 2, maxLength: 30 });
  const property = fc.asyncProperty(cuts, async (offsets) => {
    const sorted = offsets.sort((a, b) => a - b);
    const ranges = sorted.flatMap((end, index) => (index % 2 ? [[sorted[index - 1], end]] : []));
    const outcome = await downloader.add({ url, to: join(tempFolder(), "a"), slices: { ranges, version } }).outcome;
    expect(outcome.sha256).toBe(testFile(Buffer.concat(ranges.map((range) => file.bytes(...range)))).sha256());
  });
  await fc.assert(property, { seed: 24, numRuns: 15 });
  await downloader.close();
});

test.each([503, 404, 403])("a server that answers %i from then on fails the job", async (status) => {
  const origin = await simulateOrigin();
  const downloader = createDownloader({}, simulatedPlatform());
  const url = origin.serve("/a.zip", testFile(9 * MiB));
  const { version } = await downloader.readRange(url, { start: 0, end: 1 });
  origin.route("/a.zip", (exchange) => exchange.reply(status));
  const job = { url, to: join(tempFolder(), "a"), slices: { ranges: RANGES, version } };
  expect(await downloader.add(job).outcome).toMatchObject({ error: { httpStatus: status } });
  expect(origin.requests.length).toBeLessThan(60);
  await downloader.close();
});

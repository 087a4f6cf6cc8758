import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, KiB, MiB, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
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

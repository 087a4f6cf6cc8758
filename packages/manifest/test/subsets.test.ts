import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { checkFailedListPath, isInShard, parseShard, readManifest, writeFailedList } from "@dl/manifest";
import { cleanUp, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { A, read, withoutLines } from "./helpers.js";

afterEach(cleanUp);

const LIST = `https://example.com/1/a.bin\nhttps://me:pw@example.com/2/a.bin?sig=1\thttps://example.org/a.bin\n  checksum=sha-256=${A}\n  size=0\n  header=Authorization: Bearer t\nhttps://example.com/content\n  dir=d`;
const asNamed = (entries) => withoutLines(entries).map((entry) => ({ ...entry, isNamed: true, takenPath: undefined }));

test("a list of failures reads back to the same entries, names included", async () => {
  const failed = (await read(LIST)).entries.slice(1);
  const file = join(tempFolder(), "failed.txt");
  await writeFailedList(file, failed);
  expect(withoutLines((await readManifest(file)).entries)).toEqual(asNamed(failed));
  expect(failed[0].path).toBe("a-2.bin");
});

test("a stored list of failures still opens", async () => {
  const file = fileURLToPath(new URL("fixtures/failed.txt", import.meta.url));
  expect(withoutLines((await readManifest(file)).entries)).toEqual(asNamed((await read(LIST)).entries.slice(1)));
  await expect(checkFailedListPath(file)).resolves.toBeUndefined();
});

test("an entry that its server has yet to name keeps only its folder", async () => {
  const file = join(tempFolder(), "failed.txt");
  await writeFailedList(file, (await read(LIST)).entries.slice(2), { serverNames: true });
  expect((await readManifest(file)).entries).toMatchObject([{ path: "d/content", isNamed: false }]);
});

test("unusable addresses, faulty entries and sources are listed, and read back as what they were", async () => {
  const table = `url,out,md5\nhtp://example.com/a,"a\nb",\nhttps://example.com/b,,abc\nMy files,,\ns3://b/k,k.bin,`;
  const { problems, sources } = await read(table);
  const file = join(tempFolder(), "failed.txt");
  await writeFailedList(file, [], { problems, sources });
  expect(await readManifest(file)).toMatchObject({
    entries: [],
    sources: [{ address: "s3://b/k", out: "k.bin" }],
    problems: [
      { isDownload: true, request: { url: "htp://example.com/a", out: "a b" } },
      { isDownload: true, message: expect.stringContaining("not a valid md5 digest") },
    ],
  });
});

test("only an empty file or an earlier list of failures may be replaced", async () => {
  const folder = tempFolder();
  await writeFailedList(join(folder, "ours"), []);
  const edited = writeInto(
    folder,
    "edited",
    `\ufeff${readFileSync(join(folder, "ours"), "utf8").replace("\n", "\r\n")}`,
  );
  for (const file of [join(folder, "ours"), edited, join(folder, "new"), writeInto(folder, "empty", "")]) {
    await checkFailedListPath(file);
  }
  await expect(checkFailedListPath(writeInto(folder, "mine", "notes"))).rejects.toThrow("not a list of failures");
});

test.skipIf(process.platform === "win32")("only its owner can read it, whatever was there before", async () => {
  const file = writeInto(tempFolder(), "failed.txt", "old");
  await writeFailedList(file, []);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("every entry is in exactly one shard, and shards are of about one size", async () => {
  const { entries } = await read(Array.from({ length: 3000 }, (_, index) => `https://example.com/${index}`).join("\n"));
  const shares = ["1/3", "2/3", "3/3"].map((text) => entries.filter((entry) => isInShard(entry, parseShard(text))));
  expect(shares.flat().sort((a, b) => a.line - b.line)).toEqual(entries);
  for (const { length } of shares) expect(length).toBeGreaterThan(900);
});

test("an entry's key survives the list of failures, and decides its shard in place of the URL", async () => {
  const file = join(tempFolder(), "failed.txt");
  await writeFailedList(file, [
    { url: "https://example.com/b", key: "https://example.com/a", path: "b", isNamed: true },
  ]);
  expect(isInShard((await readManifest(file)).entries[0], { index: 7, count: 7 })).toBe(true);
});

test("a URL's shard never changes, so that machines on different releases agree", () => {
  const shardOf = (url) => [1, 2, 3, 4, 5, 6, 7].find((index) => isInShard({ url }, { index, count: 7 }));
  expect(["https://example.com/a", "https://example.com/b"].map(shardOf)).toEqual([7, 3]);
});

test.each(["0/4", "5/4", "1/0", "2", "a/b", ""])("%j is not a shard", (text) => {
  expect(() => parseShard(text)).toThrow("is not a shard");
});

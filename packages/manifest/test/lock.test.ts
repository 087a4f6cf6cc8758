import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openList, readManifest, shareBySize, writeLock } from "@dl/manifest";
import { cleanUp, hasPrograms, runProcess, tempFolder, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { A, B, read } from "./helpers.js";

afterEach(cleanUp);

const fixture = (version) => fileURLToPath(new URL(`fixtures/version-${version}.lock`, import.meta.url));
const TEXT = readFileSync(fixture(2), "utf8");
const entry = (path, hex = A, size = 1) => ({
  path,
  size,
  url: "https://example.com/1",
  checksum: { algorithm: "sha256", hex },
});

test.each([1, 2])("version %i is read whole", async (version) => {
  expect((await openList(fixture(version))).isLock).toBe(true);
  const { entries } = await readManifest(fixture(version));
  expect(entries[1].unpack.pinnedLinks).toEqual(version === 1 ? undefined : [{ path: "latest", link: "x/2.jpg" }]);
  expect(entries.slice(0, 4)).toMatchObject([
    {
      path: "a:b/é 1.bin",
      size: 5,
      checksum: { hex: A },
      address: "hf://o/m@0123/1.bin",
      pace: "bulk",
      staysPacked: true,
    },
    {
      checksum: undefined,
      unpack: { members: ["val/**"], strip: 1, pinned: [{ path: "1.jpg", size: 7, sha256: A }, { path: "x/2.jpg" }] },
    },
    { path: "set/a.txt", listedAs: "a.txt" },
    {
      unpack: {
        keepArchive: true,
        parts: [{ size: 20 }, { url: "https://example.com/t.tar.01" }],
        pinned: [{ path: "t.txt" }],
      },
    },
  ]);
});

test("the latest version is written again as it was, and a copy that says the same is left alone", async () => {
  const { entries } = await readManifest(fixture(2));
  expect([entries[0].hub, entries[4].executable]).toEqual([{ revision: "main", blob: "d".repeat(40), files: 1 }, true]);
  const file = join(tempFolder(), "again.lock");
  await writeLock(file, entries.toReversed());
  expect(readFileSync(file, "utf8")).toBe(TEXT);
  const edited = `\ufeff${TEXT.replaceAll("\n", "\r\n")}\r\n# Ours.\r\n`;
  expect((await read(edited)).entries).toEqual(entries);
  writeFileSync(file, edited);
  expect([(await writeLock(file, entries)).isSame, readFileSync(file, "utf8")]).toEqual([true, edited]);
});

test("a lock that is cut anywhere after its heading is refused", async () => {
  const ends = [...TEXT.trimEnd().matchAll(/\n/g)].flatMap(({ index }) => [index, index + 1, index + 9]);
  for (const end of ends) await expect(read(TEXT.slice(0, end))).rejects.toThrow(/cut short|not whole JSON/);
});

test.skipIf(!hasPrograms("git"))("git merges two changes to a lock", async () => {
  const cwd = tempFolder();
  const paths = { base: "bdf", ours: "abdf", theirs: "bdg" };
  for (const [name, letters] of Object.entries(paths))
    await writeLock(
      join(cwd, name),
      Array.from(letters, (path) => entry(path)),
    );
  expect((await runProcess(["git", "merge-file", "ours", "base", "theirs"], { cwd })).code).toBe(0);
  expect((await readManifest(join(cwd, "ours"))).entries.map(({ path }) => path)).toEqual([..."abdg"]);
});

test.each([
  ['lock":2', 'lock":3', "2 is the latest"],
  ['lock":2', 'lock":1', '"link"'],
  [/$/, '{"path":"z"}', "Line 14 of the lock is below"],
  ['"link":', '"size":1,"link":', '"link"'],
  ['"revision":"main"', '"revision":"../main"', '"hub"'],
  ['{"path":"set', '<<<<<<< HEAD\n{"path":"set', "Line 7"],
  [/^/, "<<<<<<< HEAD\n", "Line 1"],
  ["set/a.txt", "../a.txt", '"path"'],
  ["set/a.txt", "/etc/a.txt", '"path"'],
  ["set/a.txt", "set\\\\..\\\\..\\\\a", '"path"'],
  ["set/a.txt", ".dropdeck/a", "is taken"],
  ["set/a.txt", "d/1.jpg", "is taken"],
  ["d/1.jpg", "e/1.jpg", "no member"],
  ['"size":5,"sha256"', '"size":5,"sha1"', '"sha1"'],
  [`"size":5,"sha256":"${A}"`, '"size":5', "lacks a size or a sha256"],
  ["https://example.com/images.zip", "images.zip", "lacks a URL"],
  ['"memberOf":"t.tar"', '"memberOf":"u.tar"', "no archive above"],
])("a lock with %s turned into %s is refused whole", async (from, to, message) => {
  await expect(read(TEXT.replace(from, to))).rejects.toThrow(message);
});

test("writing over a lock gives the changes, and over any other file is refused", async () => {
  const folder = tempFolder();
  const file = join(folder, "data.lock");
  expect(await writeLock(file, [entry("gone"), entry("same"), entry("other")])).toBeUndefined();
  const changes = await writeLock(file, [entry("same"), entry("other", B), entry("new")]);
  expect(changes).toEqual({ added: ["new"], changed: ["other"], removed: ["gone"], isSame: false });
  await expect(writeLock(writeInto(folder, "yarn.lock", "# yarn"), [])).rejects.toThrow("not a lock");
});

test("shards take each file once, and differ by no more than the largest", () => {
  const property = fc.property(
    fc.array(fc.nat(1e9), { maxLength: 40 }),
    fc.integer({ min: 1, max: 6 }),
    (sizes, count) => {
      const entries = sizes.map((size, index) => entry(`f${index}`, A, size));
      const shares = Array.from({ length: count }, (_, at) =>
        shareBySize(at % 2 ? entries : entries.toReversed(), { index: at + 1, count }),
      );
      expect(
        shares
          .flat()
          .map(({ path }) => path)
          .sort(),
      ).toEqual(entries.map(({ path }) => path).sort());
      const loads = shares.map((share) => share.reduce((sum, { size }) => sum + size + 65_536, 0));
      expect(Math.max(...loads) - Math.min(...loads)).toBeLessThanOrEqual(Math.max(0, ...sizes) + 65_536);
    },
  );
  fc.assert(property, { seed: 25 });
});

test("a digest may be typed in capitals, and an unfinished merge is named", async () => {
  const entriesOf = async (text) => (await readManifest(writeInto(tempFolder(), "a.lock", text))).entries;
  expect(await entriesOf(TEXT.replace(A, A.toUpperCase()))).toEqual(await entriesOf(TEXT));
  await expect(entriesOf(TEXT.replace("\n", "\n<<<<<<< HEAD\n"))).rejects.toThrow(
    "Line 2 of the lock marks a conflict",
  );
});

test("a lock that has lost its heading is refused, and not read as a table", async () => {
  const file = writeInto(tempFolder(), "a.lock", TEXT.replace(/.*\n/, ""));
  await expect(readManifest(file)).rejects.toThrow("is not its heading");
});

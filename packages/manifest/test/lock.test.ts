import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openList, readManifest, shareBySize, writeLock } from "@dl/manifest";
import { cleanUp, tempFolder, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { A, B, read } from "./helpers.js";

afterEach(cleanUp);

const FIXTURE = fileURLToPath(new URL("fixtures/version-1.lock", import.meta.url));
const TEXT = readFileSync(FIXTURE, "utf8");
const entry = (path, hex = A, size = 1) => ({
  path,
  size,
  url: "https://example.com/1",
  checksum: { algorithm: "sha256", hex },
});

test("version 1 is read whole, and written again as it was", async () => {
  expect((await openList(FIXTURE)).isLock).toBe(true);
  const { entries } = await readManifest(FIXTURE);
  expect(entries).toMatchObject([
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
  const file = join(tempFolder(), "again.lock");
  await writeLock(file, entries.toReversed());
  expect(readFileSync(file, "utf8")).toBe(TEXT);
  expect((await read(`\ufeff${TEXT.replaceAll("\n", "\r\n")}\r\n`)).entries).toEqual(entries);
});

test.each([
  ['lock":1', 'lock":2', "not of version 1"],
  [/.{9}\n$/, "", "Line 10 of the lock is not whole JSON"],
  ['{"path":"set', '<<<<<<< HEAD\n{"path":"set', "Line 6"],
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
  expect(changes).toEqual({ added: ["new"], changed: ["other"], removed: ["gone"] });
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

import { deflateRawSync, gzipSync } from "node:zlib";
import { KiB, rounds, tarOf, testFile, zipOf } from "@dl/test-origin";
import { Zip } from "@dl/unpack";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sourceOf, unpacked } from "./unpacked.js";

describe.each([
  ["tar", tarOf],
  ["zip", zipOf],
])("a %s", (format, pack) => {
  test("is chosen from by the names that it stores, before folders are stripped", async () => {
    const archive = pack({ "./top": "0", "val/a": "1", "val/x/b": "2", "train/c": "3" });
    const options = { takes: (name) => !name.startsWith("train/"), strip: 1, into: "in/" };
    expect((await unpacked(format, archive, options)).contents).toEqual({ "in/a": "1", "in/x/b": "2" });
  });

  test("has no path that leads out, and no note that drives a terminal", async () => {
    const { contents, notes } = await unpacked(format, pack({ "../up": "1", "/root/a": "2", "a/../../\x1b[b": "3" }));
    expect(contents).toEqual({ "_/up": "1", "root/a": "2", "a/_/_/_[b": "3" });
    expect(notes).toHaveLength(2);
    expect(notes.join()).not.toContain("\x1b");
  });

  test("keeps the links that stay inside, in a form that no other link can lead out", async () => {
    const targets = { "d/in": "../a", "d/top": "..", "d/via": "top/../a", "d/out": "../../a", abs: "/a", dots: "..a" };
    const archive = pack(Object.entries(targets).map(([name, link]) => [name, { link }]));
    const { contents, notes } = await unpacked(format, archive);
    expect(contents).toEqual({ "d/in": "-> ../a", "d/top": "-> ..", "d/via": "-> a", dots: "-> ..a" });
    expect(notes).toEqual([expect.stringMatching(/^d\/out is left out/), expect.stringMatching(/^abs is left out/)]);
  });

  test("may be empty, and may not be something else", async () => {
    expect((await unpacked(format, pack({}))).contents).toEqual({});
    await expect(unpacked(format, Buffer.alloc(0))).rejects.toMatchObject({ code: "integrity" });
    await expect(unpacked(format, Buffer.from("<html>".repeat(200)))).rejects.toMatchObject({ code: "validation" });
  });
});

test("a hard link has its file's bytes, even if that file is not chosen, and a device is left out", async () => {
  const archive = tarOf({ "x/a": "1", "y/b": { hardLink: "./x/a" }, "y/c": { hardLink: "x/a" }, "y/d": { type: "3" } });
  expect((await unpacked("tar", archive)).contents).toEqual({ "x/a": "1", "y/b": "1", "y/c": "1" });
  const { contents, notes } = await unpacked("tar", archive, { takes: (name) => name.startsWith("y/") });
  expect(contents).toEqual({ "y/b": "1", "y/c": "1" });
  expect(notes).toEqual(["y/d is left out: it is a device or a pipe."]);
});

test("tars that were joined give all their members, and one cut between members fails", async () => {
  const [first, second] = [tarOf({ a: "1" }), tarOf({ b: "2" })];
  expect((await unpacked("tar", Buffer.concat([first, second]))).contents).toEqual({ a: "1", b: "2" });
  await expect(unpacked("tar", first.subarray(0, 1024))).rejects.toThrow(/ends too soon/);
});

test("an archive that claims to expand beyond the limit is refused before any of it is unpacked", async () => {
  const tar = gzipSync(tarOf({ huge: { type: "0", size: 9 * 1024 ** 3 } }));
  await expect(unpacked("tar", tar)).rejects.toThrow(/expands to over 8 GiB/);
  const zip = zipOf({ a: "", b: "", c: "" });
  for (let at = zip.indexOf("PK\x01\x02"); at >= 0; at = zip.indexOf("PK\x01\x02", at + 1)) {
    zip.writeUInt32LE(4e9, at + 24);
  }
  const opened = await Zip.open(sourceOf(zip), zip.length);
  expect(() => opened.survey()).toThrow(/expands to over 8 GiB/);
});

test("a method that cannot be read is named", async () => {
  await expect(unpacked("zip", zipOf({ a: "1" }, { method: 14 }))).rejects.toThrow(/a is compressed with LZMA/);
});

test("a zip's chosen members need only the ranges that its survey gives", async () => {
  const files = Array.from({ length: 40 }, (_, n) => [`f${n}`, `${n}`.padEnd(10 * KiB)]);
  const bytes = zipOf(files, { method: 0 });
  const zip = await Zip.open(sourceOf(bytes), bytes.length);
  const takes = (name) => ["f1", "f2", "f4", "f30"].includes(name);
  expect(zip.survey({ takes }).ranges).toHaveLength(3);
  const { ranges, count, bytes: total } = zip.survey({ takes }, 20 * KiB);
  expect({ joined: ranges.length, count, total }).toEqual({ joined: 2, count: 4, total: 40 * KiB });
  const only = Buffer.alloc(bytes.length);
  for (const [start, end] of ranges) bytes.copy(only, start, start, end);
  const names = [];
  for await (const { name } of zip.members(sourceOf(only), { takes })) names.push(name);
  expect(names).toEqual(["f1", "f2", "f4", "f30"]);
  expect([await zip.isDirectoryOf(sourceOf(bytes)), await zip.isDirectoryOf(sourceOf(only))]).toEqual([true, false]);
});

// One is large enough to be inflated on the thread pool.
const FILES = { "d/a.txt": "alpha ".repeat(6000), "d/b.bin": testFile("bravo").sha256(), c: "" };

test.each([
  ["tar", gzipSync(tarOf(FILES))],
  ["zip", zipOf(FILES)],
])("a damaged %s gives its own bytes or a clear error, however they arrive (%#)", async (format, sound) => {
  const place = fc.nat(sound.length - 1);
  const damage = fc.oneof(
    place.map((length) => sound.subarray(0, length)),
    fc.array(fc.tuple(place, fc.integer({ min: 1, max: 255 })), { minLength: 1, maxLength: 3 }).map((flips) => {
      const bytes = Buffer.from(sound);
      for (const [at, bits] of flips) bytes[at] ^= bits;
      return bytes;
    }),
  );
  const property = fc.asyncProperty(damage, fc.integer({ min: 50, max: 2000 }), async (bytes, step) => {
    const result = await unpacked(format, bytes, { step }).catch((error) => error);
    if (result instanceof Error) expect(["integrity", "validation"]).toContain(result.code);
    else expect(result.contents).toEqual(FILES);
  });
  await fc.assert(property, { seed: 24, numRuns: rounds(500) });
});

test.each([
  ["is empty", Buffer.from([3, 0])],
  ["is longer than it says", deflateRawSync(Buffer.alloc(900 * KiB))],
])("a member whose deflated stream %s fails", async (_, stream) => {
  const zip = zipOf({ a: stream }, { method: 0 });
  const entry = zip.indexOf("PK\x01\x02");
  zip.writeUInt16LE(8, entry + 10);
  zip.writeUInt32LE(100 * KiB, entry + 24);
  await expect(unpacked("zip", zip)).rejects.toThrow(/a does not match its size and CRC-32/);
});

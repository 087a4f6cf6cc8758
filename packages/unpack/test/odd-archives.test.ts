import { crc32, gzipSync } from "node:zlib";
import { tarOf, zipOf } from "@dl/test-origin";
import { extensionOf, isHole, readTar, Zip } from "@dl/unpack";
import { describe, expect, test } from "vitest";
import { sourceOf, unpacked } from "./unpacked.js";

const FILES = { "d/a": "1", b: "2" };
const GiB = 2 ** 30;
const joined = (...pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece)));

describe("a zip", () => {
  test.each([
    ["before", "#!/bin/sh\nexit\n", ""],
    ["after", "", "\r\n"],
    ["around", "MZ".repeat(100_000), "<!-- PK\x05\x06 served in 3 ms, from the cache -->"],
  ])("may have other bytes %s it", async (_, before, after) => {
    expect((await unpacked("zip", joined(before, zipOf(FILES), after))).contents).toEqual(FILES);
  });

  test("that is cut just after a zip that it holds is not taken for that one", async () => {
    const outer = zipOf({ "inner.zip": zipOf(FILES), more: "x".repeat(500) }, { method: 0 });
    await expect(unpacked("zip", outer.subarray(0, 400))).rejects.toThrow(/ends with another zip/);
  });

  test.each([
    ["several large members", [3 * GiB, 3 * GiB, 0]],
    ["members of over 4 GiB", [0, 9 * GiB, 0, 0, 5 * GiB, 0]],
  ])("with %s may have offsets that wrap round", async (_, gaps) => {
    // Each gap lengthens a member that is never read.
    const small = zipOf(
      gaps.map((_, n) => [`f${n}`, `${n}`]),
      { method: 0 },
    );
    const [directory, end] = [small.indexOf("PK\x01\x02"), small.length - 22];
    const [step, entryStep] = [directory / gaps.length, (end - directory) / gaps.length];
    const pieces = [];
    let at = 0;
    for (const [n, gap] of gaps.entries()) {
      pieces.push([at, small.subarray(n * step, (n + 1) * step)]);
      small.writeUInt32LE((gap + 1) % 2 ** 32, directory + n * entryStep + 20);
      small.writeUInt32LE(at % 2 ** 32, directory + n * entryStep + 42);
      at += step + gap;
    }
    small.writeUInt32LE(at % 2 ** 32, end + 16);
    pieces.push([at, small.subarray(directory)]);
    const size = at + small.length - directory;
    async function read(start, most) {
      const bytes = Buffer.alloc(Math.min(most, size - start));
      for (const [place, piece] of pieces) {
        const [from, to] = [Math.max(0, start - place), Math.max(0, place - start)];
        if (from < piece.length && to < bytes.length) piece.copy(bytes, to, from);
      }
      return bytes;
    }
    const found = [];
    const zip = await Zip.open({ read }, size);
    for await (const { name, body } of zip.members({ read }, { takes: (name) => gaps[name[1]] === 0 })) {
      found.push(`${name}: ${body}`);
    }
    expect(found).toEqual(gaps.flatMap((gap, n) => (gap === 0 ? `f${n}: ${n}` : [])));
  });
});

describe("a zip's name", () => {
  const named = (hex, flags = 0) =>
    zipOf({ [Buffer.from(hex, "hex").toString("latin1")]: "1" }, { names: "latin1", flags });
  const nameIn = async (zip, nameEncoding?) => Object.keys((await unpacked("zip", zip, { nameEncoding })).contents)[0];

  test("that is not UTF-8 is shown as each common encoding reads it, and is read as the one that is given", async () => {
    const zip = named("88ea9797955c");
    await expect(nameIn(zip)).rejects.toMatchObject({
      message: expect.stringContaining('shift_jis "一覧表"'),
      hint: expect.stringContaining("--name-encoding"),
    });
    expect([await nameIn(zip, "shift_jis"), await nameIn(zip, "CP932")]).toEqual(["一覧表", "一覧表"]);
    await expect(nameIn(zip, "euc-jp")).rejects.toThrow(/not in euc-jp/);
    await expect(nameIn(zip, "klingon")).rejects.toThrow(/not an encoding/);
  });

  test("from Windows that only looks like UTF-8 is read as the encoding that is given", async () => {
    const fromWindows = (zip) => zip.fill(0, zip.indexOf("PK\x01\x02") + 5, zip.indexOf("PK\x01\x02") + 6);
    const zips = [fromWindows(named("d0a1")), fromWindows(named("d0a1", 0x800)), named("d0a1")];
    expect(await Promise.all(zips.map((zip) => nameIn(zip, "gbk")))).toEqual(["小", "С", "С"]);
  });

  test("is its Unicode Path field, unless that is for another name", async () => {
    const withField = (crc) => {
      const [zip, field] = [zipOf({ "%U8868": "1" }), joined("up\x08\0\x01", "0000", "表")];
      field.writeUInt32LE(crc, 5);
      const [entry, end] = [zip.indexOf("PK\x01\x02"), zip.length - 22];
      zip[entry + 30] += field.length;
      zip[end + 12] += field.length;
      return joined(zip.subarray(0, end), field, zip.subarray(end));
    };
    expect([await nameIn(withField(crc32("%U8868"))), await nameIn(withField(7))]).toEqual(["表", "%U8868"]);
  });
});

describe("a tar", () => {
  function sparseTar(size, map, stored = "") {
    const fields = ["GNU.sparse.major=1", `GNU.sparse.realsize=${size}`];
    const pax = fields.map((each) => `${each.length + 4} ${each}\n`).join("");
    const header = tarOf({ header: { type: "x", size: pax.length } }).subarray(0, 512);
    return joined(header, pax.padEnd(512, "\0"), tarOf({ image: map.padEnd(512, "\0") + stored }));
  }

  test("may have other bytes after its end, but a member that is zeroed is damage", async () => {
    for (const trailer of ["index", "index".repeat(300)]) {
      expect((await unpacked("tar", gzipSync(joined(tarOf(FILES), trailer)))).contents).toEqual(FILES);
    }
    const zeroed = tarOf({ a: "1", b: "2".repeat(2000), c: "3" }).fill(0, 1024, 2048);
    await expect(unpacked("tar", zeroed)).rejects.toMatchObject({ code: "integrity" });
  });

  test("is not called damaged for other bytes after its gzip stream", async () => {
    await expect(unpacked("tar", joined(gzipSync(tarOf(FILES)), "<br>"))).rejects.toMatchObject({ code: "validation" });
  });

  test("of the oldest kind may give a hard link its file's size, and Solaris's may have access lists", async () => {
    const tar = tarOf({ acl: { type: "A" }, a: "1", b: { hardLink: "a", size: 1 }, c: "2" });
    expect((await unpacked("tar", tar)).contents).toEqual({ a: "1", b: "1", c: "2" });
  });

  test("may have remarks in a sparse file's map, but a map that cannot be read is not taken for one hole", async () => {
    expect((await unpacked("tar", sparseTar(3, "#!map\n1\n2\n1\n", "x"))).contents).toEqual({ image: "\0\0x" });
    await expect(unpacked("tar", sparseTar(3, "one\n2\n1\n", "x"))).rejects.toThrow(/has no map/);
  });

  test("may have holes beyond the limit on expansion, though not without end", async () => {
    async function first(size) {
      const whole = sparseTar(size, `1\n${size}\n0\n`);
      for await (const { size, body } of readTar(sourceOf(whole), { size: whole.length })) {
        for await (const chunk of body) return [size, isHole(chunk)];
      }
    }
    expect(await first(60 * GiB)).toEqual([60 * GiB, true]);
    await expect(first(2000 * GiB)).rejects.toThrow(/over 1024 GiB of holes/);
  });
});

test("only an archive gets an extension from its bytes", async () => {
  const files = [zipOf(FILES), tarOf(FILES), gzipSync(tarOf(FILES)), gzipSync("text"), Buffer.alloc(2048), joined("")];
  const extensions = await Promise.all(files.map((bytes) => extensionOf(sourceOf(bytes))));
  expect(extensions).toEqual(["zip", "tar", "tar.gz", undefined, undefined, undefined]);
});

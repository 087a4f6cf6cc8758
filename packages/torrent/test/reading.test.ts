import { hash } from "node:crypto";
import { readTorrent } from "@dl/torrent";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bencode, makeTorrent } from "./swarms.js";

const HASH = "c12fe1c06bba254a9dc9f519b335aa7c1367a88a";
const one = Buffer.from("x");

test("a torrent file gives its name, trackers and files, without padding", async () => {
  const outer = {
    "announce-list": [["http://a.example/"], ["udp://b.example:1"]],
    comment: "hi\x1b",
    "creation date": 60,
  };
  const torrent = makeTorrent(
    { a: one, ".pad/9": Buffer.alloc(9), "d/b": one },
    { tracker: "http://a.example/", outer },
  );
  expect(await readTorrent(Buffer.concat([torrent.bytes, Buffer.from("\r\n")]))).toEqual({
    infoHash: torrent.infoHash,
    name: "set",
    trackers: ["http://a.example/", "udp://b.example:1"],
    webSeeds: [],
    comment: "hi\ufffd",
    createdAt: new Date(60_000),
    content: {
      isFolder: true,
      isPrivate: false,
      files: [
        { index: 0, path: "a", size: 1 },
        { index: 1, path: "d/b", size: 1 },
      ],
      size: 2,
      pieceLength: 32_768,
      pieceCount: 1,
    },
  });
});

test.each([
  `magnet:?xt=urn:btih:${HASH}&dn=a+b&tr=http%3A%2F%2Ft.example%2F%3Fk%3D1`,
  ` MAGNET:?dn=a%20b&amp;xt=urn%3Abtih%3A${HASH.toUpperCase()}&amp;tr.1=http://t.example/?k=1\n`,
  `magnet:?xt=urn:btmh:1220${"0".repeat(64)}&xt=urn:btih:YEX6DQDLXISUVHOJ6UM3GNNKPQJWPKEK&dn=a b&tr=http://t.example/?k=1`,
])("%s is read as meant", async (link) => {
  expect(await readTorrent(link)).toMatchObject({ infoHash: HASH, name: "a b", trackers: ["http://t.example/?k=1"] });
});

test.each([
  [bencode({ info: { name: "a", "meta version": 2, "piece length": 16_384, "file tree": {} } }), /v2 only/],
  [`magnet:?xt=urn:btmh:1220${"0".repeat(64)}`, /v2 only/],
  [`magnet:?xt=urn:btih:${HASH.slice(1)}`, /no whole BitTorrent hash/],
  [Buffer.from("\n<!doctype html>"), /web page/],
  [Buffer.alloc(0), /not a whole torrent/],
  [Buffer.from("l-3:"), /not a whole torrent/],
  [makeTorrent(one, { info: { length: -1 } }).bytes, /not a whole torrent/],
  [makeTorrent(one, { info: { length: 1e9 } }).bytes, /hashes do not match/],
  [makeTorrent(one, { info: { "piece length": 0 } }).bytes, /hashes do not match/],
  [makeTorrent(one, { pieceLength: 2 ** 30 }).bytes, /over the limit/],
])("bad input %# is refused with its cause", async (source, message) => {
  await expect(readTorrent(source)).rejects.toMatchObject({
    code: "validation",
    message: expect.stringMatching(message),
  });
});

test("the hash is of the bytes as they were written, even with keys out of order", async () => {
  const info = `d4:name1:a6:lengthi1e12:piece lengthi1e6:pieces20:${"x".repeat(20)}e`;
  expect((await readTorrent(Buffer.from(`d4:info${info}e`))).infoHash).toBe(hash("sha1", info));
});

test("a torrent that is cut short anywhere is refused", async () => {
  const { bytes } = makeTorrent({ a: one, b: one });
  for (let length = 0; length < bytes.length; length++) {
    await expect(readTorrent(bytes.subarray(0, length))).rejects.toMatchObject({ code: "validation" });
  }
});

test("whatever the paths, each file gets one of its own inside the folder", async () => {
  const segment = fc.constantFrom("a", "A", "a-2", "a.", "..", ".", "", "é", "e\u0301", "C:", "a\\b", "x".repeat(300));
  const property = fc.asyncProperty(fc.array(fc.array(segment, { maxLength: 3 }), { minLength: 1 }), async (paths) => {
    const files = paths.map((path) => ({ path, length: 0 }));
    const { content } = await readTorrent(makeTorrent({}, { info: { files } }).bytes);
    const names = content.files.map(({ path }) => path.normalize().toLowerCase());
    expect(new Set(names).size).toBe(paths.length);
    for (const name of names) {
      expect(name.split("/").every((part) => /^[^\\:]{0,254}[^\\:.]$/.test(part))).toBe(true);
      expect(names.some((other) => other.startsWith(`${name}/`))).toBe(false);
    }
  });
  await fc.assert(property, { seed: 18, numRuns: 200 });
});

test.each([
  ["GBK", "b1b1bea9", "北京"],
  ["Shift_JIS", "938c8b9e", "東京"],
  ["no such encoding", "c3a9", "é"],
  [undefined, "b1b1bea9", "%B1%B1%BE%A9"],
])("under the encoding %s, the name %s is %s", async (encoding, hex, name) => {
  const bytes = Buffer.from(hex, "hex");
  const files = [
    { path: [bytes], length: 0 },
    { path: [bytes], "path.utf-8": ["ü"], length: 0 },
  ];
  const info = await readTorrent(makeTorrent({}, { info: { name: bytes, files }, outer: { encoding } }).bytes);
  expect([info.name, ...info.content.files.map(({ path }) => path)]).toEqual([name, name, "ü"]);
});

test("values that a torrent does not need are passed over, however deep or many", async () => {
  const { bytes, infoHash } = makeTorrent(one);
  const junk = `d1:a${"l".repeat(100_000)}${"e".repeat(100_000)}13:announce-listl${"1:x".repeat(100_000)}e`;
  expect(await readTorrent(Buffer.concat([Buffer.from(junk), bytes.subarray(1)]))).toMatchObject({ infoHash });
});

test("a torrent with any byte damaged is read or refused", async () => {
  const { bytes } = makeTorrent({ a: one, "d/b": one }, { tracker: "http://a.example/" });
  const damage = fc.tuple(fc.nat(bytes.length - 1), fc.constantFrom(..."dlie:-09\0"));
  const property = fc.asyncProperty(damage, async ([at, byte]) => {
    await readTorrent(Buffer.from(bytes).fill(byte, at, at + 1)).catch(({ code }) => expect(code).toBe("validation"));
  });
  await fc.assert(property, { seed: 21, numRuns: 500 });
});

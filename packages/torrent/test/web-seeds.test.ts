import { join } from "node:path";
import { cleanUp, KiB, listFiles, MiB, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { clientWith, expectFiles, swarmOf } from "./support.js";
import { makeTorrent } from "./swarms.js";

afterEach(cleanUp);

const served = { "big one.bin": testFile(9 * MiB + 5), "d/a#1.txt": testFile(700), "d/b": testFile(50 * KiB) };
const content = Object.fromEntries(Object.entries(served).map(([path, file]) => [path, Buffer.from(file.bytes())]));

async function startSeed(quirks = {}, files = served) {
  const origin = await startOrigin();
  for (const [path, file] of Object.entries(files)) {
    origin.serve(`/items/set/${path.split("/").map(encodeURIComponent).join("/")}`, file, quirks);
  }
  return origin;
}

function fetchFrom(urls, files = content, { options = {}, job = {} } = {}) {
  const torrent = makeTorrent(files, { outer: { "url-list": urls } });
  const folder = tempFolder();
  const to = ({ filename }) => join(folder, filename);
  const { outcome } = clientWith(options).add({ url: "set.torrent", torrent: torrent.bytes, to, ...job });
  return { outcome, folder, torrent };
}

test("with no peer, the files come from a web seed, once, within the downloader's limits", async () => {
  const origin = await startSeed({ maxRangeBytes: 3 * MiB, headers: { etag: undefined, "last-modified": undefined } });
  const downloader = createDownloader({ connectionsPerHost: 2, proxy: false });
  const { outcome, folder, torrent } = fetchFrom(origin.url("/items"), content, {
    options: { budget: downloader.budget },
  });
  expect(await outcome).toMatchObject({ status: "downloaded", verified: true });
  expectFiles(folder, torrent.files);
  expect(origin.sentBytes).toBe(torrent.data.length);
  expect(origin.connections.peak).toBeLessThanOrEqual(2);
  await downloader.close();
});

test("a seed of one file may be that file's URL, or its folder's, and a small one needs no ranges", async () => {
  const origin = await startOrigin();
  const urls = [origin.serve("/other-name", served["d/b"], { ignoreRange: true }), origin.url("/in/")];
  origin.serve("/in/set", served["d/b"]);
  for (const url of urls) {
    const { outcome, folder } = fetchFrom([url], content["d/b"]);
    await outcome;
    expectFiles(folder, { set: content["d/b"] });
  }
});

test("padding is not asked for, and a file that is not selected is not written", async () => {
  const origin = await startSeed();
  const files = { "d/a#1.txt": content["d/a#1.txt"], ".pad/9": Buffer.alloc(9), "d/b": content["d/b"] };
  const { outcome, folder } = fetchFrom([origin.url("/items/")], files, {
    job: { select: ({ path }) => path === "d/b" },
  });
  await outcome;
  expectFiles(folder, { "set/d/b": content["d/b"] });
});

test("seeds that lack the files, or send the wrong bytes, give way to one that has them", async () => {
  const origins = await Promise.all([startSeed({}, {}), startSeed({ bodyFromStart: true }), startSeed()]);
  const { outcome, folder, torrent } = fetchFrom(origins.map((origin) => origin.url("/items/")));
  await outcome;
  expectFiles(folder, torrent.files);
});

test.each([
  [{}, { ...served, "d/b": testFile(50 * KiB + 1) }, /other bytes than the torrent for .*d\/b/],
  [{}, {}, /did not give .*404/],
  [{ ignoreRange: true }, served, /did not give big one.bin/],
])(
  "a seed that cannot give it all is a failure that says why, and names no file: %#",
  async (quirks, files, message) => {
    const { outcome, folder } = fetchFrom([(await startSeed(quirks, files)).url("/items/")]);
    expect((await outcome).error.message).toMatch(message);
    expect(listFiles(folder).filter((path) => !path.endsWith(".part"))).toEqual([]);
  },
);

test.each([
  ["never answers", () => new Promise(() => {})],
  ["refuses", (exchange) => exchange.reply(403)],
])("peers bring what a seed that %s does not", async (_, fallback) => {
  const origin = await startOrigin({ fallback });
  const { add, folder, torrent } = await swarmOf({ b: content["d/b"] }, [{}], {
    outer: { "url-list": origin.url("/") },
  });
  await add().outcome;
  expectFiles(folder, torrent.files);
});

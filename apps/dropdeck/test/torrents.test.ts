import { createHash } from "node:crypto";
import { cleanUp, startOrigin, tarOf, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startPeer } from "../../../packages/torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../packages/torrent/test/swarms.js";
import { workspace } from "./helpers.js";

afterEach(cleanUp);

const sync = (ws, ...args) => ws.run("fetch", ...args, "--out", "out", "--apply", "--dht", "off");

/** Writes a torrent of the folder `set`, whose one file holds `text`. */
async function seed(ws, file, text) {
  const tracker = await startTracker();
  const torrent = makeTorrent({ x: Buffer.from(text) }, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  ws.write(file, torrent.bytes);
}

test("two torrents of one name keep their own folders, in any order and when one cannot be read", async () => {
  const ws = workspace();
  for (const name of ["a", "b"]) await seed(ws, `${name}.torrent`, name);
  await sync(ws, "a.torrent");
  expect((await sync(ws, "b.torrent", "a.torrent")).code).toBe(0);
  expect(ws.contents()).toEqual({ "set/x": "a", "set-2/x": "b" });
  ws.write("a.torrent", "d8:announce");
  expect(await sync(ws, "a.torrent", "b.torrent")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("1 skipped"),
  });
  expect(ws.contents()).toEqual({ "set/x": "a", "set-2/x": "b" });
});

test("a torrent's file gets its name only if it has the user's checksum too", async () => {
  const ws = workspace();
  await seed(ws, "a.torrent", "a");
  const sumOf = (text) => createHash("md5").update(text).digest("hex");
  ws.write("MD5SUMS", `${sumOf("other")}  set/x\n`);
  const refused = await sync(ws, "a.torrent", "--checksums", "MD5SUMS");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("does not match") });
  expect(ws.files()).not.toContain("set/x");
  ws.write("MD5SUMS", `${sumOf("a")}  x\n`);
  expect((await sync(ws, "a.torrent", "--checksums", "MD5SUMS")).code).toBe(0);
  expect(ws.contents()).toEqual({ "set/x": "a" });
});

test("an archive's member never takes the path of a torrent's file", async () => {
  const ws = workspace();
  await seed(ws, "a.torrent", "a");
  const url = (await startOrigin()).serve("/z.tar", testFile(tarOf({ "set/x": "other" })));
  await sync(ws, "a.torrent");
  const clash = await sync(ws, "a.torrent", url, "--extract");
  expect(clash).toMatchObject({ code: 1, stderr: expect.stringContaining("set/x is also wanted") });
  expect(ws.contents()["set/x"]).toBe("a");
});

import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, gate, KiB, listFiles, MiB, tarOf, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startPeer } from "../../../packages/torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../packages/torrent/test/swarms.js";
import { HOLD_STILL, scene, visibleFiles } from "./cli.js";

afterEach(cleanUp);

/** A tar of twenty members, whose first response stops halfway. */
function heldTar(origin) {
  const members = Array.from({ length: 20 }, (_, n) => [`f${n}`, testFile(200 * KiB, { seed: n }).bytes()]);
  const [tar, { opened, open: release }] = [testFile(tarOf(members)), gate()];
  const hold = { afterBytes: 2 * MiB, until: opened };
  const url = origin.route("/set.tar", (exchange) => exchange.send(tar, exchange.index === 0 ? { hold } : {}));
  return { url, release, size: tar.size, names: members.map(([name]) => name).sort() };
}

const staged = (folder) => listFiles(folder).filter((path) => path.includes("unpacking"));

test("an archive whose run is killed has published nothing, and the next run leaves only its members", async () => {
  const { origin, dir, start, pilot } = await scene();
  const [{ url, names }, out] = [heldTar(origin), join(dir, "out")];
  await pilot("add", url, "--dir", "out", "--extract");
  const running = start("run", "--queue", "q.json", ...HOLD_STILL);
  await waitFor(() => staged(out).length > 4);
  running.child.kill("SIGKILL");
  await running.result;
  expect(visibleFiles(out).filter((name) => !name.startsWith("set.tar.part"))).toEqual([]);
  expect((await pilot("run")).code).toBe(0);
  expect([visibleFiles(out), staged(out), (await verify(out)).files.length]).toEqual([names, [], 20]);
});

test("two runs at once fetch an archive once, and both end with its members", async () => {
  const { origin, dir, start } = await scene();
  const [{ url, names, release, size }, out] = [heldTar(origin), join(dir, "out")];
  const get = () => start("get", url, "--extract", "--out", "out/", ...HOLD_STILL);
  const first = get();
  await waitFor(() => staged(out).length > 4);
  const second = get();
  await waitFor(() => /wait/i.test(second.output.stderr));
  release();
  expect([(await first.result).code, (await second.result).code]).toEqual([0, 0]);
  expect([visibleFiles(out), staged(out), origin.sentBytes]).toEqual([names, [], size]);
});

test("a lock's archive and torrent are queued as it pins them", async () => {
  const [{ origin, dir, pilot, items, text }, tracker] = [await scene(), await startTracker()];
  const torrent = makeTorrent({ kept: Buffer.from("seeded"), "x.zip": Buffer.from("zip") }, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const serve = (content) => origin.serve("/a.tar", testFile(tarOf({ "top/a": content, "top/b": "b" })));
  const sources = [serve("1"), writeInto(dir, "set.torrent", torrent.bytes)];
  const options = { dht: "off", writeLock: join(dir, "set.lock") };
  await expect(sync(sources[1], join(dir, "first"), { ...options, extract: true })).rejects.toThrow(
    "cannot be unpacked",
  );
  sources[0] = writeInto(dir, "list.txt", `${sources[0]} members=top/a strip=1`);
  await sync(sources, join(dir, "first"), options);

  await pilot("add", "set.lock", "--dir", "second");
  expect((await pilot("run", "--dht", "off")).code).toBe(0);
  expect([visibleFiles(join(dir, "second")), text("second/a")]).toEqual([["a", "set/kept", "set/x.zip"], "1"]);
  serve("2");
  await pilot("add", "set.lock", "--dir", "third");
  expect((await pilot("run", "--dht", "off")).code).toBe(1);
  expect(items().flatMap(({ error }) => error?.code ?? [])).toEqual(["integrity"]);
});

test("get --decompress --out names the content", async () => {
  const { origin, start, text } = await scene();
  const url = origin.serve("/a.csv.gz", testFile(gzipSync("1")));
  expect((await start("get", url, "--decompress", "--out", "b.csv").result).code).toBe(0);
  expect(text("b.csv")).toBe("1");
});

test("get unpacks an archive with no extension though a folder has its name", async () => {
  const { origin, dir, start } = await scene();
  const url = origin.serve("/set", testFile(tarOf({ a: "1" })));
  writeInto(dir, "out/set/mine", "0");
  expect((await start("get", url, "--subfolders", "--out", "out").result).code).toBe(0);
  expect(visibleFiles(join(dir, "out"))).toEqual(["set/a", "set/mine"]);
});

import { cleanUp, gate, KiB, listFiles, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startPeer } from "../../../packages/torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../packages/torrent/test/swarms.js";
import { scene } from "./cli.js";

afterEach(cleanUp);

test("a digest that is edited into a torrent's item is checked", async () => {
  const [{ dir, pilot, write, items }, tracker] = [await scene(), await startTracker()];
  const torrent = makeTorrent(Buffer.from("seeded"), { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  write([
    { url: torrent.magnet, torrent: { data: torrent.bytes.toString("base64") }, out: "a", sha256: "0".repeat(64) },
  ]);
  await pilot("run", "--dht", "off");
  expect([items()[0].error.code, listFiles(dir).includes("a")]).toEqual(["integrity", false]);
});

test("a torrent that is added with other globs takes the files of both", async () => {
  const [{ dir, pilot }, tracker] = [await scene(), await startTracker()];
  const files = Object.fromEntries(["a.txt", "b.txt", "c.bin", "d.bin"].map((name) => [name, Buffer.from(name)]));
  const torrent = makeTorrent(files, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const file = writeInto(dir, "set.torrent", torrent.bytes);
  await pilot("add", file, "--dir", "out", "--include", "*.txt", "--exclude", "b*");
  const { stderr } = await pilot("add", file, "--dir", "out", "--include", "c*");
  expect(stderr).toContain("added to the earlier choice");
  await pilot("run", "--dht", "off");
  expect(listFiles(dir).filter((path) => path.startsWith("out/"))).toEqual(["out/set/a.txt", "out/set/c.bin"]);
});

test("get leaves a file in a lone torrent's way, and among several addresses sets it aside", async () => {
  const [{ dir, cli, small, text }, tracker] = [await scene(), await startTracker()];
  const torrent = makeTorrent({ a: Buffer.from("seeded") }, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const get = (...others) => cli("get", writeInto(dir, "set.torrent", torrent.bytes), ...others, "--dht", "off");
  writeInto(dir, "set/a", "mine");
  expect([(await get()).code, text("set/a")]).toEqual([1, "mine"]);
  expect([(await get(small("b.txt"))).stderr, text("set/a")]).toEqual([expect.stringContaining("set aside"), "seeded"]);
});

test("status and --watch show how far a running torrent has come", async () => {
  const [{ dir, start, pilot, items }, tracker, hold] = [await scene(), await startTracker(), gate()];
  const half = () => Buffer.from(testFile(32 * KiB).bytes());
  const torrent = makeTorrent({ "d/a": half(), b: half() }, { tracker: tracker.url });
  const answer = (bytes, piece) => (piece === 0 ? bytes : hold.opened.then(() => bytes));
  tracker.ports.push((await startPeer(torrent, { answer })).port);
  await pilot("add", writeInto(dir, "set.torrent", torrent.bytes));
  const running = start("run", "--queue", "q.json", "--dht", "off");
  await waitFor(() => items()[0].status === "downloading" && items()[0].size);
  const watching = start("status", "--queue", "q.json", "--watch", "--json");
  await waitFor(() => watching.output.stdout.includes(`"bytes":${32 * KiB}`));
  expect((await pilot("status")).stdout).toContain("50% of 64.0 KiB");
  hold.open();
  expect([(await running.result).code, (await watching.result).code]).toEqual([0, 0]);
});

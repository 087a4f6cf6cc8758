import { existsSync, readdirSync, rmSync } from "node:fs";
import { cleanUp, gate, startOrigin, testFile, waitFor } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startArchive, startHub, startS3, startWebFolder } from "../../../packages/sources/test/stand-ins.js";
import { startPeer } from "../../../packages/torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../packages/torrent/test/swarms.js";
import { ASK_ONCE, jsonLines, workspace } from "./helpers.js";

afterEach(cleanUp);

const named = (...names) => new Map(names.map((name) => [name, testFile(name)]));
const echo = (...names) => Object.fromEntries(names.map((name) => [name, name]));
const sync = (ws, ...args) => ws.run("fetch", ...args, "--out", "out", "--apply");

test("a bucket is filtered, previewed, brought up to date at the cost of its changes, and pruned", async () => {
  const files = named("same", "changed", "d/gone", "raw/hidden");
  const bucket = await startS3(files);
  const ws = workspace();
  const address = ["s3://store/", "--endpoint", bucket.url()];
  await sync(ws, ...address);
  files.set("changed", testFile("other"));
  files.set("new", testFile("new"));
  for (const name of ["d/gone", "raw/hidden"]) files.delete(name);
  ws.write("out/mine", "mine");

  const flags = [...address, "--exclude", "raw/**", "--delete"];
  const { stdout } = await ws.run("fetch", ...flags, "--out", "out");
  expect(stdout).toMatch(/16 connections[\s\S]*out.d.gone {2}\(to delete\)\s+Other hosts: .*2 connections/);
  expect(stdout).toMatch(
    /New: 1 file, 3 B\n.*Changed: 1 file, 5 B\n.*Kept: 1 file, 4 B\n.*To delete: 1 file, 6 B\nFree/,
  );
  bucket.requests.length = 0;
  expect((await sync(ws, ...flags, ...ASK_ONCE)).code).toBe(0);
  expect(ws.contents()).toEqual({ ...echo("same", "new", "mine", "raw/hidden"), changed: "other" });
  expect(bucket.requests).toHaveLength(3);
});

test.skipIf(process.platform !== "linux")("keys keep their paths, and those that cannot are reported", async () => {
  const bucket = await startS3(named("A:1", "a:1", "d//x", "d/x", ".dropdeck/record/a.jsonl", "f", "f/g"));
  const ws = workspace();
  const { code, stderr } = await sync(ws, "s3://store/", "--endpoint", bucket.url());
  const moved = { "d/x-2": "d//x", "_.dropdeck/record/a.jsonl": ".dropdeck/record/a.jsonl", "f-2/g": "f/g" };
  expect([code, ws.contents()]).toEqual([0, { ...echo("A:1", "a:1", "d/x", "f"), ...moved }]);
  expect(stderr).toContain("d//x cannot have that path here, and becomes d/x-2.");
});

test("downloads begin before a listing ends; one that fails in part deletes nothing, and cannot be retried away", async () => {
  const files = named("a", "old", "sub/b");
  const site = await startWebFolder(files);
  const ws = workspace();
  await sync(ws, site.url("/pub/"));
  files.delete("old");
  rmSync(ws.path("out/a"));
  const { open, opened } = gate();
  site.route("/pub/sub/", (exchange) => opened.then(() => exchange.reply(403)));
  const run = sync(ws, site.url("/pub/"), "--delete", "--failed", "failed.txt");
  await waitFor(() => existsSync(ws.path("out/a")));
  open();
  expect([(await run).code, ws.files()]).toEqual([1, ["a", "old", "sub/b"]]);
  expect(await sync(ws, "failed.txt")).toMatchObject({ code: 1, stderr: expect.stringContaining("first command") });
});

test("several arguments and a list's addresses share a folder, each host within its own budget", async () => {
  const many = Array.from({ length: 24 }, (_, id) => `${id}`);
  const hub = await startHub(named(...many), { lfsBytes: 0, roundTripMs: 30 });
  const nested = many.map((name) => `d${name}/a`);
  const site = await startWebFolder(named(...many, ...nested));
  const ws = workspace("hf://team/set", "  dir=model", site.url("/pub/0"));
  const args = ["fetch", "list.txt", site.url("/pub/"), site.url("/pub/{1..2}"), "--out", "out", "--apply"];
  const { code, stderr } = await ws.start(args, { env: { HF_ENDPOINT: hub.url(), HF_HOME: ws.cwd } }).result;
  expect(stderr).not.toContain("Warning");
  expect([code, ws.files()]).toEqual([0, [...many, ...nested, ...many.map((name) => `model/${name}`)].sort()]);
  expect(hub.store.connections.peak).toBeGreaterThan(2);
  expect(site.connections.peak).toBeLessThanOrEqual(2);
});

test("a private file that failed is retried by its address, in its shard, with no token in the list", async () => {
  let isDown = true;
  const connection = () => (isDown ? { dropAfterBytes: 0 } : {});
  const hub = await startHub(named("d/a", "d/b"), { token: "hf_secret", lfsBytes: 0, connection });
  const ws = workspace();
  const env = { HF_ENDPOINT: hub.url(), HF_TOKEN: "hf_secret" };
  const runShards = (address) =>
    Promise.all(
      [1, 2].map((shard) => {
        const flags = [
          "--shard",
          `${shard}/2`,
          "--failed",
          `${shard}.txt`,
          "--retries",
          "0",
          "--out",
          "out",
          "--apply",
        ];
        return ws.start(["fetch", address ?? `${shard}.txt`, ...flags], { env }).result;
      }),
    );
  await runShards("hf://team/set");
  expect(ws.text("1.txt") + ws.text("2.txt")).not.toContain("hf_secret");
  expect(ws.files()).toEqual([]);
  isDown = false;
  expect([await runShards(), ws.contents()]).toMatchObject([[{ code: 0 }, { code: 0 }], echo("d/a", "d/b")]);
});

test("--list takes a checksum file from a URL, within the host's budget and with its cookies", async () => {
  const origin = await startOrigin();
  const ws = workspace();
  const publish = (...names) => {
    for (const name of names) origin.serve(`/pub/${name}`, testFile(name));
    const sums = names.map((name) => `${testFile(name).sha256()}  ${name}\n`).join("");
    return origin.serve("/pub/SUMS", testFile(sums), { headers: { "set-cookie": "visit=1" } });
  };
  await sync(ws, "--list", publish("a", "d/b"), "--per-host-concurrency", "1");
  expect([origin.connections.peak, origin.requests.at(-1).headers.cookie]).toEqual([1, "visit=1"]);
  await sync(ws, "--list", publish("d/b", "c"), "--delete");
  expect(ws.contents()).toEqual(echo("c", "d/b"));
});

test("--checksums applies to a listing by path, not by name", async () => {
  const site = await startWebFolder(named("README", "sub/README", "bad"));
  const ws = workspace();
  ws.write("SUMS", ["README", "bad"].map((name) => `${testFile("README").sha256()}  ${name}\n`).join(""));
  const { code } = await sync(ws, site.url("/pub/"), "--checksums", "SUMS");
  expect([code, ws.files()]).toEqual([1, ["README", "sub/README"]]);
});

test("plan lists addresses with their total, and --no-follow takes one as a file", async () => {
  const archive = await startArchive(named("a.csv", "b.txt"));
  const ws = workspace();
  const listed = await ws.run("plan", "zenodo:7", "--endpoint", archive.url(), "--include", "*.csv");
  expect(listed.stdout).toMatch(/^1 file from 1 host, 5 B\.\n[\s\S]*\n +a\.csv +5 B/);
  const plain = await ws.run(
    "plan",
    "https://example.com/pub/",
    "https://example.com/a.torrent",
    "--no-follow",
    "--json",
  );
  expect(JSON.parse(plain.stdout).entries.map(({ path }) => path)).toEqual(["pub", "a.torrent"]);
});

test.each([
  [["list.txt", "--include", "*.zip"], "No file matches"],
  [["list.txt", "--force", "--skip-existing"], "contradict"],
  [[], "no list or address"],
])("%j is refused, and nothing is written", async (args, cause) => {
  const ws = workspace("http://127.0.0.1:1/a.bin");
  const { code, stderr } = await sync(ws, ...args);
  expect([code, stderr, readdirSync(ws.cwd)]).toEqual([1, expect.stringContaining(cause), ["list.txt"]]);
});

test("a torrent is previewed with no contact, filtered, and then kept by the record", async () => {
  const tracker = await startTracker();
  const content = Object.fromEntries(["a.txt", "d/b.txt", "c.bin"].map((name) => [name, Buffer.from(name)]));
  const torrent = makeTorrent(content, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const ws = workspace();
  ws.write("set.torrent", torrent.bytes);
  const flags = ["set.torrent", "--dht", "off", "--include", "*.txt"];
  const dry = jsonLines((await ws.run("fetch", ...flags, "--out", "out", "--json")).stdout);
  expect([dry.at(-1).totals.new, tracker.announces]).toMatchObject([{ files: 2, bytes: 12 }, []]);

  expect((await sync(ws, ...flags)).code).toBe(0);
  expect(ws.contents()).toEqual({ "set/a.txt": "a.txt", "set/d/b.txt": "d/b.txt" });
  tracker.announces.length = 0;
  expect([(await sync(ws, ...flags)).stdout, tracker.announces]).toEqual([expect.stringContaining("2 skipped"), []]);
  expect((await ws.run("verify", "out")).stdout).toContain("2 ok");
});

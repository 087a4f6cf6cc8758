import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { plan, sync, verify } from "@dl/folder-sync";
import {
  cleanUp,
  listFiles,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
  zipOf,
} from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { startHub, startWebFolder } from "../../../packages/sources/test/stand-ins.js";
import { startPeer } from "../../../packages/torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../packages/torrent/test/swarms.js";
import { workspace } from "./helpers.js";

afterEach(cleanUp);
afterEach(() => vi.unstubAllEnvs());

const holding = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, testFile(text)]));
const contents = (folder) =>
  Object.fromEntries(
    listFiles(folder)
      .filter((path) => !path.startsWith(".dropdeck"))
      .map((path) => [path, readFileSync(join(folder, path), "utf8")]),
  );

function scene() {
  const root = tempFolder();
  for (const name of ["HOME", "HF_HOME", "XDG_CACHE_HOME"]) vi.stubEnv(name, root);
  return { root, lock: join(root, "data.lock"), a: join(root, "a"), b: join(root, "b") };
}

test("a lock brings a private model's old commit, with no listing, and then needs no network", async () => {
  const { lock, a, b } = scene();
  const first = { "config.json": "one", "d/weights": "w".repeat(2000) };
  const files = holding(first);
  const hub = await startHub(files, { token: "hf_secret" });
  vi.stubEnv("HF_ENDPOINT", hub.url());
  vi.stubEnv("HF_TOKEN", "hf_secret");
  const { revisions } = await sync("hf://team/set", a, { writeLock: lock });
  const text = readFileSync(lock, "utf8");
  expect(text).toContain(`/resolve/${revisions[0].commit}/config.json`);
  expect(text).not.toMatch(/hf_secret|signed/);
  for (const source of ["hf://team/set", lock]) {
    await sync(source, a, { writeLock: lock });
    expect(readFileSync(lock, "utf8")).toBe(text);
  }

  files.set("config.json", testFile("two"));
  hub.requests.length = 0;
  await sync(lock, b);
  expect(contents(b)).toEqual(first);
  expect(hub.requests.filter(({ path }) => path.startsWith("/api"))).toEqual([]);
  await hub.stop();
  const copy = tempFolder();
  for (const [path, bytes] of Object.entries(first)) writeInto(copy, path, bytes);
  for (const folder of [a, b, copy]) await sync(lock, folder, { retries: 0 });
});

test("a newer lock says what changed, and updates and prunes only its own files", async () => {
  const { root, lock, a, b } = scene();
  const files = holding({ same: "1", changed: "2", gone: "3" });
  const site = await startWebFolder(files);
  const other = join(root, "other.lock");
  await sync((await startWebFolder(holding({ theirs: "4" }))).url("/pub/"), b, { writeLock: other });
  await sync(other, b);
  await sync(site.url("/pub/"), a, { writeLock: lock });
  await sync(lock, b);
  writeInto(b, "mine", "5");

  files.set("changed", testFile("22")).set("new", testFile("6")).delete("gone");
  const { notes } = await sync(site.url("/pub/"), a, { writeLock: lock });
  expect(notes.slice(-3)).toEqual(["added   new", "changed changed", "removed gone"]);
  await expect(verify(b, { list: lock })).rejects.toThrow();
  expect((await sync(lock, b, { delete: true })).setAside).toEqual([]);
  expect(contents(b)).toEqual({ same: "1", changed: "22", new: "6", mine: "5", theirs: "4" });
  await verify(b, { list: lock });
});

test("a source that has changed or gone fails by name, and a run that failed leaves the lock as it was", async () => {
  const { lock, a, b } = scene();
  const origin = await startOrigin();
  const urls = ["kept", "changed", "gone"].map((name) => origin.serve(`/${name}`, testFile(name)));
  await sync(urls, a, { writeLock: lock });
  const text = readFileSync(lock, "utf8");
  origin.serve("/changed", testFile("CHANGED"));
  origin.route("/gone", (exchange) => exchange.reply(404));
  const { failures } = await sync(lock, b, { retries: 0 }).catch((error) => error);
  expect(failures.map(({ path }) => relative(b, path)).sort()).toEqual(["changed", "gone"]);
  expect(failures.map(({ error }) => error.message).join()).toMatch(/gone is no longer as it was locked/);
  expect(contents(b)).toEqual({ kept: "kept" });
  await expect(sync(urls, a, { writeLock: lock })).rejects.toThrow();
  expect(readFileSync(lock, "utf8")).toBe(text);
});

test("a query that may be a secret stops the run before any download, and a login is never written", async () => {
  const { root, lock, a } = scene();
  const origin = await startOrigin();
  const [one, two] = ["1", "2"].map((name) => origin.serve(`/${name}`, testFile(name)));
  const lines = [
    `${one.replace("//", "//me:hunter2@")}?download=1\t${one}?sig=hunter2`,
    "  header=X-Key: hunter2",
    `${two}?k=open`,
  ];
  const list = writeInto(root, "list.txt", lines.join("\n"));
  for (const call of [plan, sync])
    await expect(call(list, a, { writeLock: lock })).rejects.toThrow(/^Line 3, .*k=\*\*\*/);
  expect([origin.requests, existsSync(lock)]).toEqual([[], false]);
  await sync(list, a, { writeLock: lock, lockQueries: true });
  expect(readFileSync(lock, "utf8")).toContain("k=open");
  expect(readFileSync(lock, "utf8")).not.toMatch(/me:|X-Key/);
  writeFileSync(list, lines.slice(0, 2).join("\n"));
  await sync(list, a, { writeLock: lock });
  expect(readFileSync(lock, "utf8")).not.toContain("hunter2");
  await expect(sync(list, a, { writeLock: list })).rejects.toThrow("not a lock");
});

test("a session in a URL's path is neither locked nor shown", async () => {
  const { lock, a } = scene();
  const url = (await startOrigin()).serve("/a.bin;jsessionid=hunter2", testFile("a"));
  await expect(sync(url, a, { writeLock: lock })).rejects.toThrow("a.bin;jsessionid=*** has a query or a parameter");
  await sync(url, a);
  expect(contents(a)).toEqual({ "a.bin": "a" });
});

test.skipIf(process.platform === "win32").each([1, 2])("a lock of version %i brings its links", async (version) => {
  const { lock, a, b } = scene();
  const origin = await startOrigin();
  for (const link of ["x", "y"]) {
    const url = origin.serve("/d.tar", testFile(tarOf({ x: "x", y: "y", current: { link } })));
    await sync(url, a, { extract: true, writeLock: lock });
    const older = readFileSync(lock, "utf8")
      .replace(":2}", ":1}")
      .replace(/.*("link"|lock-end).*\n/g, "");
    if (version === 1) writeFileSync(lock, older);
    if (version === 2) await expect(verify(b, { list: lock })).rejects.toThrow();
    await sync(lock, b);
    expect(readFileSync(join(b, "current"), "utf8")).toBe(link);
  }
});

test("a link that has changed in a zip with no digest fails", async () => {
  const { lock, a, b } = scene();
  const origin = await startOrigin();
  const serve = (link) => origin.serve("/z.zip", testFile(zipOf({ "v/x": "x", "v/y": "y", "v/now": { link } })));
  await sync(serve("x"), a, { members: "v/**", writeLock: lock });
  serve("y");
  await expect(sync(lock, b)).rejects.toThrow("v/now has the target y, not the target x");
});

test("a Drive link's id is no secret, but its resource key and another site's id may be", async () => {
  const { lock, a } = scene();
  // With noFollow, Drive is not asked about the link.
  const planOf = (url) => plan({ url, path: "a" }, a, { writeLock: lock, noFollow: true });
  const drive = "https://drive.google.com/uc?export=download&id=1AbC_dEf";
  await planOf(drive);
  for (const url of [`${drive}&resourcekey=0-x`, "http://127.0.0.1:9/uc?id=1AbC_dEf"])
    await expect(planOf(url)).rejects.toThrow("may be a secret");
});

test("shards share a lock by size, and each can be verified", async () => {
  const { root, lock, a } = scene();
  const sizes = { a: 900_000, b: 500_000, c: 400_000, d: 10 };
  await sync((await startWebFolder(holding(sizes))).url("/pub/"), a, { writeLock: lock });
  for (const [shard, paths] of [
    ["1/2", ["a", "d"]],
    ["2/2", ["b", "c"]],
  ]) {
    const folder = join(root, shard[0]);
    await sync(lock, folder, { shard });
    expect(Object.keys(contents(folder))).toEqual(paths);
    await verify(folder, { list: lock, shard });
  }
});

test("archives are pinned by their members, and of a zip only those are fetched", async () => {
  const { root, lock, a, b } = scene();
  const origin = await startOrigin();
  const bulk = Buffer.from(testFile(4_000_000).bytes());
  const serveZip = (text) =>
    origin.serve("/z.zip", testFile(zipOf({ "top/val/1": text, "top/train": bulk }, { method: 0 })));
  const tar = tarOf({ README: "first", t: "t" });
  for (const [index, part] of [tar.subarray(0, 700), tar.subarray(700)].entries())
    origin.serve(`/t.tar.0${index}`, testFile(part));
  const lines = [
    `${serveZip("one")} members=top/val/** strip=1 dir=z`,
    ...["00", "01"].map((part) => `${origin.url(`/t.tar.${part}`)} extract=true`),
    `${origin.serve("/a.tar", testFile(tarOf({ README: "first", a: "a" })))} extract=true`,
    origin.serve("/plain.tar", testFile("not unpacked")),
  ];
  await sync(writeInto(root, "list.txt", lines.join("\n")), a, { writeLock: lock });
  const text = readFileSync(lock, "utf8");
  const expected = { "z/val/1": "one", README: "first", t: "t", a: "a", "plain.tar": "not unpacked" };
  expect(contents(a)).toEqual(expected);

  origin.requests.length = 0;
  await expect(sync(lock, b, { extract: true })).rejects.toThrow("The lock has plain.tar without this `extract`");
  await sync(lock, b, { writeLock: lock });
  expect([contents(b), readFileSync(lock, "utf8")]).toEqual([expected, text]);
  expect(origin.sentBytes).toBeLessThan(1_000_000);
  await verify(b, { list: lock });
  origin.requests.length = 0;
  for (const folder of [a, b]) await sync(lock, folder);
  expect(origin.requests).toEqual([]);

  serveZip("two");
  const c = tempFolder();
  const failed = join(root, "failed.txt");
  await expect(sync(lock, c, { failed })).rejects.toThrow("z/val/1");
  await expect(sync(failed, c)).rejects.toThrow("Repeat the first command");
  expect(contents(c)).not.toHaveProperty("z/val/1");
  await expect(verify(c, { list: lock })).rejects.toThrow("missing");
});

test("a torrent's chosen files are pinned by a magnet link, and once in place need no peer", async () => {
  const { root, lock, a, b } = scene();
  const tracker = await startTracker();
  const torrent = makeTorrent({ "d/x": Buffer.from("x"), y: Buffer.from("y") }, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const options = { dht: "off", proxy: "off" };
  const origin = await startOrigin();
  await sync(writeInto(root, "set.torrent", torrent.bytes), a, { ...options, include: ["x"], writeLock: lock });
  expect(readFileSync(lock, "utf8")).toContain(`"url":"${torrent.magnet}&xs=set.torrent"`);
  const { files } = await plan(lock, tempFolder(), options);
  expect(files).toMatchObject([{ size: 1, state: "new" }]);
  await sync(lock, a, options);

  await sync(origin.serve("/set.torrent", testFile(torrent.bytes)), a, { ...options, include: ["x"], writeLock: lock });
  await sync(lock, b, options);
  await sync([lock, origin.serve("/z", testFile("z"))], b, { ...options, exclude: "set/**", delete: true });
  expect(contents(b)).toEqual({ "set/d/x": "x", z: "z" });
  origin.serve("/set.torrent", testFile(makeTorrent({ y: Buffer.from("y") }, { tracker: tracker.url }).bytes));
  await sync(lock, b, options);
  await expect(sync(lock, tempFolder(), options)).rejects.toThrow("no longer has set/d/x");
});

test("a torrent file beside its lock lets web seeds serve it with no peer", async () => {
  const { root, lock, a, b } = scene();
  const url = (await startOrigin()).serve("/x", testFile("x"));
  const file = writeInto(root, "in/set.torrent", makeTorrent(Buffer.from("x"), { outer: { "url-list": url } }).bytes);
  await sync(file, a, { dht: "off", proxy: "off", writeLock: lock });
  await sync(lock, b, { dht: "off", proxy: "off" });
  expect(contents(b)).toEqual({ set: "x" });
});

test("a file that the checksums name and the filter asks for, but the source lacks, is a failure", async () => {
  const { root, a } = scene();
  const site = await startWebFolder(holding({ "sub/a.csv": "a" }));
  const sumsOf = (...names) => [
    writeInto(root, "SUMS", names.map((name) => `${testFile("a").sha256()}  ${name}\n`).join("")),
  ];
  const run = (...names) => sync(site.url("/pub/sub/"), a, { include: ["*.csv"], checksums: sumsOf(...names) });
  await run("a.csv", "b.txt");
  await run("sub/a.csv", "elsewhere/b.csv");
  await expect(run("a.csv", "b.csv")).rejects.toThrow("names b.csv");
  await expect(run("sub/a.csv", "sub/b.csv")).rejects.toThrow("names sub/b.csv");
});

test("the summary gives a model's commit, and a config file's folder gives way to the cache", async () => {
  const hub = await startHub(holding({ a: "a" }));
  const ws = workspace();
  const run = (...flags) =>
    ws.run("fetch", "hf://team/set", "--endpoint", hub.url(), "--out", "out", "--apply", ...flags);
  const [{ commit }] = JSON.parse((await run("--json")).stdout.trim().split("\n").at(-1)).revisions;
  const config = ["--config", ws.write("config.json", '{"out": "elsewhere", "exec": "rm {}"}')];
  const { stdout } = await ws.run(
    "fetch",
    "hf://team/set",
    "--endpoint",
    hub.url(),
    "--hf-cache",
    "--apply",
    ...config,
  );
  expect(stdout).toContain(`hf://team/set is at commit ${commit}.`);
});

test.skipIf(process.platform === "win32")("Ctrl-C while a finished torrent is seeded is a success", async () => {
  const tracker = await startTracker();
  const torrent = makeTorrent(Buffer.from("x"), { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent)).port);
  const ws = workspace();
  ws.write("a.torrent", torrent.bytes);
  const run = ws.start([
    "fetch",
    "a.torrent",
    "--out",
    "out",
    "--apply",
    "--dht",
    "off",
    "--seed-time",
    "1h",
    "--write-lock",
    "a.lock",
  ]);
  await waitFor(() => run.output.stderr.includes("Seeding"));
  run.child.kill("SIGINT");
  expect([(await run.result).code, ws.text("a.lock")]).toEqual([0, expect.stringContaining(torrent.infoHash)]);
});

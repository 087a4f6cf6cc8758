import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Folder, recordedFiles } from "@dl/folder-sync";
import { QueueStore, removeItems } from "@dl/queue-store";
import { listFiles, MiB, sha256At, tarOf, testFile, waitFor, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { startHub } from "../../sources/test/stand-ins.js";
import { makeTorrent } from "../../torrent/test/swarms.js";
import { filesOf, scene, untilDone, untilHalfway, visibleFiles } from "./scene.js";

test.each(["the same queue", "a new queue"])("an address added again to %s is brought up to date", async (where) => {
  const { dir, file, serve, text, events } = await scene();
  const files = filesOf("changed", "edited", "lost", "same");
  const hub = await startHub(files);
  const acted = [];
  const options = { afterDownload: async (path) => void acted.push(path) };
  const add = (runner) => runner.addAddress("hf://team/set", { dir, endpoint: hub.url("") });
  let runner = await serve(options);
  await add(runner);
  await waitFor(() => runner.items().every(({ execStatus }) => execStatus === "done"));
  if (where === "a new queue") {
    await runner.stop();
    rmSync(file);
    runner = await serve(options);
  }

  files.set("changed", testFile("version 2")).set("new", testFile("new"));
  writeInto(dir, "set/edited", "my own work");
  rmSync(join(dir, "set/lost"));
  const before = hub.requests.length;
  await add(runner);
  await waitFor(() => runner.items().every(({ status, execStatus }) => status === "done" && execStatus === "done"));
  await runner.stop();
  const names = ["changed", "edited", "lost", "new", "same"];
  expect(visibleFiles(join(dir, "set"))).toEqual(names);
  expect(names.map((name) => text(`set/${name}`))).toEqual(["version 2", ...names.slice(1)]);
  const setAside = events.filter(({ type }) => type === "set-aside");
  expect(setAside.map(({ to }) => readFileSync(to, "utf8"))).toEqual(["my own work"]);
  expect(hub.requests.slice(before).filter(({ path }) => path.endsWith("/same"))).toEqual([]);
  expect(runner.items().flatMap(({ out, alreadyHere }) => (alreadyHere ? out : []))).toEqual(["same"]);
  expect(recordedFiles(new Folder(join(dir, "set"))).map(({ path }) => path)).toEqual(names);
  if (where === "the same queue") expect(acted.filter((path) => path.endsWith("same"))).toHaveLength(1);
});

test.each(["the same queue", "a new queue"])("an address of one file, in %s, replaces only its own", async (where) => {
  const { dir, serve, text } = await scene();
  const files = filesOf("config.json", "other");
  const hub = await startHub(files);
  const runner = await serve();
  async function add(content) {
    files.set("config.json", testFile(content));
    if (where === "a new queue") await runner.clear(["done"]);
    await runner.addAddress("hf://team/set/config.json", { dir: join(dir, "in"), endpoint: hub.url("") });
    await untilDone(runner);
    return listFiles(join(dir, "in")).map((name) => `${name} ${text(`in/${name}`)}`);
  }
  await add("1");
  expect(await add("2")).toEqual(["config.json 2"]);
  expect(await add("2")).toEqual(["config.json 2"]);
  writeInto(dir, "in/config.json", "mine");
  expect(await add("3")).toEqual(["config-2.json 3", "config.json mine"]);
  expect(runner.items()).toHaveLength(1);
});

test("an address leaves the items of another that is shown under the same name", async () => {
  const { origin, dir, serve } = await scene();
  const runner = await serve();
  for (const name of ["a", "b"]) {
    const listed = { group: "https://host/?id=***", entry: { listing: name }, coverage: "whole", synced: true };
    await runner.addEach([{ ...listed, url: origin.url(`/${name}`), dir, suggestedOut: name, paused: true }]);
    const file = `<file name="${name}.bin"><url>${origin.url("/1")}</url></file><file name="${name}2"><url>${origin.url("/2")}</url></file>`;
    const metalink = `<?xml version="1.0"?><metalink xmlns="urn:ietf:params:xml:ns:metalink">${file}</metalink>`;
    await runner.addAddress(Buffer.from(metalink), { dir, out: "m", paused: true });
  }
  expect(runner.items().map(({ out }) => out)).toEqual(["a", "a.bin", "a2", "b", "b.bin", "b2"]);
});

test("a URL that proves to be a folder keeps its terms, and fails while a part cannot be listed", async () => {
  const { origin, dir, serve } = await scene();
  const page = (title, ...names) =>
    `<html><title>Index of ${title}</title>${names.map((n) => `<a href="${n}">${n}</a>`)}`;
  const index = (path, ...names) =>
    origin.serve(path, testFile(page(path, ...names)), { headers: { "content-type": "text/html" } });
  const url = origin.route("/pub", (exchange) => exchange.redirect("/pub/"));
  index("/pub/", "set.tar", "notes.md", "sub/");
  origin.serve("/pub/set.tar", testFile(tarOf({ a: "a" })));
  origin.route("/pub/sub/", (exchange) => exchange.reply(500));
  const runner = await serve();
  await runner.addAddress(url, { dir, unpack: {}, exclude: ["*.md"] });
  await waitFor(() => runner.get("1").status === "failed" && runner.get("2").status === "done");
  index("/pub/sub/", "b");
  origin.serve("/pub/sub/b", testFile("b"));
  await runner.retry(["1"]);
  await waitFor(() => !runner.get("1"));
  await untilDone(runner);
  expect(visibleFiles(join(dir, "pub"))).toEqual(["a", "sub/b"]);
});

test("a group keeps its whole set, whichever of its items are removed", async () => {
  const { dir, serve } = await scene();
  const files = filesOf("a", "bb", "ccc");
  const hub = await startHub(files);
  const runner = await serve();
  const add = (more) => runner.addAddress("hf://team/set", { dir, endpoint: hub.url(""), ...more });
  const totals = () => runner.groupOf(runner.items()[0]);
  await add({ paused: true });
  await runner.unpause(["1"]);
  await waitFor(() => runner.get("1").status === "done");
  await runner.clear(["done"]);
  expect(totals()).toMatchObject({ files: 3, done: 1, bytes: 6, doneBytes: 1, missing: 0 });
  await runner.remove(["2"]);
  await runner.restore(await runner.remove(["3"]));
  await runner.unpause(["3"]);
  await untilDone(runner);
  expect(totals()).toMatchObject({ files: 3, done: 2, missing: 1, isWhole: false });

  files.delete("ccc");
  await add();
  await untilDone(runner);
  expect(totals()).toMatchObject({ files: 2, done: 2, missing: 0, isWhole: true });
});

test("an address can be listed first, and only some of its files added", async () => {
  const { dir, serve } = await scene();
  const hub = await startHub(filesOf("q4.gguf", "q8.gguf", "f16.gguf"));
  const runner = await serve();
  const listed = await runner.listAddress("hf://team/set", { dir, endpoint: hub.url("") });
  expect(runner.items()).toEqual([]);
  await runner.addListed(listed, [listed.files.findIndex(({ path, size }) => path === "q8.gguf" && size === 7)]);
  await untilDone(runner);
  expect(visibleFiles(join(dir, "set"))).toEqual(["q8.gguf"]);
  expect(runner.groupOf(runner.get("1"))).toMatchObject({ files: 1, isWhole: true });
});

test("a listing that gets no answer can be cancelled", async () => {
  const { origin, dir, serve } = await scene();
  const stopping = new AbortController();
  const url = origin.route("/pub/", () => stopping.abort());
  const listing = (await serve()).listAddress(url, { dir, signal: stopping.signal });
  await expect(listing).rejects.toMatchObject({ code: "cancelled" });
});

test.each([
  ["small", 10, "kept"],
  ["large", 2 * MiB, "kept"],
  ["small", 10, "cleared"],
])("a finished %s URL of %d bytes whose item was %s is checked when it is added again", async (_, size, fate) => {
  const { origin, dir, serve, text } = await scene();
  let content = testFile(size, { seed: 1 });
  const url = origin.route("/a.bin", (exchange) => exchange.send(content));
  const runner = await serve();
  async function add() {
    if (fate === "cleared") await runner.clear(["done"]);
    await runner.addEach([{ url, dir }]);
    await untilDone(runner);
    return runner.items().map(({ out, alreadyHere }) => [out, alreadyHere]);
  }
  await add();
  const sent = origin.sentBytes;
  expect(await add()).toEqual([["a.bin", true]]);
  expect(origin.sentBytes - sent).toBeLessThan(MiB);
  for (const seed of [2, 3]) {
    content = testFile(size, { seed });
    expect(await add()).toEqual([["a.bin", undefined]]);
    expect(await sha256At(join(dir, "a.bin"))).toBe(content.sha256());
  }
  writeInto(dir, "a.bin", "my edit");
  for (const seed of [4, 5]) {
    content = testFile(size, { seed });
    expect(await add()).toEqual([["a-2.bin", undefined]]);
    expect(await sha256At(join(dir, "a-2.bin"))).toBe(content.sha256());
  }
  await runner.stop();
  expect([listFiles(dir), text("a.bin")]).toEqual([["a-2.bin", "a.bin", "q.json"], "my edit"]);
});

test("a path that the user chose keeps their file beside it, and is then updated in place", async () => {
  const { origin, dir, serve, text } = await scene();
  writeInto(dir, "x", "mine");
  let content = testFile("one");
  const url = origin.route("/a", (exchange) => exchange.send(content));
  const runner = await serve();
  await runner.addEach([{ url, dir, out: "x", checksum: { algorithm: "sha256", hex: content.sha256() } }]);
  await untilDone(runner);
  content = testFile("two");
  expect(await runner.addEach([{ url, dir, out: "x" }])).toMatchObject([{ isNew: false, was: "done" }]);
  await untilDone(runner);
  expect([listFiles(dir).filter((name) => name.startsWith("x")), text("x"), text("x-2")]).toEqual([
    ["x", "x-2"],
    "two",
    "mine",
  ]);
});

test("a failed link that is added again with a cookie is tried with it", async () => {
  const { origin, dir, file, serve } = await scene();
  const url = origin.route("/a", (exchange) =>
    exchange.headers.cookie === "id=SECRET" ? exchange.send(testFile("a")) : exchange.reply(403),
  );
  const failures = [];
  const runner = await serve({ afterFailure: async (notice) => void failures.push(notice) });
  await runner.addEach([{ url: `${url}?key=hidden`, dir }]);
  await waitFor(() => runner.get("1").status === "failed");
  const again = { url: `${url}?key=hidden`, dir, headers: { cookie: "id=SECRET" }, renews: true };
  expect(await runner.addEach([again])).toMatchObject([{ item: { id: "1" }, was: "failed" }]);
  await untilDone(runner);
  expect(readFileSync(file, "utf8")).not.toContain("SECRET");
  expect(failures).toMatchObject([{ code: "forbidden" }]);
  expect(JSON.stringify(failures)).not.toContain("hidden");
});

test("one torrent is one download, as a file or as a link", async () => {
  const { dir, serve } = await scene();
  const torrent = makeTorrent({ "a.bin": Buffer.alloc(100), "b.bin": Buffer.alloc(100) });
  const runner = await serve({ torrents: { dht: false } });
  await runner.addAddress(`magnet:?xt=urn:btih:${torrent.infoHash.toUpperCase()}`, { dir, paused: true });
  expect((await runner.addAddress(torrent.bytes, { dir })).additions).toMatchObject([{ isNew: false }]);
  expect(runner.items()).toHaveLength(1);
});

test("a new URL is tried first, and one that fails leaves the partial", async () => {
  const { origin, dir, held, serve } = await scene();
  const { item, content } = held("big");
  const runner = await serve();
  await runner.add([{ ...item, dir }]);
  await untilHalfway(runner, "1");
  await runner.pause(["1"]);
  const [mirror, other] = [origin.serve("/mirror", content), origin.serve("/other", testFile(4 * MiB, { seed: 9 }))];
  expect(await runner.tryUrl("1", mirror)).toEqual({ lostBytes: 0 });
  expect(await runner.tryUrl("1", other)).toEqual({ lostBytes: 2 * MiB });
  await expect(runner.tryUrl("1", origin.url("/typo"))).rejects.toMatchObject({ code: "not_found" });

  await runner.edit("1", { url: origin.url("/typo") });
  await runner.unpause(["1"]);
  await waitFor(() => runner.get("1").status === "failed");
  await runner.edit("1", { url: mirror });
  await untilDone(runner);
  expect(origin.requests.at(-1).range.start).toBeGreaterThan(MiB);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
});

test("a running file that is removed and added again carries on under its name", async () => {
  const { origin, dir, file, held, serve } = await scene();
  const { url } = held("big.iso").item;
  const runner = await serve();
  await runner.addEach([{ url, dir }]);
  await untilHalfway(runner, "1");
  const removed = await runner.remove(["1"], { keepPartialsMs: 60_000 });
  await runner.addEach([{ url, dir }]);
  await runner.restore(removed);
  await untilDone(runner);
  await runner.stop();
  expect(origin.requests[1].range.start).toBeGreaterThan(MiB);
  expect(listFiles(dir)).toEqual(["big.iso", "q.json"]);
  expect(readFileSync(file, "utf8")).not.toContain("removedPartials");
});

test("a partial whose item was removed just before a kill is deleted by the next run", async () => {
  const { dir, file, held, serve, run } = await scene();
  const runner = await serve();
  await runner.add([{ ...held("big").item, dir }]);
  await untilHalfway(runner, "1");
  await runner.stop();
  await (await QueueStore.open(file)).update((queue) => removeItems(queue, ["1"]));
  expect(listFiles(dir)).toContain("big.part");
  await run();
  expect(listFiles(dir)).toEqual(["q.json"]);
  expect(readFileSync(file, "utf8")).not.toContain("big");
});

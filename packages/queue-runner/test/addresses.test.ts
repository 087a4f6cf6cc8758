import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { listFiles, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { startRegistry } from "../../sources/test/registries.js";
import { startHub, startWebFolder } from "../../sources/test/stand-ins.js";
import { startPeer } from "../../torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../torrent/test/swarms.js";
import { filesOf, scene, untilDone, visibleFiles } from "./scene.js";

afterEach(() => vi.unstubAllEnvs());

const NO_DHT = { torrents: { dht: false } };

test("a model's files are queued as a group with no token, which a later run finds again", async () => {
  const { dir, file, serve, onDisk } = await scene();
  vi.stubEnv("HF_TOKEN", "hf_SECRET");
  const files = filesOf("config.json", "onnx/m.onnx", "notes.md");
  const hub = await startHub(files, { token: "hf_SECRET" });
  const options = { dir, endpoint: hub.url(""), exclude: ["*.md"] };
  const first = await serve();
  const { additions } = await first.addAddress("hf://team/set", { ...options, paused: true });
  await first.stop();
  expect(additions.map(({ item }) => [item.group, item.out])).toEqual([
    ["hf://team/set", "config.json"],
    ["hf://team/set", "onnx/m.onnx"],
  ]);
  expect(readFileSync(file, "utf8")).not.toContain("SECRET");

  const second = await serve();
  await second.unpause(["1", "2"]);
  await untilDone(second);
  files.set("new.json", testFile("new"));
  expect((await second.addAddress("hf://team/set", options)).additions.filter(({ isNew }) => isNew)).toHaveLength(1);
  await untilDone(second);
  expect(onDisk().map(({ verified }) => verified)).toEqual([true, true, true]);
  expect(visibleFiles(join(dir, "set"))).toEqual(["config.json", "new.json", "onnx/m.onnx"]);
});

test("a queued file is checked by the sidecar that its folder lists", async () => {
  const { dir, serve, onDisk } = await scene();
  const files = filesOf("good.bin", "bad.bin");
  for (const name of ["good.bin", "bad.bin"]) files.set(`${name}.sha256`, testFile(files.get("good.bin").sha256()));
  const runner = await serve();
  await runner.addAddress((await startWebFolder(files)).url("/pub/"), { dir, include: ["*.bin"], retries: 0 });
  await waitFor(() => onDisk().every(({ status }) => status === "done" || status === "failed"));
  expect(onDisk().map(({ verified, error }) => verified ?? error.message)).toEqual([
    true,
    expect.stringContaining("bad.bin.sha256"),
  ]);
});

test("a credential that the user gives goes with an address's listing too", async () => {
  const { dir, serve } = await scene();
  const hub = await startHub(filesOf("a.txt"), { token: "mine" });
  const options = { dir, endpoint: hub.url(""), headers: { authorization: "Bearer mine" } };
  const runner = await serve();
  await runner.addAddress("hf://team/set", options);
  await untilDone(runner);
  expect(visibleFiles(join(dir, "set"))).toEqual(["a.txt"]);
});

test("a web folder's host gets at most eight connections by default", async () => {
  const { dir, serve } = await scene();
  const site = await startWebFolder(filesOf(..."abcdefghijklmnop"));
  const runner = await serve({ connectionsPerHost: 16, maxFiles: 16, raisesBulkHosts: true });
  await runner.addAddress(site.url("/pub/"), { dir });
  await untilDone(runner);
  expect(site.connections.peak).toBeLessThanOrEqual(8);
});

test("a filter that takes nothing, and a path on this machine, are refused", async () => {
  const { dir, serve } = await scene();
  const runner = await serve();
  const folder = (await startWebFolder(filesOf("a.txt"))).url("/pub/");
  await expect(runner.addAddress(folder, { dir, include: ["*.iso"] })).rejects.toThrow("matches");
  await expect(runner.addAddress(writeInto(dir, "a.meta4", "<metalink/>"), { dir })).rejects.toThrow("not a URL");
  expect(runner.items()).toEqual([]);
});

test("a listed file does not follow a link out of its folder", async () => {
  const { dir, serve } = await scene();
  const runner = await serve();
  writeInto(dir, "pub/kept", "");
  symlinkSync(tempFolder(), join(dir, "pub/away"), "junction");
  const folder = (await startWebFolder(filesOf("a.txt", "away/b.txt", "new/c.txt"))).url("/pub/");
  const { additions, problems } = await runner.addAddress(folder, { dir, paused: true });
  expect(additions.map(({ item }) => item.out).sort()).toEqual(["a.txt", "new/c.txt"]);
  expect(problems).toMatchObject([{ message: expect.stringContaining("away/b.txt leads outside") }]);
});

test("a client's URL that turns out to be a folder is not followed out by way of a link", async () => {
  const { origin, dir, serve } = await scene();
  const outside = tempFolder();
  symlinkSync(outside, join(dir, "pub"), "junction");
  const site = await startWebFolder(filesOf("a.txt"));
  const url = origin.route("/pub", (exchange) => exchange.redirect(site.url("/pub/")));
  const runner = await serve();
  await runner.add([{ url, dir, follows: true, extra: { confined: true } }]);
  await waitFor(() => runner.get("1")?.status === "failed");
  expect([runner.items().length, listFiles(outside)]).toEqual([1, []]);
});

async function seeded(script) {
  const tracker = await startTracker();
  const content = { "a.bin": Buffer.alloc(65_536, 1), "d/b.bin": Buffer.alloc(65_536, 2) };
  const torrent = makeTorrent(content, { tracker: tracker.url });
  tracker.ports.push((await startPeer(torrent, script)).port);
  return torrent;
}

test("a torrent is stored whole, shown while paused, and fetched beside a file of the user's", async () => {
  const { dir, serve, onDisk, text } = await scene();
  const torrent = await seeded();
  writeInto(dir, "set/d/b.bin", "mine");
  const first = await serve(NO_DHT);
  const [{ item }] = (await first.addAddress(torrent.bytes, { dir, paused: true, include: ["b.*"] })).additions;
  expect(first.torrentOf(item).files.map(({ selected }) => selected)).toEqual([false, true]);
  expect(first.progressOf(item).size).toBe(65_536);
  await first.stop();

  const second = await serve(NO_DHT);
  await second.unpause(["1"]);
  await untilDone(second);
  expect(listFiles(dir).filter((name) => name.startsWith("set"))).toEqual(["set-2/d/b.bin", "set/d/b.bin"]);
  expect(readFileSync(join(dir, "set-2/d/b.bin"))).toEqual(torrent.files["set/d/b.bin"]);
  expect(text("set/d/b.bin")).toBe("mine");
  expect(onDisk()[0].torrent).toEqual({
    infoHash: torrent.infoHash,
    fileCount: 2,
    include: ["b.*"],
    saved: ["d/b.bin"],
  });
  expect(second.filesOf(second.get("1"))).toEqual([join(dir, "set-2/d/b.bin")]);
});

test("a paused torrent shows its progress after a restart", async () => {
  const { dir, serve } = await scene();
  const torrent = await seeded({ has: (piece) => piece === 0 });
  const first = await serve(NO_DHT);
  await first.addAddress(torrent.bytes, { dir });
  await waitFor(() => first.progressOf(first.get("1")).ranges.length > 0);
  await first.pause(["1"]);
  await first.stop();
  const second = await serve(NO_DHT);
  const bytes = await waitFor(() => second.progressOf(second.get("1")).bytes);
  expect(second.progressOf(second.get("1")).size).toBe(131_072);
  expect(bytes).toBeLessThan(131_072);
});

test("a bulk service's files are not held to the usual four workers", async () => {
  const { origin, write, open } = await scene();
  const url = origin.route("/a", () => {});
  write([..."abcdefghijkl"].map((out, index) => ({ url, out, entry: index < 6 ? { pace: "bulk" } : undefined })));
  const runner = await open({ connectionsPerHost: undefined, usualConnections: 16 });
  await waitFor(() => runner.active().length >= 10);
});

test("removing a torrent deletes its partials", async () => {
  const { dir, serve } = await scene();
  const torrent = await seeded({ has: (piece) => piece === 0 });
  const runner = await serve(NO_DHT);
  await runner.addAddress(torrent.bytes, { dir });
  await waitFor(() => runner.progressOf(runner.get("1")).ranges.length > 0);
  await runner.remove(["1"]);
  await runner.stop();
  expect(listFiles(dir)).toEqual(["q.json"]);
});

test("an Ollama model goes straight into the folder, and its manifest ends after its blobs with the runner's own token", async () => {
  const { dir, serve } = await scene();
  const { endpoint, pushModel } = await startRegistry();
  await pushModel("library/tiny", "latest", "weights");
  mkdirSync(join(dir, "disk"), { recursive: true });
  symlinkSync(join(dir, "disk"), join(dir, "blobs"), "junction");
  const runner = await serve({ maxFiles: 1 });
  await runner.addAddress("ollama://tiny", { dir, endpoint });
  await waitFor(() => runner.items().every(({ status }) => ["done", "failed"].includes(status)));
  expect(runner.items().map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
  expect(visibleFiles(dir)).toContain("manifests/registry.ollama.ai/library/tiny/latest");
});

test("a model is queued beside one that has yet to fetch a blob of both", async () => {
  const { dir, serve } = await scene();
  const { endpoint, pushModel, state } = await startRegistry();
  await pushModel("library/one", "latest", "first", "licence");
  await pushModel("library/two", "latest", "second", "licence");
  const held = [];
  state.onBlob = (exchange) => held.push(exchange);
  const runner = await serve();
  await runner.addAddress("ollama://one", { dir, endpoint });
  const { additions } = await runner.addAddress("ollama://two", { dir, endpoint });
  expect(additions.map(({ error, isNew }) => error ?? isNew).sort()).toEqual([false, false, true, true]);
  state.onBlob = undefined;
  for (const exchange of held) exchange.reply(307, { location: exchange.path });
  await untilDone(runner);
  expect(visibleFiles(dir).filter((name) => name.startsWith("manifests/"))).toHaveLength(2);
});

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sync } from "@dl/folder-sync";
import { listInputs } from "@dl/queue-runner";
import { MiB, sha256At, tarOf, tempFolder, testFile, waitFor, zipOf } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { startHub } from "../../sources/test/stand-ins.js";
import { scene, untilDone, visibleFiles } from "./scene.js";

afterEach(() => vi.unstubAllEnvs());

const members = { "top/a.txt": "a", "top/val/b.txt": "b" };

test.each([
  ["its URL", "/set.tar", {}],
  ["its server", "/latest", { "content-disposition": "attachment; filename=set.tar" }],
  ["nothing", "/set", {}],
  ["only its server", "/labels.csv", { "content-disposition": "attachment; filename=labels.csv.tar" }],
])("an archive that %s names is unpacked, acted on, and mended when it is added again", async (_, path, headers) => {
  const { origin, dir, serve, events } = await scene();
  const url = origin.serve(path, testFile(tarOf(members)), { headers });
  const acted = [];
  const runner = await serve({ afterDownload: async (file) => void acted.push(file) });
  const folder = join(dir, "in");
  const add = () => runner.addAddress(url, { dir: folder, unpack: { strip: 1 } });
  await add();
  await waitFor(() => runner.get("1").execStatus === "done");
  const paths = [join(folder, "a.txt"), join(folder, "val/b.txt")];
  expect([runner.filesOf(runner.get("1")), acted]).toEqual([paths, paths]);
  rmSync(paths[0]);
  await add();
  await waitFor(() => runner.get("1").status === "done" && runner.get("1").execStatus === "done");
  expect([runner.items(), acted]).toMatchObject([[{ unpacked: true }], [...paths, paths[0]]]);
  expect(visibleFiles(folder)).toEqual(["a.txt", "val/b.txt"]);
  const ends = events.filter(({ event }) => event?.type === "end");
  expect([ends.length, events.reduce((sum, { count = 0 }) => sum + count, 0)]).toEqual([2, 2]);
});

test("a private address's archives are unpacked, from parts or by their chosen members", async () => {
  const { dir, serve } = await scene();
  vi.stubEnv("HF_TOKEN", "hf_mine");
  const tar = tarOf(members);
  const zip = zipOf({ "top/val/c.txt": "c", "top/big": "x".repeat(MiB) });
  const contents = { "x.tar.00": tar.subarray(0, 700), "x.tar.01": tar.subarray(700), "y.zip": zip, "notes.md": "n" };
  const files = new Map(Object.entries(contents).map(([name, content]) => [name, testFile(content)]));
  const hub = await startHub(files, { token: "hf_mine" });
  const runner = await serve();
  await runner.addAddress("hf://team/set", { dir, endpoint: hub.url(""), unpack: { members: ["top/val/**"] } });
  await waitFor(() => runner.waiting().length + runner.active().length === 0);
  expect(runner.items().map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
  expect(visibleFiles(join(dir, "set"))).toEqual(["notes.md", "top/val/b.txt", "top/val/c.txt"]);
});

test("a choice that matches nothing fails, and keeps the archive for a better one", async () => {
  const { origin, dir, serve } = await scene();
  const url = origin.serve("/set.tar", testFile(tarOf({ ...members, big: "x".repeat(2 * MiB) })));
  const runner = await serve();
  await runner.addAddress(url, { dir, unpack: { members: ["val/**"] } });
  await waitFor(() => runner.get("1").status === "failed");
  expect(runner.get("1").error.message).toContain("No member");
  await runner.addAddress(url, { dir, unpack: { members: ["top/val/**"] } });
  await untilDone(runner);
  await runner.stop();
  expect(visibleFiles(dir)).toEqual(["q.json", "top/val/b.txt"]);
  expect(origin.sentBytes).toBeLessThan(3 * MiB);
});

test("an unfinished archive that is added again as a file is not unpacked", async () => {
  const { origin, dir, serve } = await scene();
  const url = origin.serve("/set.tar", testFile(tarOf(members)));
  const runner = await serve();
  await runner.addAddress(url, { dir, unpack: {}, paused: true });
  await runner.addAddress(url, { dir, renews: true });
  await runner.unpause(["1"]);
  await untilDone(runner);
  await runner.stop();
  expect(visibleFiles(dir)).toEqual(["q.json", "set.tar"]);
});

test("a choice need match in only one of an address's archives", async () => {
  const { dir, serve } = await scene();
  const tars = { "1.tar": { "train/a": "a" }, "2.tar": { "val/b": "b" }, "3.tar": { "test/c": "c" } };
  const hub = await startHub(new Map(Object.entries(tars).map(([name, files]) => [name, testFile(tarOf(files))])));
  const runner = await serve();
  await runner.addAddress("hf://team/set", { dir, endpoint: hub.url(""), unpack: { members: ["val/**"] } });
  await untilDone(runner);
  expect(visibleFiles(join(dir, "set"))).toEqual(["val/b"]);
});

test("a member has the path of a finished item whose file has gone", async () => {
  const { origin, dir, serve, write, text } = await scene();
  write([{ url: origin.url("/old"), out: "top/a.txt", status: "done" }]);
  const runner = await serve();
  await runner.addAddress(origin.serve("/set.tar", testFile(tarOf(members))), { dir, unpack: {} });
  await untilDone(runner);
  expect(text("top/a.txt")).toBe("a");
});

test("a plain URL with a digest is copied from where this machine has its bytes", async () => {
  const { origin, dir, serve } = await scene();
  vi.stubEnv("XDG_CACHE_HOME", tempFolder());
  const content = testFile(8 * MiB);
  const request = { url: origin.serve("/a", content), dir, checksum: { algorithm: "sha256", hex: content.sha256() } };
  const runner = await serve();
  for (const out of ["first", "second"]) {
    await runner.addEach([{ ...request, out }]);
    await untilDone(runner);
  }
  expect([origin.requests.length, await sha256At(join(dir, "second"))]).toEqual([1, content.sha256()]);
});

test("a lock that is added again no longer wants the archives of its earlier version", async () => {
  const { origin, dir, serve } = await scene();
  const runner = await serve();
  const [lock, folder] = [join(tempFolder(), "set.lock"), join(dir, "in")];
  for (const version of ["1", "22"]) {
    const url = origin.serve(`/v${version}.tar`, testFile(tarOf({ x: version })));
    await sync(url, tempFolder(), { extract: true, writeLock: lock });
    for (const part of (await listInputs([lock], { dir: folder })).parts) await runner.addEach(part.requests);
    await waitFor(() => runner.waiting().length + runner.active().length === 0);
    expect(runner.items()).toMatchObject([{ url, status: "done" }]);
    expect(readFileSync(join(folder, "x"), "utf8")).toBe(version);
  }
});

test("a second request for an archive that is waiting adds to its choice of members", async () => {
  const { origin, dir, serve } = await scene();
  const url = origin.serve("/set.tar", testFile(tarOf({ a: "a", b: "b", c: "c" })));
  const runner = await serve();
  const folder = join(dir, "in");
  for (const name of ["a", "b"])
    await runner.addAddress(url, { dir: folder, paused: true, unpack: { members: [name] } });
  await runner.unpause(["1"]);
  await waitFor(() => runner.get("1").status === "done");
  expect(visibleFiles(folder)).toEqual(["a", "b"]);
});

test("a list's plain lines are unpacked as the whole addition asks, if they prove to be archives", async () => {
  const { origin, dir, serve } = await scene();
  const files = { "a.zip": zipOf({ x: "1" }), b: tarOf({ x: "2" }), "c.txt": "3", README: "4" };
  const urls = Object.entries(files).map(([name, bytes]) => origin.serve(`/${name}`, testFile(bytes)));
  const [runner, options] = [await serve(), { dir: join(dir, "in"), unpack: { subfolders: true } }];
  const listed = (lines) => listInputs([{ name: "list.txt", bytes: Buffer.from(lines.join("\n")) }], options);
  const { parts, notes } = await listed(urls);
  for (const part of parts) await runner.addEach(part.requests);
  await waitFor(() => runner.items().every(({ status }) => status === "done"));
  expect([visibleFiles(options.dir), notes]).toEqual([["README", "a/x", "b/x", "c.txt"], []]);
  expect((await listed([urls[2]])).notes).toEqual([expect.stringContaining("nothing to unpack")]);
});

test("a file that was to be unpacked says if it is no archive, and a compressed one's content can be named", async () => {
  const { origin, dir, serve } = await scene();
  const [runner, folder] = [await serve(), join(dir, "in")];
  await runner.addAddress(origin.serve("/README", testFile("1")), { dir: folder, unpack: {} });
  const url = origin.serve("/a.csv.gz", testFile(gzipSync("2")));
  await runner.addAddress(url, { dir: folder, out: "b.csv", unpack: { decompress: true } });
  await waitFor(() => runner.items().every(({ status }) => status === "done"));
  expect(runner.items().map(({ remarks }) => remarks)).toEqual([{ notArchive: true }, undefined]);
  expect(visibleFiles(folder)).toEqual(["README", "b.csv"]);
});

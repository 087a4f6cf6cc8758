import { statSync } from "node:fs";
import { join } from "node:path";
import { lock, plan, sync } from "@dl/folder-sync";
import { readManifest } from "@dl/manifest";
import { cleanUp, listFiles, startOrigin, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { startHub, startWebFolder } from "../../sources/test/stand-ins.js";

afterEach(cleanUp);

const filesIn = (folder) => listFiles(folder).filter((path) => !path.startsWith(".dropdeck"));
const echo = () => startOrigin({ fallback: (exchange) => exchange.send(testFile(exchange.path)) });

test("entries give the same lock as the lines that say the same", async () => {
  const files = new Map(["a.txt", "b.md"].map((name) => [name, testFile(name)]));
  const [origin, web, hub] = [await echo(), await startWebFolder(files), await startHub(files)];
  const archive = origin.serve("/set.tar", testFile(tarOf({ "top/x": "x", "top/y": "y" })));
  const entries = [
    { url: new URL(origin.url("/plain")) },
    { url: origin.url("/tool"), dir: "bin", executable: true, sha256: testFile("/tool").sha256() },
    { url: archive, dir: "set", extract: true, strip: 1, members: ["top/x"] },
    { url: "hf://team/set", path: "model", include: "*.txt" },
    { url: web.url("/pub/"), dir: "web", exclude: ["*.txt"] },
  ];
  const lines = [
    origin.url("/plain"),
    `${origin.url("/tool")} dir=bin executable=true sha256=${testFile("/tool").sha256()}`,
    `${archive} dir=set extract=true strip=1 members=top/x`,
    "hf://team/set out=model include=*.txt",
    `${web.url("/pub/")} follow=true dir=web exclude=*.txt`,
  ];
  const [side, folder, options] = [tempFolder(), tempFolder(), { endpoint: hub.url() }];
  await sync(entries, folder, options);
  expect(filesIn(folder)).toEqual(["bin/tool", "model/a.txt", "plain", "set/x", "web/b.md"]);
  await lock(writeInto(side, "list.txt", lines.join("\n")), join(side, "a.lock"), options);
  expect((await lock(entries, join(side, "a.lock"), { ...options, check: true })).changes.isSame).toBe(true);
});

test("an entry's headers and login are sent as they are written", async () => {
  const origin = await echo();
  await sync(
    { url: origin.url("/a"), headers: { "X-One": "a # b" }, header: "X-Two: 2", httpUser: "me", httpPasswd: "pw" },
    tempFolder(),
  );
  expect(origin.requests[0].headers).toMatchObject({
    "x-one": "a # b",
    "x-two": "2",
    authorization: `Basic ${btoa("me:pw")}`,
  });
});

test("a path is kept to the letter, and any other name gives way to it", async () => {
  const entries = [
    { url: "http://127.0.0.1:9/1/a" },
    { url: "http://127.0.0.1:9/2", out: "a" },
    { url: "http://127.0.0.1:9/3", path: "./a" },
  ];
  const folder = tempFolder();
  const { files } = await plan([...entries, { url: "http://127.0.0.1:9/4", path: "a.part" }], folder);
  expect(files.map(({ path }) => path)).toEqual(["a-3", "a-2", "a", "a.part"].map((name) => join(folder, name)));
});

test("a size of 0 is held to, though every entry has it", async () => {
  await expect(sync({ url: (await echo()).url("/a"), size: 0 }, tempFolder(), { retries: 0 })).rejects.toMatchObject({
    code: "integrity",
  });
});

test("delete takes what an entry's address has dropped", async () => {
  const files = new Map(["a", "b"].map((name) => [name, testFile(name)]));
  const [entry, folder] = [{ url: (await startWebFolder(files)).url("/pub/"), dir: "web" }, tempFolder()];
  await sync(entry, folder);
  files.delete("a");
  expect((await sync(entry, folder, { delete: true })).deleted).toEqual([join(folder, "web/a")]);
});

test("the entries that readManifest gives are taken, with any change that is a field of theirs", async () => {
  const origin = await echo();
  const list = writeInto(tempFolder(), "list.txt", `${origin.url("/1/a")} size=4\n${origin.url("/2/a")}\n`);
  const [{ entries }, folder] = [await readManifest(list), tempFolder()];
  await sync([...entries, { ...entries[0], path: "b" }, { url: origin.url("/c") }], folder);
  expect([filesIn(folder), statSync(join(folder, "b")).size]).toEqual([["a", "a-2", "b", "c"], 4]);
  await expect(sync({ ...entries[0], sha256: "0".repeat(64) }, folder)).rejects.toThrow('unknown key "sha256"');
});

test.each([
  [{ extrct: true }, 'Entry 2 has the unknown key "extrct".', "Did you mean extract?"],
  [{ bytes: 1 }, 'unknown key "bytes"', expect.stringContaining("size")],
  [{ url: undefined }, "Entry 2 has no url."],
  [{ url: "a.txt" }, "Entry 2: "],
  [{ sha256: "" }, "Entry 2: Its sha256= is empty."],
  [{ md5: null }, "a value for md5"],
  [{ extract: "perhaps" }, "neither true nor false"],
  [{ path: "a", dir: "b" }, "Give one or the other."],
  [{ path: "/etc/a" }, "leads outside"],
  [{ path: ".dropdeck/a" }, "collides"],
  [{ headers: new Headers() }, "not a plain object"],
])("the entry %j is refused before anything is fetched", async (keys, message, hint) => {
  const origin = await echo();
  const sources = [origin.url("/first"), { url: origin.url("/a"), ...keys }];
  await expect(sync(sources, tempFolder())).rejects.toMatchObject({
    code: "validation",
    message: expect.stringContaining(message),
    ...(hint && { hint }),
  });
  expect(origin.requests).toEqual([]);
});

const entriesAt = (...paths) => paths.map((path, index) => ({ url: `http://127.0.0.1:9/${index}`, path }));

test.each([
  ["a", "a/b"],
  ["a/b/c", "a/b"],
])("a file at %s and one at %s are refused together", async (...paths) => {
  await expect(plan(entriesAt(...paths), tempFolder())).rejects.toThrow(`Entry 2 has the path ${paths[1]}, which`);
});

test("files' paths that differ only by case are refused where the disk would take them for one", async () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("linux");
  expect((await plan(entriesAt("a", "A"), tempFolder())).files).toHaveLength(2);
  platform.mockReturnValue("darwin");
  await expect(plan(entriesAt("a", "A"), tempFolder())).rejects.toThrow("Entry 2 has the path A, which collides");
  expect((await plan(entriesAt("d/a", "D/b"), tempFolder())).files).toHaveLength(2);
  platform.mockRestore();
});

test("a file may lie in the folder that an address's path names", async () => {
  const [web, folder] = [await startWebFolder(new Map([["a", testFile("a")]])), tempFolder()];
  const files = [
    { url: web.url("/pub/"), follow: true, path: "set" },
    { url: (await echo()).url("/b"), path: "set/b" },
  ];
  await sync(files, folder);
  expect(filesIn(folder)).toEqual(["set/a", "set/b"]);
});

test("a web URL and a path that both end in a slash are folders", async () => {
  const [web, folder] = [await startWebFolder(new Map([["a", testFile("a")]])), tempFolder()];
  await sync({ url: web.url("/pub/"), path: "set/" }, folder);
  expect(filesIn(folder)).toEqual(["set/a"]);
});

test("no sources are an empty list, but no reason to delete or to write a lock", async () => {
  const folder = tempFolder();
  expect([(await sync([], folder)).files, (await plan([], folder)).files]).toEqual([[], []]);
  await expect(sync([], folder, { delete: true })).rejects.toMatchObject({ code: "validation" });
  await expect(lock([], join(folder, "a.lock"))).rejects.toMatchObject({ code: "validation" });
  await expect(sync([], folder, { writeLock: join(folder, "a.lock") })).rejects.toMatchObject({ code: "validation" });
});

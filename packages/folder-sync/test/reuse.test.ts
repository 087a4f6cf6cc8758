import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { plan, sync } from "@dl/folder-sync";
import {
  cleanUp,
  MiB,
  type Origin,
  sha256At,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  writeInto,
} from "@dl/test-origin";
import { afterEach, beforeEach, expect, test, vi } from "vitest";

const bytes = Buffer.alloc(8 * MiB, "weights");
const file = testFile(bytes);
const checksum = `sha256:${file.sha256()}`;
let origin: Origin;
let cache = "";
beforeEach(async () => {
  origin = await startOrigin({ fallback: (exchange) => exchange.send(file) });
  cache = tempFolder();
  vi.stubEnv("XDG_CACHE_HOME", cache);
});
afterEach(() => {
  vi.unstubAllEnvs();
  return cleanUp();
});

const entry = (path, fields) => ({ url: origin.url(`/${path}`), path, checksum, ...fields });
const asked = () => [...new Set(origin.requests.splice(0).map(({ path }) => path))];
const fetched = async (path = "first.bin", folder = tempFolder()) => {
  await sync(entry(path), folder);
  asked();
  return join(folder, path);
};

test("another folder's file is copied, not linked, and the plan says so", async () => {
  const first = await fetched();
  chmodSync(first, 0o400);
  const folder = tempFolder();
  expect((await plan(entry("d/second.bin"), folder)).files).toMatchObject([{ state: "reused" }]);
  const { files } = await sync(entry("d/second.bin"), folder);
  expect([files, asked(), readdirSync(join(folder, "d"))]).toMatchObject([
    [{ reused: true, verified: true }],
    [],
    ["second.bin"],
  ]);
  expect(await sha256At(files[0].path)).toBe(file.sha256());
  expect([statSync(files[0].path).nlink, statSync(files[0].path).mode & 0o200]).toEqual([1, 0o200]);
  expect((await sync(entry("d/second.bin"), folder)).files).toMatchObject([{ status: "skipped" }]);
});

test("with no usable cache, equal files are still fetched once, and a renamed one not at all", async () => {
  vi.stubEnv("XDG_CACHE_HOME", writeInto(cache, "a-file", ""));
  const folder = tempFolder();
  await sync([entry("a"), entry("b", { size: file.size }), entry("c")], folder);
  expect(asked()).toEqual(["/a"]);
  expect([(await sync(entry("renamed"), folder)).files[0].reused, asked()]).toEqual([true, []]);
});

test("when the first of two equal files fails, the second is fetched", async () => {
  origin.route("/a", (exchange) => exchange.reply(404));
  const folder = tempFolder();
  await expect(sync([entry("a"), entry("b")], folder)).rejects.toMatchObject({
    failures: [{ path: join(folder, "a") }],
  });
  expect(await sha256At(join(folder, "b"))).toBe(file.sha256());
});

test("a copy that has gone bad behind its stamp falls back to the network", async () => {
  const first = await fetched();
  const { mtime } = statSync(first);
  writeFileSync(first, "X", { flag: "r+" });
  utimesSync(first, mtime, mtime);
  const { files } = await sync(entry("second.bin"), tempFolder());
  expect([files[0].reused, asked(), await sha256At(files[0].path)]).toEqual([
    undefined,
    ["/second.bin"],
    file.sha256(),
  ]);
});

test("a file of the user's that is in a copy's way is set aside", async () => {
  await fetched();
  const folder = tempFolder();
  writeInto(folder, "second.bin", "mine");
  const { setAside } = await sync(entry("second.bin"), folder);
  expect([await sha256At(setAside[0].to), asked()]).toEqual([testFile("mine").sha256(), []]);
});

test.each([{ noReuse: true }, { force: true }])("%j fetches it again", async (options) => {
  await fetched();
  await sync(entry("second.bin"), tempFolder(), options);
  expect(asked()).toEqual(["/second.bin"]);
});

test("an archive that is on this machine is unpacked from there", async () => {
  const archive = testFile(tarOf({ "in.bin": bytes }));
  const source = { url: origin.serve("/a.tar", archive), path: "a.tar", checksum: archive.sha256() };
  await sync(source, tempFolder());
  asked();
  const folder = tempFolder();
  await sync(source, folder, { extract: true });
  expect([await sha256At(join(folder, "in.bin")), asked()]).toEqual([file.sha256(), []]);
});

test("a CRC never identifies a file", async () => {
  const byCrc = { checksum: `crc32:${crc32(bytes).toString(16).padStart(8, "0")}` };
  await sync([entry("a", byCrc), entry("b", byCrc)], tempFolder());
  expect(asked().sort()).toEqual(["/a", "/b"]);
});

test("Hugging Face's cache is a source", async () => {
  writeInto(cache, `huggingface/hub/models--a--b/blobs/${file.sha256()}`, bytes);
  expect([(await sync(entry("a"), tempFolder())).files[0].reused, asked()]).toEqual([true, []]);
});

test("an index of version 1 is read past a torn line, and a full page loses its older half", async () => {
  const path = writeInto(tempFolder(), "old.bin", bytes);
  utimesSync(path, 1_700_000_000, 1_700_000_000);
  const places = join(cache, "dropdeck/index-v1/places");
  mkdirSync(places, { recursive: true });
  const page = join(places, `${file.sha256().slice(0, 2)}.jsonl`);
  cpSync(join(import.meta.dirname, "fixtures/index-v1.jsonl"), page);
  const stored = readFileSync(page, "utf8").replace("/data/old.bin", JSON.stringify(path).slice(1, -1));
  writeFileSync(page, `\n${JSON.stringify({ digest: "md5:0", path: "x".repeat(200) })}`.repeat(300) + stored);
  expect([(await sync(entry("a"), tempFolder())).files[0].reused, asked()]).toEqual([true, []]);
  expect(statSync(page).size).toBeLessThan(40_000);
});

import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sync, verify } from "@dl/folder-sync";
import { cleanUp, startOrigin, tarOf, tempFolder, testFile, writeInto, zipOf } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startWebFolder } from "../../sources/test/stand-ins.js";

afterEach(cleanUp);

const HASTY = { retries: 0 };
const UNFINISHED = "did not finish";

/** A whole folder, and a server that has gone since. */
async function offline(sourcesOn, options) {
  const files = new Map([
    ["a", testFile("a")],
    ["d/set.tar", testFile(tarOf({ b: "b" }))],
    ["set.zip", testFile(zipOf({ c: "c", e: "e" }))],
  ]);
  const [web, folder] = [await startWebFolder(files), tempFolder()];
  await sync(sourcesOn(web), folder, options);
  await web.stop();
  const fail = (sources = sourcesOn(web), more) =>
    expect(sync(sources, folder, { ...HASTY, ...options, ...more })).rejects.toMatchObject({ code: "network" });
  return { web, folder, fail };
}

test.each([
  ["a URL", (web) => web.url("/pub/a")],
  ["an archive", (web) => web.url("/pub/d/set.tar"), { extract: true }],
  ["some members of a zip", (web) => web.url("/pub/set.zip"), { members: "c" }],
  ["a file that its server names", (web) => web.url("/pub/a"), { contentDisposition: true }],
  ["an address", (web) => web.url("/pub/")],
  ["an entry's address beside a URL", (web) => [{ url: web.url("/pub/d/"), dir: "d" }, web.url("/pub/a")]],
])("a folder of %s still verifies after a sync that could not reach its server", async (_, sourcesOn, options) => {
  const { folder, fail } = await offline(sourcesOn, options);
  const before = await verify(folder);
  await fail();
  expect(await verify(folder)).toEqual(before);
});

test.each([
  ["a new file", (web) => [[web.url("/pub/a"), web.url("/pub/new")]]],
  ["other bytes", (web) => [{ url: web.url("/pub/a"), sha256: "0".repeat(64) }]],
  ["an address that the folder never had", (web) => [web.url("/pub/d/")]],
  ["more of an address", (web) => [web.url("/pub/"), { exclude: [] }]],
])("it does not if that sync wanted %s", async (_, callOn) => {
  const { web, folder, fail } = await offline((web) => web.url("/pub/"), { exclude: "*.tar" });
  await fail(...callOn(web));
  await expect(verify(folder)).rejects.toMatchObject({ code: "integrity" });
});

const onWindows = process.platform === "win32";
const [ARCHIVE, SUMS] = ["/pub/d/set.tar", `${"0".repeat(64)}  a\n`];

test.for([
  ["an archive kept", ARCHIVE, { extract: true }, { keepArchive: true }],
  ["a file executable", "/pub/a", {}, { executable: true }],
  ["members executable", ARCHIVE, { extract: true }, { executable: true }],
  ["an address's files executable", "/pub/", {}, { executable: true }],
  ["more members of a zip", "/pub/set.zip", { members: "c" }, { members: "*" }],
  ["a size of an address's file", "/pub/", { include: "a" }, { size: 2 }],
])("nor if it wanted %s as well", async ([, path, keys, more], { skip }) => {
  skip(onWindows && !!more.executable, "Windows has no execute bit.");
  const { web, folder, fail } = await offline((web) => ({ url: web.url(path), ...keys }));
  await fail({ url: web.url(path), ...keys, ...more });
  await expect(verify(folder)).rejects.toMatchObject({ code: "integrity" });
});

test.each([
  [false, undefined],
  [undefined, false],
])("nor if an address's extract went from %s to %s, under that option", async (before, after) => {
  const { web, folder, fail } = await offline((web) => ({ url: web.url("/pub/"), extract: before }), { extract: true });
  await fail({ url: web.url("/pub/"), extract: after });
  await expect(verify(folder)).rejects.toThrow(UNFINISHED);
});

test("nor if it held an address's files to a checksum file", async () => {
  const { folder, fail } = await offline((web) => web.url("/pub/"));
  await fail(undefined, { checksums: writeInto(tempFolder(), "SHA256SUMS", SUMS) });
  await expect(verify(folder)).rejects.toThrow(UNFINISHED);
});

test.each([
  ["deleted", "b"],
  ["replaced", "a"],
])("nor if another sync has %s an address's file since", async (_, name) => {
  const [web, origin] = [await startWebFolder(new Map([["a", testFile("a")]])), await startOrigin()];
  const [side, folder] = [tempFolder(), tempFolder()];
  const syncLine = (line) => sync(writeInto(side, "list.txt", line), folder, { ...HASTY, delete: true });
  await syncLine(`${web.url("/pub/")} follow=true`);
  await syncLine(origin.serve(`/${name}`, testFile("other")));
  await web.stop();
  await expect(syncLine(`${web.url("/pub/")} follow=true`)).rejects.toMatchObject({ code: "network" });
  await expect(verify(folder)).rejects.toThrow(UNFINISHED);
});

test("a file that was seen to have changed is missed until it comes, whatever fails in between", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const url = origin.serve("/a", testFile("old"));
  await sync(url, folder);
  origin.serve("/a", testFile(100_000), { dropAfterBytes: 0 });
  await expect(sync(url, folder, HASTY)).rejects.toThrow();
  await expect(verify(folder)).rejects.toThrow(UNFINISHED);
  await origin.stop();
  await expect(sync(url, folder, HASTY)).rejects.toMatchObject({ code: "network" });
  await expect(verify(folder)).rejects.toThrow(UNFINISHED);
});

test("so is a zip whose server answered for a new version, and then went", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const zipWith = (c) => testFile(zipOf({ c, d: "d" }));
  const url = origin.serve("/a.zip", zipWith("old"));
  await sync(url, folder, { members: "c" });
  origin.route("/a.zip", (exchange) =>
    exchange.send(zipWith("newer"), exchange.headers.range === "bytes=0-0" ? {} : { dropAfterBytes: 0 }),
  );
  await expect(sync(url, folder, { ...HASTY, members: "c" })).rejects.toMatchObject({ code: "network" });
  await expect(verify(folder)).rejects.toMatchObject({ hint: expect.stringContaining(UNFINISHED) });
});

test("a stored note of a finished sync still vouches for its address", async () => {
  const [proxy, folder] = [await startOrigin(), tempFolder()];
  await proxy.stop();
  cpSync(join(import.meta.dirname, "fixtures/finished-v1"), join(folder, ".dropdeck"), { recursive: true });
  writeFileSync(join(folder, "a.txt"), "hello\n");
  const unreached = sync("http://example.com/pub/", folder, { ...HASTY, proxy: proxy.url("/") });
  await expect(unreached).rejects.toMatchObject({ code: "network" });
  expect((await verify(folder)).files).toMatchObject([{ status: "ok" }]);
});

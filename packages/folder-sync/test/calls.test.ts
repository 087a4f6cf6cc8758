import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DownloadError, plan, SyncError, sync, verify } from "@dl/folder-sync";
import { cleanUp, gate, MiB, startOrigin, tarOf, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";

afterEach(() => {
  vi.restoreAllMocks();
  return cleanUp();
});

test("sync takes URLs, lists and entries together, reports its progress, and prints nothing", async () => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(testFile(exchange.path)) });
  const folder = join(tempFolder(), "out");
  const list = writeInto(tempFolder(), "list.txt", `${origin.url("/b")}\n${origin.url("/c.md")}\n`);
  const checksum = `md5:${createHash("md5").update("/d").digest("hex")}`;
  const sources = [new URL(origin.url("/a")), list, { url: origin.url("/d"), path: "e/d", checksum }];
  const planned = await plan(sources, folder, { exclude: "*.md" });
  expect([planned.files.map(({ state }) => state), existsSync(folder)]).toEqual([["new", "new", "new"], false]);

  const printed = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write"));
  const onProgress = vi.fn();
  const { files } = await sync(sources, folder, { exclude: ["*.md"], rate: "1m", retries: 2, onProgress });
  expect(files.map(({ path, verified }) => [path, verified])).toEqual([
    [join(folder, "a"), false],
    [join(folder, "b"), false],
    [join(folder, "e/d"), true],
  ]);
  expect(onProgress.mock.lastCall[0]).toMatchObject({ endedFiles: 3, expectedFiles: 3, fetchedBytes: 6 });
  expect(printed.flatMap(({ mock }) => mock.calls)).toEqual([]);

  expect((await verify(folder)).files).toHaveLength(3);
  writeInto(folder, "b", "/x");
  await expect(verify(folder)).rejects.toMatchObject({ code: "integrity", failures: [{ path: join(folder, "b") }] });
});

test("an archive's members are the files, on the first call and the next", async () => {
  const url = (await startOrigin()).serve("/set.tar", testFile(tarOf({ "d/a": "a", b: "b" })));
  const folder = tempFolder();
  for (const status of ["downloaded", "skipped"]) {
    expect((await sync(url, folder, { extract: true })).files).toMatchObject([
      { path: join(folder, "b"), status, size: 1, sha256: testFile("b").sha256() },
      { path: join(folder, "d/a"), status },
    ]);
  }
});

test("a failure rejects with every cause and no secret, once the rest is in place", async () => {
  const origin = await startOrigin();
  const folder = tempFolder();
  const sources = [origin.serve("/a", testFile("a")), origin.url("/gone?token=hunter2"), origin.url("/no-folder/")];
  const error = await sync(sources, folder).catch((thrown) => thrown);
  expect([error instanceof SyncError, error instanceof DownloadError, error.code]).toEqual([true, true, "not_found"]);
  expect(error.failures.map(({ url }) => url)).toEqual([origin.url("/gone?token=***"), origin.url("/no-folder/")]);
  expect([error.message.includes("hunter2"), existsSync(join(folder, "a"))]).toEqual([false, true]);
});

test.each([
  [{ exlude: "a" }, 'There is no option "exlude".'],
  [{ rate: "fast" }, 'rate: "fast" is not a rate.'],
  [{ delete: "no" }, "delete: Give true or false."],
  [{ include: [{}] }, "include: Give a text, or an array of them."],
])("%j is refused", async (options, message) => {
  await expect(sync("http://127.0.0.1:9/a", tempFolder(), options)).rejects.toThrow(message);
});

test("whatever goes wrong, each call rejects with a DownloadError", async () => {
  const [url, below] = ["http://127.0.0.1:9/a", join(writeInto(tempFolder(), "file", ""), "out")];
  const calls = [sync, plan].flatMap((call) => [call(url, below), call(url, 1), call(null, "x"), call(url, "x", null)]);
  const errors = await Promise.all([...calls, verify(below), verify()].map((call) => call.catch((error) => error)));
  expect(errors.filter((error) => !(error instanceof DownloadError))).toEqual([]);
});

test("an entry cannot leave the folder, or share a path", async () => {
  const url = (await startOrigin()).serve("/a", testFile("a"));
  const root = tempFolder();
  await expect(sync({ url, path: "../a" }, join(root, "out"))).rejects.toThrow("leads outside");
  await expect(
    sync(
      [url, url].map((each) => ({ url: each, path: "a" })),
      root,
    ),
  ).rejects.toThrow("Two entries");
  expect(existsSync(join(root, "a"))).toBe(false);
});

test("the signal, or a listener that throws, stops it with no file under a final name", async () => {
  const hold = { afterBytes: 1000, until: gate().opened };
  const url = (await startOrigin()).serve("/a", testFile(MiB), { hold });
  const [folder, stop] = [tempFolder(), new AbortController()];
  const onceBegun = (act) => (event) => event.type === "transfer" && event.event.type === "response" && act();
  const stopped = sync(url, folder, { signal: stop.signal, onEvent: onceBegun(() => stop.abort()) });
  await expect(stopped).rejects.toMatchObject({ code: "cancelled" });
  await expect(sync(url, folder, { onEvent: onceBegun(() => JSON.parse("{")) })).rejects.toThrow(SyntaxError);
  expect(existsSync(join(folder, "a"))).toBe(false);
});

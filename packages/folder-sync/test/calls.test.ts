import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { DownloadError, lock, plan, SyncError, sync, verify } from "@dl/folder-sync";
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

test("the parts of an archive that is kept are among the files", async () => {
  const [origin, folder, tar] = [await startOrigin(), tempFolder(), tarOf({ b: "b" })];
  const parts = [tar.subarray(0, 1500), tar.subarray(1500)].map((bytes) => testFile(bytes));
  const urls = parts.map((part, index) => origin.serve(`/a.tar.0${index}`, part));
  const entries = urls.map((url) => ({ url, extract: true, keepArchive: true }));
  expect((await sync(entries, folder)).files).toMatchObject([
    ...parts.map((part, index) => ({ path: join(folder, `a.tar.0${index}`), size: part.size, sha256: part.sha256() })),
    { path: join(folder, "b") },
  ]);
});

test("an archive that another run holds only to unpack it is not among the files", async () => {
  const [origin, folder, unpacked, release] = [await startOrigin(), tempFolder(), gate(), gate()];
  const url = origin.serve("/set.tar", testFile(tarOf({ b: "b" })));
  const slow = (await startOrigin()).serve("/slow", testFile(MiB), {
    hold: { afterBytes: 1000, until: release.opened },
  });
  const onEvent = ({ type }) => type === "file" && unpacked.open();
  const first = sync([{ url, extract: true }, slow], folder, { onEvent });
  await unpacked.opened;
  await expect(sync(url, folder, { members: "none" })).rejects.toThrow("No member is left");
  expect(existsSync(join(folder, "set.tar"))).toBe(true);
  release.open();
  expect((await first).files.map(({ path }) => basename(path))).not.toContain("set.tar");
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

test("each file and each failure says which source it came from, and the error has what did arrive", async () => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(testFile(exchange.path)) });
  const gone = origin.route("/gone", (exchange) => exchange.reply(404));
  const [side, folder] = [tempFolder(), tempFolder()];
  await lock(origin.url("/locked"), join(side, "a.lock"));
  const sources = [
    origin.url("/url"),
    writeInto(side, "list.txt", `${gone}\n${origin.url("/listed")}\nhtp://slip/a.txt\n`),
    origin.url("/series-{1..1}"),
    { url: origin.serve("/set.tar", testFile(tarOf({ member: "m" }))), extract: true },
    join(side, "a.lock"),
    { name: "in memory", bytes: Buffer.from(origin.url("/document")) },
    origin.url("/second-url"),
  ];
  const options = { list: writeInto(side, "more.txt", origin.url("/more")) };
  const { failures, result } = await sync(sources, folder, options).catch((thrown) => thrown);
  expect(failures.map(({ input, line }) => [input, line])).toEqual([
    [1, 1],
    [1, 3],
  ]);
  const inputs = { url: 0, listed: 1, "series-1": 2, member: 3, locked: 4, document: 5, "second-url": 6, more: 7 };
  expect(Object.fromEntries(result.files.map(({ path, input }) => [basename(path), input]))).toEqual(inputs);
  expect((await plan([sources[2], sources[0]], folder)).files.map(({ input }) => input)).toEqual([1, 0]);
});

test("a plan's failures say so too", async () => {
  const origin = await startOrigin();
  const sources = [origin.url("/a"), { url: origin.serve("/b.zip", testFile("no zip".repeat(100))), members: "c" }];
  await expect(plan(sources, tempFolder())).rejects.toMatchObject({ failures: [{ input: 1 }] });
});

test("progress counts the sizes that sources and servers give, of files that are fetched or found", async () => {
  const [origin, folder, release] = [await startOrigin(), tempFolder(), gate()];
  const hold = { afterBytes: 1000, until: release.opened };
  const sources = [
    { url: origin.serve("/stated", testFile(MiB), { hold }), size: MiB },
    origin.serve("/told", testFile(2 * MiB), { hold }),
  ];
  const onProgress = vi.fn(({ totalBytes }) => totalBytes === 3 * MiB && release.open());
  await sync(sources, folder, { onProgress });
  expect(onProgress.mock.calls.find(([{ totalBytes }]) => totalBytes === 3 * MiB)[0].doneBytes).toBeLessThan(MiB);
  await sync(sources, folder, { onProgress, exec: "exit 1" }).catch(() => {});
  expect(onProgress.mock.lastCall[0]).toMatchObject({ doneBytes: 3 * MiB, totalBytes: 3 * MiB, fetchedBytes: 0 });
  expect(onProgress.mock.lastCall[0]).toMatchObject({ endedFiles: 2, expectedFiles: 2, failedFiles: 2 });
});

test("notes, errors and hints name options, in results and in events", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const page = origin.serve("/a.bin", testFile("<!doctype html><html></html>"), {
    headers: { "content-type": "text/html" },
  });
  const sources = [origin.serve("/download", testFile("a")), page];
  const events = [];
  const error = await sync({ name: "list", bytes: Buffer.from(`${sources[0]}?1\n${sources[0]}?2\n${page}`) }, folder, {
    onEvent: (event) => events.push(event),
  }).catch((thrown) => thrown);
  const hints = [
    error.hint,
    error.failures[0].error.hint,
    events.find(({ outcome }) => outcome?.error).outcome.error.hint,
  ];
  expect(hints).toEqual(Array(3).fill(expect.stringContaining("use `allowHtml`.")));
  const notes = [error.result.notes[0], events[0].message, (await plan(sources[0], folder)).notes[0]];
  expect(notes).toEqual(Array(3).fill(expect.stringContaining("`contentDisposition` takes")));
  await expect(plan(page, folder, { force: true, skipExisting: true })).rejects.toThrow("`force` and `skipExisting`");
  await expect(lock(page, join(folder, "a.lock"), { check: true })).rejects.toMatchObject({
    hint: expect.stringContaining("without `check`"),
  });
  await expect(verify(folder, { shard: "1/2" })).rejects.toThrow("`shard` needs");
});

test("skipExisting does not keep a file from the digest that it is given", async () => {
  const [origin, folder, file] = [await startOrigin(), tempFolder(), testFile("right")];
  const url = origin.serve("/a", file);
  const path = writeInto(folder, "a", "wrong");
  const run = async () => (await sync(url, folder, { skipExisting: true, sha256: file.sha256() })).files;
  expect([await run(), readFileSync(path, "utf8")]).toMatchObject([
    [{ status: "downloaded", verified: true }],
    "right",
  ]);
  expect([await run(), origin.requests.length]).toMatchObject([[{ status: "skipped", verified: true }], 1]);
});

test("it says that nothing was deleted only if a failure kept it from deleting", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const url = origin.serve("/a", testFile("a"));
  async function notesOf(lines, options) {
    const run = sync(writeInto(folder, "list.txt", lines.join("\n")), join(folder, "out"), {
      delete: true,
      ...options,
    });
    return (await run.catch(({ result }) => result)).notes;
  }
  expect(await notesOf([url], { exec: "exit 1" })).toEqual([]);
  expect(await notesOf([url, origin.url("/gone")])).toEqual([expect.stringContaining("Nothing was deleted")]);
});

test.each([
  [{ exlude: "a" }, 'There is no option "exlude".'],
  [{ rate: "fast" }, 'rate: "fast" is not a rate.'],
  [{ delete: "no" }, "delete: Give true or false."],
  [{ signal: new AbortController() }, "signal: Give an AbortSignal."],
  [{ onProgress: true }, "onProgress: Give a function."],
  [{ include: [{}] }, "include: Give a text, or an array of them."],
])("%j is refused", async (options, message) => {
  await expect(sync("http://127.0.0.1:9/a", tempFolder(), options)).rejects.toThrow(message);
});

test("plan takes all that sync does, with a list as a file: URL, and is stopped by the signal", async () => {
  const list = pathToFileURL(writeInto(tempFolder(), "a list.txt", "http://127.0.0.1:9/a"));
  expect((await plan(list, tempFolder(), { onProgress() {}, onEvent() {} })).files).toMatchObject([{ state: "new" }]);
  await expect(plan(list, tempFolder(), { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });
});

test("verify says what to do about a file that only an unfinished sync wanted", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  await expect(sync([origin.serve("/a", testFile("a")), origin.url("/gone")], folder)).rejects.toThrow(SyncError);
  await expect(verify(folder)).rejects.toMatchObject({ hint: expect.stringContaining("if it is no longer wanted") });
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

test("verify stops on its signal, and holds nothing against the folder", async () => {
  const folder = tempFolder();
  await sync((await startOrigin()).serve("/a", testFile("a")), folder);
  const stop = new AbortController();
  const checking = verify(folder, { signal: stop.signal });
  stop.abort();
  await expect(checking).rejects.toMatchObject({ code: "cancelled" });
  expect((await verify(folder, { signal: new AbortController().signal })).files).toMatchObject([{ status: "ok" }]);
});

test("a name that looks like a flag stays as it is in a message", async () => {
  const [folder, url] = [tempFolder(), (await startOrigin()).serve("/a", testFile("a"))];
  await expect(sync("--force", folder)).rejects.toThrow("Cannot read --force:");
  const twins = [1, 2].map(() => ({ url, path: "a --force" }));
  await expect(plan(twins, folder)).rejects.toThrow("the path a --force.");
  writeInto(folder, "b --force/mine", "");
  const list = writeInto(tempFolder(), "list.txt", `${url}\n  out=b --force\n`);
  await expect(sync(list, folder)).rejects.toThrow("b --force is a folder.");
});

import { createHash } from "node:crypto";
import { readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, gate, listFiles, MiB, sha256At, startOrigin, testFile, waitFor, writeInto } from "@dl/test-origin";
import { isStalled, killDownload, releaseReservation, startDownloads, uniquePath } from "raycast-downloader";
import { afterAll, beforeAll, expect, test } from "vitest";
import { isolate, sabotagedRunner, scene } from "./harness.js";

beforeAll(isolate);
afterAll(cleanUp);

test("a download completes with its digest and meta, and leaves nothing but the file", async () => {
  const { origin, file, out, outputPath, start, wait } = await scene();
  const options = { sha256: file.sha256(), expectedBytes: file.size, meta: { n: 1 } };
  const { id, pid, statusPath } = await start({ url: origin.serve("/a", file), ...options });
  const names = { filename: "a.bin", outputPath, partPath: `${outputPath}.part` };
  expect(JSON.parse(readFileSync(statusPath, "utf8"))).toMatchObject({ schema: 1, id, pid, ...names });
  expect(await wait(id)).toMatchObject({
    state: "completed",
    bytesDownloaded: file.size,
    sha256: file.sha256(),
    meta: { n: 1 },
  });
  expect([await sha256At(outputPath), listFiles(out)]).toEqual([file.sha256(), ["a.bin"]]);
});

test.each([0, 5, 2 * MiB])("a reserved name is accepted for a file of %i bytes", async (size) => {
  const { origin, out, run } = await scene();
  const outputPath = uniquePath(out, "a.bin", { reserve: true });
  expect((await run({ url: origin.serve("/a", testFile(size)), outputPath })).state).toBe("completed");
  expect([statSync(outputPath).size, listFiles(out)]).toEqual([size, ["a.bin"]]);
});

test("a name that the command reserved by hand is used, or given back", async () => {
  const { origin, file, out, run } = await scene();
  for (const name of ["a.bin.part", "b.bin.part"]) writeInto(out, name, "");
  expect((await run({ url: origin.serve("/a", file) })).state).toBe("completed");
  releaseReservation(join(out, "b.bin"));
  expect(listFiles(out)).toEqual(["a.bin"]);
});

test.each(["older than the command", "beside an empty file"])("an empty .part that is %s stays", async (kind) => {
  const { origin, file, out, outputPath, run } = await scene();
  writeInto(out, "a.bin.part", "");
  if (kind === "beside an empty file") writeInto(out, "a.bin", "");
  else utimesSync(`${outputPath}.part`, 1e9, 1e9);
  releaseReservation(outputPath);
  expect((await run({ url: origin.serve("/a", file) })).state).toBe("completed");
  expect([statSync(`${outputPath}.part`).size, await sha256At(outputPath)]).toEqual([0, file.sha256()]);
});

test.each([5, 2 * MiB])("a file that takes a free name during a download of %i bytes stays", async (size) => {
  const { origin, out, outputPath, start, wait } = await scene();
  const hold = gate();
  const { id } = await start({
    url: origin.serve("/a", testFile(size), { hold: { afterBytes: 1, until: hold.opened } }),
  });
  await waitFor(() => origin.requests.length > 0);
  writeInto(out, "a.bin", "mine");
  hold.open();
  await expect(wait(id)).rejects.toMatchObject({ code: "conflict" });
  expect(readFileSync(outputPath, "utf8")).toBe("mine");
});

test.each([
  [{ headers: { Range: "bytes=1-" } }, "Range"],
  [{ headers: { "if-range": "x" } }, "if-range"],
  [{ headers: { a: "secret\r\nb: c" } }, "value of the a header"],
  [{ headers: new Headers({ a: "secret" }) }, "plain object"],
  [{ url: "ftp://127.0.0.1/a?secret" }, "ftp"],
  [{ mirrors: ["nowhere"] }, "not a URL"],
  [{ id: "../a" }, "not a valid id"],
  [{ sha256: "abc" }, "sha256"],
  [{ connections: 0 }, "connections"],
  [{ expectedBytes: "12" }, "expectedBytes"],
  [{ limitRateBytes: "fast" }, "limitRateBytes"],
  [{ meta: () => {} }, "meta"],
  [{ user: "secret" }, "name:password"],
  [{ outputPath: undefined }, "nowhere to save"],
  [{ outputPath: "~" }, "names a folder"],
  [{ outputDir: "~" }, "Both"],
])("%j is refused before anything starts", async (options, words) => {
  const { origin, out, statusDir, start } = await scene();
  const error = await start({ url: origin.url("/a"), ...options }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "validation", message: expect.stringContaining(words) });
  expect(error.message).not.toContain("secret");
  expect([...listFiles(out), ...listFiles(statusDir)]).toEqual([]);
});

test.each([
  [404, "not_found", {}],
  [410, "url_expired", {}],
  [202, "pending", {}],
  [204, "http_client", {}],
  [300, "http_client", {}],
  [304, "http_client", {}],
  [302, "http_client", { followRedirects: false }],
])("HTTP %i fails as %s, and publishes nothing", async (httpStatus, code, options) => {
  const { origin, out, start, wait } = await scene();
  const url = origin.route("/a", (exchange) =>
    exchange.reply(httpStatus, httpStatus === 302 ? { location: "/b" } : {}),
  );
  await expect(wait((await start({ url, retries: 0, ...options })).id)).rejects.toMatchObject({
    name: "DownloadError",
    code,
    httpStatus,
  });
  expect(listFiles(out)).toEqual([]);
});

test("a wrong size or digest leaves the old file in place, unless the size is only advisory", async () => {
  const { origin, out, outputPath, run } = await scene();
  const url = origin.serve("/a", testFile("new"));
  writeInto(out, "a.bin", "old");
  for (const wrong of [{ expectedBytes: 4 }, { sha256: "0".repeat(64) }, { checksum: "0".repeat(32) }]) {
    expect((await run({ url, ...wrong })).error.code).toBe("integrity");
  }
  expect(await run({ url, ifExists: "skip" })).toMatchObject({ state: "completed", skipped: true });
  expect([readFileSync(outputPath, "utf8"), listFiles(out)]).toEqual(["old", ["a.bin"]]);
  const checksum = `md5:${createHash("md5").update("new").digest("hex")}`;
  expect((await run({ url, checksum, expectedBytes: 4, sizeCheck: "advisory" })).totalBytes).toBe(3);
  expect(readFileSync(outputPath, "utf8")).toBe("new");
});

test("a partial that can be neither trusted nor removed is flagged, and never resumed", async () => {
  const { origin, file, outputPath, run } = await scene();
  const runnerPath = sabotagedRunner(`const { unlinkSync } = fs;
    fs.unlinkSync = (path) => { if (path.endsWith(".part") && fs.existsSync(path)) throw new Error("refused"); unlinkSync(path); }`);
  const url = origin.serve("/a", testFile(file.size));
  expect(await run({ url, sha256: file.sha256(), runnerPath })).toMatchObject({ state: "failed", partialUnsafe: true });
  expect(await run({ url: origin.serve("/a", file) })).not.toHaveProperty("partialUnsafe");
  expect(await sha256At(outputPath)).toBe(file.sha256());
});

test("a mirror serves when the first URL does not", async () => {
  const { origin, file, run } = await scene();
  const mirrors = [(await startOrigin()).serve("/m", file)];
  expect((await run({ url: origin.url("/absent"), mirrors })).sha256).toBe(file.sha256());
});

test("the heartbeat goes on while lastByteAt stands still", async () => {
  const { read, startHeld } = await scene();
  const { id } = await startHeld();
  const { lastByteAt } = read(id);
  await waitFor(() => read(id).heartbeatAt > lastByteAt + 900);
  expect(read(id)).toMatchObject({ state: "downloading", lastByteAt, totalBytes: 4 * MiB });
  expect([isStalled(read(id), 800), isStalled(read(id), 600_000)]).toEqual([true, false]);
});

test("outputDir takes a safe, free name from the server, and the same id continues that file", async () => {
  const { origin, file, out, run } = await scene();
  writeInto(out, "report.bin", "mine");
  const headers = { "content-disposition": 'attachment; filename="../report.bin"' };
  const options = { id: "a", outputPath: undefined, outputDir: out, connections: 1, retries: 0 };
  await run({ url: origin.serve("/a", file, { headers, dropAfterBytes: 2 * MiB }), ...options });
  const status = await run({ url: origin.serve("/a", file, { headers }), ...options });
  expect(status).toMatchObject({
    filename: "report (1).bin",
    outputPath: join(out, "report (1).bin"),
    sha256: file.sha256(),
  });
  expect(origin.requests.at(-1).range.start).toBeGreaterThan(MiB);
  expect(listFiles(out)).toEqual(["report (1).bin", "report.bin"]);
});

test("a batch shares one runner and takes turns; one item's failure or cancellation is its own", async () => {
  const { origin, out, statusDir, read, settled } = await scene();
  const { opened, open } = gate();
  const small = testFile("hello");
  const urls = [origin.serve("/0/a.txt", small, { hold: { afterBytes: 1, until: opened } }), origin.url("/1/absent")];
  urls.push(origin.serve("/2/a.txt", small), origin.serve("/3/a.txt", small));
  const tickets = await startDownloads(
    urls.map((url) => ({ url })),
    { outputDir: out, statusDir, concurrency: 1 },
  );
  expect(new Set(tickets.map(({ pid }) => pid)).size).toBe(1);
  await waitFor(() => read(tickets[0].id).state === "downloading");
  expect(await killDownload(tickets[2], { statusDir, graceMs: 30_000 })).toBe(true);
  expect(new Set(origin.requests.map(({ path }) => path))).toEqual(new Set(["/0/a.txt"]));
  expect(read(tickets[3].id).state).toBe("starting");
  open();
  const statuses = await Promise.all(tickets.map(({ id }) => settled(id)));
  expect(statuses.map(({ state }) => state)).toEqual(["completed", "failed", "cancelled", "completed"]);
  expect(listFiles(out)).toEqual(["a (1).txt", "a.txt"]);
});

test("in a batch, items whose host has told them to wait hold up no other", async () => {
  const { origin, out, statusDir, read, wait } = await scene();
  const waiting = [1, 2, 3].map((n) =>
    origin.route(`/${n}`, (exchange) => exchange.reply(429, { "retry-after": "300" })),
  );
  const items = [...waiting, (await startOrigin()).serve("/a.txt", testFile("hi"))].map((url) => ({ url }));
  const tickets = await startDownloads(items, { outputDir: out, statusDir, concurrency: 1 });
  await wait(tickets[3].id);
  expect(tickets.map(({ id }) => read(id).state)).toEqual(["starting", "starting", "starting", "completed"]);
});

test("stallSeconds is also the wait for headers, unless that is given", async () => {
  const { origin, run } = await scene();
  const options = { url: origin.route("/silent", () => {}), retries: 0 };
  expect((await run({ ...options, stallSeconds: 0.2 })).error.message).toContain("0.2 s");
  expect((await run({ ...options, stallSeconds: 0.2, timeoutSeconds: 0.1 })).error.message).toContain("0.1 s");
});

test("a batch with one bad item starts nothing", async () => {
  const { origin, out, outputPath, statusDir } = await scene();
  const item = { url: origin.url("/a"), outputPath };
  await expect(startDownloads([item, item], { statusDir })).rejects.toMatchObject({ code: "conflict" });
  const unstorable = { ...item, outputPath: `${outputPath}2`, meta: { size: 1n } };
  await expect(startDownloads([item, unstorable], { statusDir })).rejects.toMatchObject({ code: "validation" });
  const elsewhere = { url: (await startOrigin()).url("/b"), outputPath: `${outputPath}2` };
  await expect(startDownloads([item, elsewhere], { statusDir, user: "a:b" })).rejects.toThrow("more than one server");
  expect([...listFiles(out), ...listFiles(statusDir)]).toEqual([]);
});

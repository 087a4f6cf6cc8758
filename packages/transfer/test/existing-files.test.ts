import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, KiB, listFiles, MiB, sha256At, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { download } from "@dl/transfer";
import { afterEach, describe, expect, test } from "vitest";
import { expectFile, runOne } from "./hazards/support.js";

afterEach(cleanUp);

const [small, large] = [testFile(10 * KiB), testFile(2 * MiB)];
const EARLIER = "Sat, 01 Jan 2000 00:00:00 GMT";
const editedAt = (file, offset) => Buffer.from(file.bytes()).fill("edit", offset, offset + 4);
const seen = (origin) => origin.requests.map(({ method, range }) => (range ? "range" : method)).join(" ");

async function arrange(file, bytes, quirks) {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const path = bytes === undefined ? join(folder, "a.bin") : writeInto(folder, "a.bin", bytes);
  return { origin, folder, path, url: origin.serve("/a.bin", file, quirks) };
}

describe.each(["update", "confirm"])("under %s, a file with no record", (ifExists) => {
  test.each([
    ["small", small, {}, "GET"],
    ["large", large, {}, "HEAD GET"],
    ["of no stated length", small, { quirks: { chunked: true } }, "GET"],
  ])("that is the server's is left untouched: %s", async (_, file, { quirks, ...job }, requests) => {
    const { url, path, origin, folder } = await arrange(file, file.bytes(), quirks);
    const { ino, mtimeMs, size } = statSync(path);
    const result = await download(url, path, { ifExists, connectionsPerHost: 1, ...job });
    expect(result).toMatchObject({ status: "skipped", size, version: expect.any(String), written: { size, mtimeMs } });
    expect(statSync(path)).toMatchObject({ ino, mtimeMs });
    expect(seen(origin)).toMatch(new RegExp(`^${requests}$`));
    expect(listFiles(folder)).toEqual(["a.bin"]);
  });

  test.each([
    ["anywhere in a small file", small, editedAt(small, 3000), {}],
    ["anywhere in a large one", large, editedAt(large, 200 * KiB), {}],
    ["from its checksum", large, editedAt(large, 200 * KiB), { sha256: large.sha256() }],
    ["in size", large, large.bytes(1), {}],
  ])("is found to differ %s", async (_, file, bytes, job) => {
    const { url, path, folder } = await arrange(file, bytes);
    const result = await runOne({ url, to: path, ifExists, ...job }, { folder });
    if (ifExists === "update") return expectFile(result, file);
    expect(result.error.code).toBe("conflict");
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });
});

test.each([
  ["its MD5", (bytes) => hash("md5", bytes)],
  ["one part", (bytes) => `${hash("md5", hash("md5", bytes, "buffer"))}-1`],
  [
    "parts of 5 MiB",
    (bytes) => {
      const parts = [bytes.subarray(0, 5 * MiB), bytes.subarray(5 * MiB)].map((part) => hash("md5", part, "buffer"));
      return `${hash("md5", Buffer.concat(parts))}-2`;
    },
  ],
])("an ETag made from %s vouches for a file that gives it, and for no other", async (_, etagOf) => {
  const file = testFile(6 * MiB);
  const { url, path, origin, folder } = await arrange({ ...file, etag: `"${etagOf(file.bytes())}"` }, file.bytes());
  expect([(await download(url, path, { ifExists: "update" })).status, seen(origin)]).toEqual(["skipped", "HEAD"]);
  writeFileSync(path, editedAt(file, 5.5 * MiB));
  await expectFile(await runOne({ url, to: path, ifExists: "update" }, { folder }), file);
});

test.each([small, large])("a file of $size bytes is adopted if it has the server's size", async (file) => {
  const { url, path, origin, folder } = await arrange(file, editedAt(file, 0));
  const job = { url, to: path, ifExists: "update", adoptExisting: true };
  expect(await runOne(job, { folder })).toMatchObject({ status: "skipped", version: expect.any(String) });
  expect(seen(origin)).toBe("HEAD");
  writeFileSync(path, file.bytes(1));
  await expectFile(await runOne(job, { folder }), file);
});

test.each([small, large])("an ETag that is checked as an MD5 verifies $size bytes", async (file) => {
  const { url, path, origin } = await arrange({ ...file, etag: `"${hash("md5", file.bytes())}"` });
  expect(await download(url, path, { etagIsMd5: true })).toMatchObject({ verified: true });
  origin.serve("/a.bin", { ...file, etag: '"in-parts-2"' });
  expect(await download(url, path, { etagIsMd5: true })).toMatchObject({ verified: false });
});

describe("a known version", () => {
  test.each([
    ["a new ETag", { ...small, etag: '"new"' }],
    ["an older date", { ...small, lastModified: EARLIER }],
    ["a new size", { ...testFile(KiB), etag: small.etag, lastModified: small.lastModified }],
  ])("is fetched again after %s, or is a conflict", async (_, changed) => {
    const { url, path, origin } = await arrange(small);
    const { version: knownVersion } = await download(url, path);
    writeFileSync(path, editedAt(small, 0));
    origin.serve("/a.bin", changed);
    await expect(download(url, path, { ifExists: "confirm", knownVersion })).rejects.toMatchObject({
      code: "conflict",
    });
    const result = await download(url, path, { ifExists: "update", knownVersion });
    expect([result.status, await sha256At(path)]).toEqual(["downloaded", changed.sha256()]);
    expect(result.version).not.toBe(knownVersion);
  });

  test.each([{}, { chunked: true }])("stands for a file that has gone (%o)", async (quirks) => {
    const { url, path } = await arrange(small, undefined, quirks);
    const { version: knownVersion } = await download(url, path);
    rmSync(path);
    const result = await download(url, path, { ifExists: "update", knownVersion });
    expect(result).toMatchObject({ status: "skipped", size: small.size, version: knownVersion });
    expect(existsSync(path)).toBe(false);
  });

  test("is not given for a file with no validator", async () => {
    const { url, path } = await arrange(testFile(KiB, { etag: undefined, lastModified: undefined }));
    expect((await download(url, path)).version).toBeUndefined();
  });
});

describe.each([small, large])("for a file of $size bytes", (file) => {
  test("a folder is not replaced even when what is there is distrusted", async () => {
    const { url, path } = await arrange(file);
    mkdirSync(path);
    const beforeReplace = (old) => rmSync(old.path, { recursive: true });
    await expect(download(url, path, { distrustExisting: true, beforeReplace })).rejects.toThrow("is a folder");
  });

  test("beforePublish can read it, and reject it", async () => {
    const { url, path, folder } = await arrange(file);
    const beforePublish = async ({ partPath, sha256 }) => {
      expect([await sha256At(partPath), existsSync(path)]).toEqual([sha256, false]);
      throw new Error("infected");
    };
    await expect(download(url, path, { beforePublish, resume: false })).rejects.toThrow("infected");
    expect(listFiles(folder)).toEqual([]);
  });

  test("beforeReplace can move a different file away, and is not called for the same", async () => {
    const { url, path } = await arrange(file, "mine");
    const prefixes = [];
    const beforeReplace = async (old) => {
      prefixes.push(await old.isPrefix());
      renameSync(old.path, `${old.path}.${prefixes.length}`);
    };
    await download(url, path, { beforeReplace });
    await download(url, path, { beforeReplace });
    writeFileSync(path, file.bytes(0, 100));
    await download(url, path, { beforeReplace });
    expect([prefixes, readFileSync(`${path}.1`, "utf8")]).toEqual([[false, true], "mine"]);
    expect(await sha256At(path)).toBe(file.sha256());
  });
});

describe("a partial from another query", () => {
  const dated = { etag: undefined };
  const weak = { etag: 'W/"1"' };

  test.each([
    ["is not continued on a date", dated, dated, {}, false],
    ["nor on a weak ETag", weak, weak, {}, false],
    ["nor on a date when the ETag is not repeated", { etag: '"1"' }, dated, {}, false],
    ["is continued under a strong ETag", { etag: '"1"' }, { etag: '"1"' }, {}, true],
    ["under a checksum", dated, dated, { sha256: large.sha256() }, true],
    ["on the caller's word", dated, dated, { isSameFile: true }, true],
    ["from the URL that the caller names", dated, dated, { resumeFrom: true }, true],
  ])("%s", async (_, before, after, { resumeFrom, ...job }, continues) => {
    const { url, path, origin, folder } = await arrange({ ...large, ...before }, undefined, { dropAfterBytes: MiB });
    await runOne({ url: `${url}?id=1`, to: path }, { folder, retries: 0, connectionsPerHost: 1 });
    origin.serve("/a.bin", { ...large, ...after }, { ignoreIfRange: true });
    const result = await runOne(
      { url: `${url}?id=2`, to: path, resumeFrom: resumeFrom && `${url}?id=1`, ...job },
      { folder },
    );
    await expectFile(result, large);
    expect(result.fetchedBytes).toBe(continues ? MiB : 2 * MiB);
  });
});

test("a digest that only the first reply states is still checked by the run that finishes the file", async () => {
  const headers = { "content-md5": hash("md5", large.bytes(), "base64") };
  const { url, path, origin, folder } = await arrange(large, undefined, { headers, dropAfterBytes: MiB });
  await runOne({ url, to: path }, { folder, retries: 0, connectionsPerHost: 1 });
  const damaged = { ...testFile(editedAt(large, 2 * MiB - 4)), etag: large.etag };
  origin.route("/a.bin", (exchange) => exchange.send(exchange.range ? damaged : large));
  await expectFile(await runOne({ url, to: path }, { folder }), large);
});

import { mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { cleanUp, gate, KiB, listFiles, MiB, startOrigin, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { createDownloader, download, inspectPartial } from "@dl/transfer/internal";
import { afterEach, describe, expect, test } from "vitest";

afterEach(cleanUp);

const checksumOf = (file) => ({ algorithm: "sha256", hex: file.sha256() });
const methodsSeen = (origin) => origin.requests.map((request) => request.method);

async function arrange(file, quirks, options) {
  const origin = await startOrigin(options);
  const folder = tempFolder();
  return { origin, folder, url: origin.serve("/a.bin", file, quirks), path: join(folder, "a.bin") };
}

describe("a download", () => {
  const file = testFile(10 * KiB);

  test("makes its folders, takes the server's time, and reports its steps in order", async () => {
    const { url, folder } = await arrange(file);
    const path = join(folder, "new", "a.bin");
    const types = [];
    const result = await download(url, path, { checksum: checksumOf(file), onEvent: ({ type }) => types.push(type) });
    const { size } = file;
    expect(result).toEqual({
      status: "downloaded",
      path,
      size,
      fetchedBytes: size,
      sha256: file.sha256(),
      verified: true,
      version: expect.any(String),
      written: { size, mtimeMs: Date.parse(file.lastModified) },
    });
    expect(statSync(path).mtime).toEqual(new Date(file.lastModified));
    expect(types).toEqual(["start", "request", "response", "finalizing", "end"]);
  });

  test.each(["start", "response", "finalizing"])("publishes nothing if a listener throws on %s", async (when) => {
    const { url, path, folder } = await arrange(file);
    const onEvent = ({ type }) => {
      if (type === when) throw new Error("not here");
    };
    await expect(download(url, path, { onEvent, resume: false })).rejects.toThrow("not here");
    expect(listFiles(folder)).toEqual([]);
  });

  test.each([{}, { chunked: true }])("of an unexpected size fails (%o)", async (quirks) => {
    const { url, path, folder } = await arrange(file, quirks);
    for (const size of [file.size - 1, file.size + 1]) {
      await expect(download(url, path, { size })).rejects.toMatchObject({ code: "integrity" });
    }
    expect(listFiles(folder)).toEqual([]);
  });

  test.each([{ headers: { Range: "bytes=0-" } }, { mirrors: ["gopher://example.com/a"] }])(
    "with %o is refused",
    async (job) => {
      const { url, path, origin } = await arrange(file);
      await expect(download(url, path, job)).rejects.toMatchObject({ code: "validation" });
      expect(origin.requests).toEqual([]);
    },
  );
});

describe("an existing file", () => {
  const file = testFile("the server's");

  test("that is current costs one HEAD, and one that matches the checksum no request", async () => {
    const { url, path, origin } = await arrange(file);
    const { version: knownVersion } = await download(url, path);
    expect(await download(url, path, { ifExists: "update", knownVersion })).toMatchObject({
      status: "skipped",
      verified: false,
    });
    expect(await download(url, path, { checksum: checksumOf(file) })).toMatchObject({
      status: "skipped",
      verified: true,
    });
    expect(methodsSeen(origin)).toEqual(["GET", "HEAD"]);
  });

  test("of the same size is replaced when the server's is newer", async () => {
    const { url, path } = await arrange(file);
    writeFileSync(path, "one of mine!");
    const before = new Date(Date.parse(file.lastModified) - 1000);
    utimesSync(path, before, before);
    await download(url, path, { ifExists: "update" });
    expect(readFileSync(path, "utf8")).toBe("the server's");
  });

  test("survives skip, fail and a download that fails its checksum", async () => {
    const { url, path } = await arrange(file);
    writeFileSync(path, "mine");
    expect(await download(url, path, { ifExists: "skip" })).toMatchObject({ status: "skipped" });
    await expect(download(url, path, { ifExists: "fail" })).rejects.toMatchObject({ code: "conflict" });
    await expect(download(url, path, { checksum: checksumOf(testFile("x")) })).rejects.toMatchObject({
      code: "integrity",
    });
    expect(readFileSync(path, "utf8")).toBe("mine");
  });

  test("that appears during the download survives fail too", async () => {
    const { url, path, folder } = await arrange(file);
    const onEvent = ({ type }) => type === "response" && writeFileSync(path, "mine");
    await expect(download(url, path, { ifExists: "fail", onEvent })).rejects.toMatchObject({ code: "conflict" });
    expect(readFileSync(path, "utf8")).toBe("mine");
    expect(listFiles(folder)).toEqual(["a.bin"]);
  });

  test("is found under the name that the server gives", async () => {
    const { url, folder } = await arrange(file, { headers: { "content-disposition": 'attachment; filename="b.txt"' } });
    const to = ({ filename }) => join(folder, filename);
    await download(url, to);
    for (const options of [{ ifExists: "update" }, { checksum: checksumOf(file) }]) {
      expect(await download(url, to, options)).toMatchObject({ status: "skipped", path: join(folder, "b.txt") });
    }
  });

  test("that is a folder is left alone", async () => {
    const { url, path } = await arrange(file);
    mkdirSync(path);
    await expect(download(url, path)).rejects.toThrow("is a folder");
  });
});

describe.each([200 * KiB, 3 * MiB])("a cancelled download of %i bytes", (size) => {
  const file = testFile(size);

  async function cancelHalfway(job) {
    const place = await arrange(file, { hold: { afterBytes: size / 2, until: gate().opened } });
    const controller = new AbortController();
    const downloader = createDownloader({ connectionsPerHost: 1, signal: controller.signal });
    const transfer = downloader.add({ url: `${place.url}?signature=old`, to: place.path, ...job });
    const waiting = downloader.add({ url: place.url, to: `${place.path}2` });
    await waitFor(() => transfer.progress().bytes === size / 2);
    controller.abort();
    await downloader.close();
    expect(await waiting.outcome).toMatchObject({ status: "cancelled" });
    place.origin.serve("/a.bin", file);
    return { ...place, outcome: await transfer.outcome };
  }

  test("continues from a re-signed link, with no secret on disk meanwhile", async () => {
    const { url, path, folder, outcome } = await cancelHalfway();
    expect(outcome).toMatchObject({ status: "cancelled", keptBytes: size / 2 });
    expect(inspectPartial(path)).toMatchObject({ bytes: size / 2, size });
    expect(readFileSync(`${path}.part.state`, "utf8")).not.toMatch(/signature|127\.0/);
    expect(await download(`${url}?signature=new`, path)).toMatchObject({
      fetchedBytes: size / 2,
      sha256: file.sha256(),
    });
    expect(listFiles(folder)).toEqual(["a.bin"]);
  });

  test("continues from another path only when told that it is the same file", async () => {
    for (const isTold of [true, false]) {
      const { url, path, origin } = await cancelHalfway();
      const result = await download(origin.serve("/b.bin", file), path, { resumeFrom: isTold ? url : undefined });
      expect(result).toMatchObject({ fetchedBytes: isTold ? size / 2 : size, sha256: file.sha256() });
    }
  });

  test("continues when the server names the file", async () => {
    const { url, folder } = await cancelHalfway();
    expect(await download(url, ({ filename }) => join(folder, filename))).toMatchObject({ fetchedBytes: size / 2 });
  });

  test.each([
    ["403", (exchange) => exchange.reply(403)],
    ["a page", (exchange) => exchange.reply(200, { "content-type": "text/html" }, "<html>Expired</html>")],
  ])("keeps its progress through a link that has expired to %s", async (_, expired) => {
    const { url, path, origin } = await cancelHalfway();
    origin.route("/a.bin", expired);
    await expect(download(url, path)).rejects.toThrow();
    expect(inspectPartial(path).bytes).toBe(size / 2);
  });

  test("leaves nothing when resuming is off", async () => {
    expect(listFiles((await cancelHalfway({ resume: false })).folder)).toEqual([]);
  });
});

describe("a stream", () => {
  function slowStream() {
    const chunks = [];
    const stream = new Writable({ write: (chunk, _, done) => chunks.push(chunk) && setImmediate(done) });
    return { stream, sha256: () => testFile(Buffer.concat(chunks)).sha256() };
  }

  test("gets a split file in order, through drops, and is left open", async () => {
    const file = testFile(40 * MiB);
    const connection = (index) => ({ bytesPerSecond: 32 * MiB, dropAfterBytes: index % 2 ? 3 * MiB : undefined });
    const { url, origin } = await arrange(file, {}, { connection });
    const { stream, sha256 } = slowStream();
    expect(await download(url, stream, { connectionsPerHost: 4 })).toMatchObject({
      path: undefined,
      sha256: file.sha256(),
    });
    expect(sha256()).toBe(file.sha256());
    expect(origin.connections.peak).toBeGreaterThan(1);
    expect(stream.writableEnded).toBe(false);
  });

  test("fails rather than get the start of a file twice", async () => {
    const { url } = await arrange(testFile(MiB), { ignoreRange: true, dropAfterBytes: 100 * KiB });
    await expect(download(url, slowStream().stream)).rejects.toThrow("cannot be taken back");
  });

  test("that breaks ends the download", async () => {
    const { url } = await arrange(testFile(8 * MiB));
    const stream = new Writable({ write: (_chunk, _encoding, done) => done(new Error("pipe closed")) });
    await expect(download(url, stream)).rejects.toThrow("pipe closed");
  });
});

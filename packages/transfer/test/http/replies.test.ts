import { once } from "node:events";
import { createServer } from "node:net";
import { basename } from "node:path";
import { deflateRawSync, deflateSync } from "node:zlib";
import { cleanUp, KiB, MiB, onCleanUp, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { download } from "@dl/transfer";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const file = testFile(3000);
const body = file.bytes().toString("latin1");
const OK = "HTTP/1.1 200 OK\r\n";
const LENGTH = "Content-Length: 3000\r\n";
const CHUNKED = "Transfer-Encoding: chunked\r\n";
const chunks = (size = "5dc\r\n", end = "\r\n") =>
  `${size}${body.slice(0, 1500)}${end}${size}${body.slice(1500)}${end}`;

/** Answers each request with `reply`, in separate writes that end at `cuts`. */
async function startRaw(reply, cuts = []) {
  const seen = { requests: 0, connections: 0 };
  const server = createServer((socket) => {
    seen.connections++;
    socket.setNoDelay().on("error", () => {});
    socket.on("data", async () => {
      seen.requests++;
      let from = 0;
      for (const to of [...cuts.toSorted((a, b) => a - b), reply.length]) {
        socket.write(reply.slice(from, to), "latin1");
        from = to;
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
    });
  });
  onCleanUp(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, url: `http://127.0.0.1:${server.address().port}/a.bin` };
}

const UNTIDY = {
  "bare line feeds": `HTTP/1.1 200 OK\nContent-Length: 3000\n\n${body}`,
  "a folded header": `${OK}Policy: a;\r\n\tContent-Length: 1\r\n${LENGTH}\r\n${body}`,
  "a header of several lines": `${OK}Policy: a;\nmore of it\n${LENGTH}\r\n${body}`,
  "control bytes": `${OK}Set-Cookie: a=b\x01c\x7f\r\nX: a\0b\rc\r\n${LENGTH}\r\n${body}`,
  "spaces in names": `${OK}Bad Name: 1\r\n: 2\r\nContent-Length :\t3000 \r\n\r\n${body}`,
  "a loose status line": `\r\nHTTP/1.1  200\r\n${LENGTH}\r\n${body}`,
  "the same length twice": `${OK}${LENGTH}content-length: 03000, 3000\r\n\r\n${body}`,
  "a length beside chunks": `${OK}Content-Length: 7\r\n${CHUNKED}\r\n${chunks()}0\r\n\r\n`,
  "interim replies": `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Wait\r\nX: 1\r\n\r\n${OK}${LENGTH}\r\n${body}`,
  "padded chunk sizes": `${OK}${CHUNKED}${CHUNKED}\r\n${chunks("005DC  ;a=b\r\n")}0 \r\nBad Trailer\r\n\r\n`,
  "chunks with bare line feeds": `${OK}${CHUNKED}\r\n${chunks("5dc\n", "\n")}0\n\n`,
  "an identity coding": `${OK}Transfer-Encoding: identity\r\n${LENGTH}\r\n${body}`,
};

test.each(Object.entries(UNTIDY))("a reply with %s is taken, the first time that it is sent", async (_, reply) => {
  const { url, seen } = await startRaw(reply);
  for (const result of await runAll([url, url], { retries: 0, maxFiles: 1 })) await expectFile(result, file);
  expect(seen.requests).toBe(2);
});

test("an untidy reply is taken wherever it is cut into packets", async () => {
  const cut = fc.oneof(fc.nat(130), fc.integer({ min: 1540, max: 1620 }), fc.integer({ min: 3030, max: 3140 }));
  const taken = fc.asyncProperty(fc.constantFrom(...Object.values(UNTIDY)), fc.array(cut), async (reply, cuts) => {
    await expectFile(await runOne((await startRaw(reply, cuts)).url, { retries: 0 }), file);
  });
  await fc.assert(taken, { seed: 3, numRuns: 30, endOnFailure: true });
});

test.each([
  ["two different Content-Length", `${OK}${LENGTH}Content-Length: 10\r\n\r\n${body}`],
  ["Content-Length is not a number", `${OK}Content-Length: -1\r\n\r\n${body}`],
  ["damaged size", `${OK}${CHUNKED}\r\n${chunks()}zz\r\n\r\n`],
  ["not of the size that it states", `${OK}${CHUNKED}\r\n${chunks("5d0\r\n")}0\r\n\r\n`],
  ["Transfer-Encoding", `${OK}Transfer-Encoding: gzip, chunked\r\n\r\n${chunks()}0\r\n\r\n`],
  ["headers are over 256 KiB", `${OK}X: ${"x".repeat(300 * KiB)}`],
])("an ambiguous reply fails, and says: %s", async (cause, reply) => {
  const { url } = await startRaw(reply);
  expect(expectFailure(await runOne(url, { retries: 0 }), "http_server")).toContain(cause);
});

test.each([
  ["with its wrapper", deflateSync],
  ["without", deflateRawSync],
])("deflate %s is undone, and refused when it is cut short", async (_, compress) => {
  const origin = await startOrigin();
  const large = testFile(MiB);
  const sent = compress(large.bytes());
  const serve = (path, bytes) =>
    origin.route(path, ({ reply }) => reply(200, { "content-encoding": "deflate" }, bytes));
  await expectFile(await runOne(serve("/whole", sent)), large);
  expect(await runOne(serve("/cut", sent.subarray(0, -100)), { retries: 0 })).toMatchObject({ status: "failed" });
});

test.each([
  ['filename="%EC%B8%A1%EC%A0%95%201.zip"', "측정 1.zip"],
  ['filename="75%.pdf"', "75%.pdf"],
  ['filename="..%2F..%2Fa.bin"', "a.bin"],
  ["filename*=UTF-8''a%2520b.bin", "a%20b.bin"],
])("Content-Disposition with %s names the file %s", async (parameter, name) => {
  const origin = await startOrigin();
  const url = origin.serve("/1", file, { headers: { "content-disposition": `attachment; ${parameter}` } });
  const folder = tempFolder();
  const { path } = await download(url, ({ filename }) => `${folder}/${filename}`, { proxy: false });
  expect(basename(path)).toBe(name);
});

test.each([
  ["/a?name=UTF-8''a&b=\"<>\"", undefined],
  ["/{a}/`b`/^~27~/%2e%2E/c?{}|\\", undefined],
  ["/a b/é/../c'?d e'#f'", "/a%20b/c'?d%20e'"],
])("%s is asked for as given, and after a redirect too", async (given, expected = given) => {
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(file) });
  const moved = origin.route("/moved", ({ redirect }) => redirect(given));
  await runAll([origin.url(given), moved], { maxFiles: 1 });
  expect(origin.requests.map(({ target }) => target)).toEqual([expected, "/moved", expected]);
});

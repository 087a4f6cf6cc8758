import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { TLSSocket } from "node:tls";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { cleanUp, hasPrograms, KiB, makeCertificates, onCleanUp, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const file = testFile(200 * KiB);
const plain = file.bytes();
const small = testFile(3 * KiB);
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

async function receive(headers, body, job = {}) {
  const origin = await startOrigin({ fallback: ({ reply }) => reply(200, headers, body) });
  return runOne({ url: origin.url("/a"), ...job }, { retries: 0 });
}

describe("a compressed body", () => {
  test.each([
    ["zeros between two members", "gzip", joined(gzipSync(plain), Buffer.alloc(8), gzipSync(plain))],
    ["a second stream", "deflate", joined(deflateSync(plain), deflateSync(plain))],
    ["a second stream", "br", joined(brotliCompressSync("a"), brotliCompressSync(small.bytes()))],
    ["more after long padding", "deflate", joined(deflateSync("a"), Buffer.alloc(600 * KiB), "the rest")],
    ["plain text that starts like an end mark", "br", joined("; settings\nname = Ada\n")],
  ])("with %s is not saved short (%s)", async (_, coding, body) => {
    expect(expectFailure(await receive({ "content-encoding": coding }, body), "network")).toContain("damaged");
  });

  test.each([
    ["zeros after it", "gzip", joined(gzipSync(plain), Buffer.alloc(600 * KiB))],
    ["zeros after it", "deflate", joined(deflateSync(plain), Buffer.alloc(600 * KiB))],
    ["a line break after it", "deflate", joined(deflateSync(plain), "\r\n")],
    ["a check but no header", "deflate", deflateSync(plain).subarray(2)],
    ["two members", "gzip", joined(gzipSync(plain.subarray(0, 9)), gzipSync(plain.subarray(9)))],
    ["its label in a second header", ["identity", "gzip"], gzipSync(plain)],
  ])("with %s is undone (%s)", async (_, coding, body) => {
    await expectFile(await receive({ "content-encoding": coding }, body), file);
  });

  test("that is labelled twice is not saved half undone", async () => {
    expectFailure(await receive({ "content-encoding": ["gzip", "gzip"] }, gzipSync(gzipSync(plain))), "http_client");
  });

  test("of no bytes is an empty file", async () => {
    await expectFile(await receive({ "content-encoding": "gzip" }, ""), testFile(0));
  });

  test("that is only mislabelled is kept under its listed size", async () => {
    await expectFile(await receive({ "content-encoding": "gzip" }, plain, { size: file.size }), file);
  });
});

describe("a 200 whose Content-Range shows a part", () => {
  const part = (start) => ({ "content-range": `bytes ${start}-${start + 9999}/${file.size}`, etag: file.etag });

  test.each([
    [0, "network"],
    [5, "http_client"],
  ])("from byte %i is not taken for the file", async (start, code) => {
    const origin = await startOrigin({
      fallback: ({ reply }) => reply(200, { ...part(start), etag: "" }, plain.subarray(start, start + 10_000)),
    });
    expectFailure(await runOne(origin.url("/a"), { retries: 0 }), code);
  });

  test("is continued where ranges are served", async () => {
    const origin = await startOrigin({
      fallback: ({ range, send, reply }) => (range ? send(file) : reply(200, part(0), plain.subarray(0, 10_000))),
    });
    await expectFile(await runOne(origin.url("/a")), file);
  });
});

describe.for(["http", "https"])("over %s, when the connection ends right behind the last byte", (scheme) => {
  async function receiveUntil(ending) {
    const { ca, key, chain } = scheme === "https" ? makeCertificates() : {};
    const server = createServer((tcp) => {
      const socket = ca
        ? new TLSSocket(tcp, { isServer: true, key: readFileSync(key), cert: readFileSync(chain) })
        : tcp;
      const reply = joined("HTTP/1.0 200 OK\r\n\r\n", small.bytes());
      socket.on("error", () => {});
      socket.once("data", () => socket.write(reply, () => (ending === "reset" ? tcp.resetAndDestroy() : socket.end())));
    });
    onCleanUp(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    return runOne(`${scheme}://127.0.0.1:${server.address().port}/a`, {
      retries: 0,
      ca: ca && readFileSync(ca, "utf8"),
    });
  }
  const testIfAble = test.skipIf(scheme === "https" && !hasPrograms("openssl"));

  testIfAble("a reset fails a body that has no length", async () => {
    expectFailure(await receiveUntil("reset"), "network");
  });

  testIfAble("a clean close ends it", async () => {
    await expectFile(await receiveUntil("close"), small);
  });
});

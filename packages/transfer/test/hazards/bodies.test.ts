import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { cleanUp, gate, KiB, MiB, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, LARGE, runOne } from "./support.js";

afterEach(cleanUp);

async function serveAndRun(name, file, quirks, options) {
  const origin = await startOrigin();
  return { origin, ...(await runOne({ url: origin.serve(`/${name}`, file, quirks), name }, options)) };
}

describe.each([
  ["with a length", false],
  ["chunked", true],
])("a body that ends early, %s,", (_, chunked) => {
  test.each([20 * KiB, LARGE])("is completed by a second request (%i bytes)", async (size) => {
    const origin = await startOrigin();
    const file = testFile(size);
    const url = origin.route("/a.bin", (exchange) =>
      exchange.send(file, { chunked, dropAfterBytes: exchange.index === 0 ? size - 1 : undefined }),
    );
    await expectFile(await runOne(url, { connectionsPerHost: 1 }), file);
  });

  test("is never published when it cannot be completed", async () => {
    const quirks = { chunked, ignoreRange: true, dropAfterBytes: 50 * KiB };
    const result = await serveAndRun("a.bin", testFile(100 * KiB), quirks, { retries: 1 });
    expectFailure(result, "network");
  });

  test("is never published when the server also asked to close the connection", async () => {
    const quirks = { chunked, ignoreRange: true, dropAfterBytes: 50 * KiB, headers: { connection: "close" } };
    expectFailure(await serveAndRun("a.bin", testFile(100 * KiB), quirks, { retries: 1 }), "network");
  });
});

test("a body that only the closing of the connection ends is complete on a close, but not on a reset", async () => {
  const origin = await startOrigin();
  const file = testFile(100 * KiB);
  function endedBy(finish) {
    const allRead = gate();
    const url = origin.route(`/${finish}`, ({ request: { socket } }) => {
      socket.write(Buffer.concat([Buffer.from("HTTP/1.0 200 OK\r\n\r\n"), file.bytes()]));
      return allRead.opened.then(() => socket[finish]());
    });
    return runOne({ url, onProgress: ({ bytes }) => bytes === file.size && allRead.open() }, { retries: 0 });
  }
  await expectFile(await endedBy("end"), file);
  expectFailure(await endedBy("resetAndDestroy"), "network");
});

describe("a Content-Encoding that was not asked for", () => {
  const plain = testFile(3 * MiB);
  const gzipped = testFile(gzipSync(plain.bytes(), { level: 0 }));
  const encodedAs = (encoding) => ({ headers: { "content-encoding": encoding } });

  test("follows a request for identity", async () => {
    const { origin } = await serveAndRun("a.csv", testFile(10));
    expect(origin.requests[0].headers["accept-encoding"]).toBe("identity");
  });

  test.each(["a.gz", "a.tar.gz", "a.tgz", "A.GZ"])("leaves %s as it was sent", async (name) => {
    await expectFile(await serveAndRun(name, gzipped, encodedAs("gzip")), gzipped);
  });

  test.each([
    ["gzip", gzipSync],
    ["x-gzip", gzipSync],
    ["GZIP", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
    ["identity", Buffer.from],
    ["UTF-8", Buffer.from],
  ])("is decoded when it is %s", async (encoding, encode) => {
    const text = testFile("id,name\n1,Ada\n".repeat(5000));
    await expectFile(await serveAndRun("a.csv", testFile(encode(text.bytes())), encodedAs(encoding)), text);
  });

  test("is decoded on one stream however large, and restarted after a drop", async () => {
    const origin = await startOrigin();
    const url = origin.route("/a.csv", (exchange) =>
      exchange.send(gzipped, {
        ...encodedAs("gzip"),
        bytesPerSecond: 20 * MiB,
        dropAfterBytes: exchange.index === 0 ? MiB : undefined,
      }),
    );
    await expectFile(await runOne({ url, name: "a.csv" }), plain);
    expect(origin.requests.map(({ range }) => range)).toEqual([undefined, undefined]);
  });

  test.each([
    ["cut short", testFile(gzipped.bytes(0, MiB)), "gzip"],
    ["not what it claims", testFile("plain text"), "gzip"],
  ])("is never published when it is %s", async (_, file, encoding) => {
    const result = await serveAndRun("a.csv", file, encodedAs(encoding), { retries: 0 });
    expect(expectFailure(result, result.error?.code)).toMatch(/gzip|compress|encod/i);
  });

  test("on a range alone is not mixed into the file", async () => {
    const origin = await startOrigin();
    const url = origin.route("/a.csv", (exchange) => {
      if (exchange.range) return exchange.send({ ...gzipped, etag: plain.etag }, encodedAs("gzip"));
      return exchange.send(plain, { dropAfterBytes: exchange.index === 0 ? MiB : undefined });
    });
    await expectFile(await runOne({ url, name: "a.csv" }, { connectionsPerHost: 1 }), plain);
  });
});

describe("a web page in place of the file", () => {
  const page = testFile("\n<!DOCTYPE html>\n<html><body><form>Please sign in</form></body></html>");
  const asHtml = { headers: { "content-type": "text/html; charset=utf-8" } };

  test("is recognised when its first bytes come alone", async () => {
    const origin = await startOrigin();
    const url = origin.route("/x.zip", ({ response }) => {
      response.writeHead(200, { "content-type": "text/html" }).write("\n");
      response.end("<html>Please log in</html>");
    });
    expectFailure(await runOne({ url, name: "x.zip" }), "integrity");
  });

  test("is not assumed of a real archive that is only labelled text/html", async () => {
    const archive = testFile(100 * KiB);
    await expectFile(await serveAndRun("x.zip", archive, asHtml), archive);
  });

  test("is named as a bot challenge when it is one", async () => {
    const origin = await startOrigin();
    const headers = { "x-amzn-waf-action": "challenge", "content-type": "text/html" };
    const result = await runOne(origin.route("/a.csv", (exchange) => exchange.reply(202, headers, page.bytes())));
    expect(expectFailure(result, result.error?.code)).toMatch(/challenge|bot/i);
  });
});

import { readFileSync } from "node:fs";
import { cleanUp, KiB, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFile, LARGE, runOne, SECOND_REQUESTS } from "./support.js";

afterEach(cleanUp);

const refusal = (status) => (exchange) => exchange.reply(status);
const contentRange = (value) => (exchange, file) => exchange.send(file, { headers: { "content-range": value } });

const WRONG_ANSWERS = {
  "from byte 0 as a 200": (exchange, file) => exchange.send(file, { ignoreRange: true }),
  "from byte 0 as a 206 that says so": (exchange, file) =>
    exchange.reply(206, { etag: file.etag, "content-range": `bytes 0-${file.size - 1}/${file.size}` }, file.bytes()),
  "from byte 0 as a 206 that claims otherwise": (exchange, file) => exchange.send(file, { bodyFromStart: true }),
  "with the range's bytes as a 200": (exchange, file) =>
    exchange.reply(200, { etag: file.etag }, file.bytes(exchange.range.start, exchange.range.end)),
  "with the range's bytes as a 200 that has a Content-Range": (exchange, file) => {
    const { start } = exchange.range;
    exchange.reply(
      200,
      { etag: file.etag, "content-range": `bytes ${start}-${LARGE - 1}/${LARGE}` },
      file.bytes(start),
    );
  },
  "with the range's bytes as a chunked 200": ({ range, response }, file) => {
    response.writeHead(200, { etag: file.etag }).end(file.bytes(range.start, range.end));
  },
  "with a short note as a 200": (exchange) => exchange.reply(200, {}, '{"error":"ranges are not allowed"}'),
  "one byte late": (exchange, file) =>
    exchange.send({ ...file, bytes: (start, end) => Buffer.concat([file.bytes(start + 1, end), Buffer.of(0)]) }),
  "with 400": refusal(400),
  "with 403": refusal(403),
  "with 416": refusal(416),
  "with 501": refusal(501),
  "with no Content-Range": contentRange(undefined),
  "with a Content-Range that is not one": contentRange("bytes nonsense"),
  "with a Content-Range that runs backwards": contentRange(`bytes 9000-10/${LARGE}`),
  "with a Content-Range past the end": contentRange(`bytes 0-${LARGE}/${LARGE}`),
};

describe.each(Object.entries(SECOND_REQUESTS))("a file that is %s", (_, run) => {
  test.each(Object.entries(WRONG_ANSWERS))("arrives whole when a range is answered %s", async (_, answer) => {
    const file = testFile(LARGE);
    const result = await run(file, (exchange) => (exchange.range ? answer(exchange, file) : exchange.send(file)));
    await expectFile(result, file);
    expect(result.origin.requests.length).toBeLessThan(12);
  });

  test("asks for the rest when each 206 is shorter than asked", async () => {
    const file = testFile(LARGE);
    const result = await run(file, (exchange) => exchange.send(file, { maxRangeBytes: 200 * KiB }));
    await expectFile(result, file);
    expect(result.origin.requests.slice(1).every(({ range }) => range)).toBe(true);
  });

  test("arrives when each 206 is shorter than the overlap at a seam", async () => {
    const file = testFile(LARGE);
    await expectFile(await run(file, (exchange) => exchange.send(file, { maxRangeBytes: 1000 })), file);
  });

  test("arrives when a 206 does not know the total size", async () => {
    const file = testFile(LARGE);
    const result = await run(file, (exchange) => {
      const { start, end } = exchange.range ?? {};
      const headers = exchange.range && { "content-range": `bytes ${start}-${Math.min(end, LARGE) - 1}/*` };
      return exchange.send(file, { headers });
    });
    await expectFile(result, file);
  });
});

test("a server that refuses any Range at all is asked plainly", async () => {
  const origin = await startOrigin();
  const file = testFile(LARGE);
  const url = origin.route("/a.bin", (exchange) => (exchange.range ? exchange.reply(400) : exchange.send(file)));
  await expectFile(await runOne(url), file);
});

test("a 206 to a plain request is never published as the whole file", async () => {
  const origin = await startOrigin();
  const file = testFile(300 * KiB);
  const headers = { etag: file.etag, "content-range": `bytes 0-9999/${file.size}` };
  const url = origin.route("/a.bin", (exchange) =>
    exchange.range ? exchange.send(file) : exchange.reply(206, headers, file.bytes(0, 10_000)),
  );
  await expectFile(await runOne(url), file);
});

describe("416", () => {
  test("for a partial that holds every byte does not stop it from being finished", async () => {
    const origin = await startOrigin();
    const file = testFile(LARGE);
    const url = origin.route("/a.bin", (exchange) => {
      if (exchange.index > 0) return exchange.send(file);
      // All the bytes, but not the chunk that ends the body.
      exchange.response.writeHead(200, { etag: file.etag, "accept-ranges": "bytes" });
      exchange.response.write(file.bytes(), () => exchange.request.socket.end());
    });
    const { folder } = await runOne(url, { retries: 0 });
    await expectFile(await runOne(url, { folder }), file);
  });

  test("for a stale partial that is longer than the file starts it again", async () => {
    const fresh = testFile(1000);
    const run = SECOND_REQUESTS["resumed by a later run"];
    await expectFile(await run(testFile(LARGE), (exchange) => exchange.send(fresh, { ignoreIfRange: true })), fresh);
  });

  test("is no obstacle to an empty file, even with a leftover partial", async () => {
    const origin = await startOrigin();
    const folder = tempFolder();
    const foreign = writeInto(folder, "0.bin.part", "left by another program");
    const file = testFile(0);
    const result = await runOne(origin.serve("/empty", file), { folder });
    expect(result).toMatchObject({ status: "downloaded", sha256: file.sha256() });
    expect(readFileSync(result.path)).toHaveLength(0);
    expect(readFileSync(foreign, "utf8")).toBe("left by another program");
  });

  test("for a file that has become empty writes the empty file", async () => {
    const empty = testFile(0);
    const run = SECOND_REQUESTS["resumed by a later run"];
    await expectFile(await run(testFile(LARGE), (exchange) => exchange.send(empty, { ignoreIfRange: true })), empty);
  });
});

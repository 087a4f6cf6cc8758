import { cleanUp, KiB, MiB, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { judgeRange } from "../../src/http/judge.js";
import { expectFailure, expectFile, runAll, runOne } from "../hazards/support.js";

afterEach(cleanUp);

const [MONDAY, TUESDAY] = ["Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"];
const [TAGGED, DATED] = [{ tag: '"a"', modified: MONDAY }, { modified: MONDAY }];

test.each([
  ["piece", TAGGED, 206, { etag: '"a"' }],
  ["piece", TAGGED, 206, { etag: '"a"', "last-modified": TUESDAY }],
  ["piece", TAGGED, 206, { "last-modified": MONDAY }],
  ["piece", DATED, 206, {}, MONDAY],
  ["piece", { weakTag: 'W/"a"', modified: MONDAY }, 206, { etag: 'W/"a"' }, MONDAY],
  ["piece", { ...TAGGED, bySizeOnly: true }, 206, { etag: '"b"', "last-modified": TUESDAY }],
  ["unproven", DATED, 206, {}],
  ["unproven", TAGGED, 206, {}, '"a"'],
  ["unproven", DATED, 200, {}, MONDAY],
  ["unproven", TAGGED, 200, { "content-length": "7" }],
  ["unproven", TAGGED, 200, { "content-length": "7", etag: '"b"', "content-type": "text/html" }],
  ["disputed", TAGGED, 206, { etag: '"b"', "last-modified": MONDAY }],
  ["disputed", { weakTag: 'W/"a"', modified: MONDAY }, 206, { etag: 'W/"b"' }, MONDAY],
  ["changed", TAGGED, 206, { etag: '"b"', "last-modified": TUESDAY }],
  ["changed", { weakTag: 'W/"a"', modified: MONDAY }, 206, { etag: 'W/"a"', "last-modified": TUESDAY }],
  ["changed", TAGGED, 206, { etag: '"a"', "content-range": "bytes 10-19/101" }],
  ["ignored", TAGGED, 200, { etag: '"a"', "content-length": "100" }],
  ["ignored", TAGGED, 206, { etag: '"a"', "content-range": "bytes 0-19/100" }],
  ["ignored", TAGGED, 206, { etag: '"a"', "content-range": "bytes 10-19/*" }],
])("a range is %s when %o is held and the answer is %i %o", (verdict, held, status, headers, ifRange = undefined) => {
  const head = { status, headers: { "content-range": "bytes 10-19/100", ...headers }, url: new URL("http://a.test") };
  const ask = { kind: "range", start: 10, end: 20, version: { size: 100, ...held }, bySizeOnly: held.bySizeOnly };
  expect(judgeRange(head, ask, ifRange)).toBe(verdict);
});

test.each([
  ["the date is not repeated", ({ range }) => ({ etag: undefined, "last-modified": range ? undefined : MONDAY })],
  ["each node has its own date", ({ index }) => ({ "last-modified": index % 2 ? MONDAY : TUESDAY })],
])("a file is resumed when %s", async (_, headersFor) => {
  const [origin, file] = [await startOrigin(), testFile(400 * KiB)];
  const url = origin.route("/a.bin", (exchange) =>
    exchange.send(file, { headers: headersFor(exchange), ignoreIfRange: true, dropAfterBytes: 150 * KiB }),
  );
  await expectFile(await runOne(url), file);
});

describe("a file that is known to be large", () => {
  const file = testFile(3 * MiB);
  const rangesAsked = (origin) => origin.requests.map(({ headers }) => headers.range);
  const refusingPlainGet = (exchange) => (exchange.range?.end < Infinity ? exchange.send(file) : exchange.reply(400));

  test("is first asked for as a bounded range, and without one if that is refused", async () => {
    const origin = await startOrigin({ fallback: (exchange) => exchange.reply(exchange.range ? 400 : 404) });
    expectFailure(await runOne({ url: origin.url("/a.bin"), size: 1024 * MiB }), "not_found");
    expect(rangesAsked(origin)).toEqual([`bytes=0-${1024 * MiB - 1}`, `bytes=0-${64 * MiB - 1}`, undefined]);
  });

  test("is fetched from a server that refuses a plain GET", async () => {
    const origin = await startOrigin({ fallback: refusingPlainGet });
    await expectFile(await runOne({ url: origin.url("/a.bin"), size: file.size }, { retries: 0 }), file);
  });

  test("may be known as such from a redirect", async () => {
    const origin = await startOrigin({ fallback: refusingPlainGet });
    const url = origin.route("/a.bin", ({ redirect }) => redirect("/blob", { "x-linked-size": file.size }));
    await expectFile(await runOne(url, { retries: 0 }), file);
  });
});

test("a host that refuses HEAD is soon not asked, and its files are still checked", async () => {
  const file = testFile(KiB);
  const origin = await startOrigin({
    fallback: (exchange) => (exchange.method === "HEAD" ? exchange.reply(403) : exchange.send(file)),
  });
  const [urls, folder] = [Array.from({ length: 10 }, (_, index) => origin.url(`/${index}`)), tempFolder()];
  const first = await runAll(urls, { folder });
  const jobs = urls.map((url, index) => ({ url, ifExists: "update", knownVersion: first[index].version }));
  const again = await runAll(jobs, { folder, maxFiles: 1 });
  expect(again.map(({ status }) => status)).toEqual(Array(10).fill("skipped"));
  expect(origin.requests.filter(({ method }) => method === "HEAD")).toHaveLength(3);
});

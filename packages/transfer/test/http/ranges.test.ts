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

  test("is asked for as one range, and then as a bounded one, while it is refused with a 400", async () => {
    const origin = await startOrigin({ fallback: (exchange) => exchange.reply(400) });
    expectFailure(await runOne({ url: origin.url("/a.bin"), size: 1024 * MiB }), "http_client");
    expect(rangesAsked(origin)).toEqual([undefined, `bytes=0-${1024 * MiB - 1}`, `bytes=0-${64 * MiB - 1}`]);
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

describe("a link that is signed for the Range that it was asked with", () => {
  const file = testFile(3 * MiB);
  const oneAtATime = { connectionsPerHost: 1 };
  const ranged = (origin) => origin.requests.filter(({ headers }) => headers.range || headers["if-range"]);

  /** A mirror sends its clients to a hub, which signs links to a CDN. Each body breaks, so that ranges are needed. */
  async function startHub(refusalOf = (_exchange) => 0) {
    const [mirror, hub, cdn] = await Promise.all([startOrigin(), startOrigin(), startOrigin()]);
    const refused = [];
    const blob = cdn.route("/blob", (exchange) => {
      const bound = new URL(exchange.target, blob).searchParams.get("for");
      const status = bound && bound !== exchange.headers.range ? 403 : refusalOf(exchange);
      if (!status) return exchange.send(file, { dropAfterBytes: 600 * KiB });
      refused.push(status);
      return exchange.reply(status);
    });
    const signing = hub.route("/a.bin", ({ headers, index, redirect }) =>
      redirect(`${blob}?n=${index}&for=${headers.range ?? ""}`, { "x-linked-size": file.size }),
    );
    return { mirror, hub, refused, url: mirror.route("/a.bin", ({ redirect }) => redirect(signing)) };
  }

  test.each([
    ["has expired", 403, ({ target, index }) => index > 0 && target.includes("n=0")],
    ["refuses a plain GET", 400, ({ range }) => !range],
  ])("is asked for with none, also after the first %s", async (_, status, isRefused) => {
    const { mirror, hub, refused, url } = await startHub((exchange) => isRefused(exchange) && status);
    await expectFile(await runOne(url, oneAtATime), file);
    expect([...ranged(mirror), ...ranged(hub)]).toEqual([]);
    expect({ links: hub.requests.length, refused }).toEqual({ links: 2, refused: [status] });
  });

  test("is replaced only once by a later run, which cannot know that its URL redirects", async () => {
    const { hub, refused, url } = await startHub();
    const { folder, status } = await runOne(url, { ...oneAtATime, retries: 0 });
    expect(status).toBe("failed");
    await expectFile(await runOne(url, { ...oneAtATime, folder }), file);
    expect(hub.requests.map(({ headers }) => "range" in headers)).toEqual([false, true, false]);
    expect(refused).toEqual([403]);
  });

  test("is no concern of a URL that has stopped redirecting, which gets its ranges again", async () => {
    const origin = await startOrigin();
    const send = (exchange) => exchange.send(file, { dropAfterBytes: 1100 * KiB });
    origin.route("/once", (exchange) => (exchange.index === 0 ? send(exchange) : exchange.reply(410)));
    const url = origin.route("/a.bin", (exchange) => (exchange.index ? send(exchange) : exchange.redirect("/once")));
    await expectFile(await runOne(url, oneAtATime), file);
    const own = origin.requests.filter(({ target }) => target === "/a.bin");
    expect(own.map(({ headers }) => "range" in headers)).toEqual([false, false, true, true]);
  });

  test("costs nothing to a URL that redirects to itself for a cookie", async () => {
    const origin = await startOrigin();
    const url = origin.route("/a.bin", (exchange) =>
      exchange.headers.cookie
        ? exchange.send(file, { dropAfterBytes: 2 * MiB })
        : exchange.redirect("/a.bin", { "set-cookie": "a=1" }),
    );
    await expectFile(await runOne(url, oneAtATime), file);
    expect(origin.requests.map(({ headers }) => "range" in headers)).toEqual([false, false, true]);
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

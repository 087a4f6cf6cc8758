import { cleanUp, KiB, MiB, simulateOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, LARGE, now, runAll, runOne, SPLITTING, sleep, waitFor } from "../simulation.js";

afterEach(cleanUp);

describe("lost connections", () => {
  test.each(["dropAfterBytes", "resetAfterBytes"])(
    "are resumed far more often than the retries (%s)",
    async (fault) => {
      const origin = await simulateOrigin({ connection: () => ({ bytesPerSecond: 16 * MiB, [fault]: 250 * KiB }) });
      const file = testFile(LARGE);
      await expectFile(await runOne(origin.serve("/a.bin", file), { connectionsPerHost: 1 }), file);
      expect(origin.requests.length).toBeGreaterThan(10);
    },
  );

  test("cost little more than the file when it is split", async () => {
    const origin = await simulateOrigin({ connection: () => ({ bytesPerSecond: 4 * MiB, dropAfterBytes: 400 * KiB }) });
    const file = testFile(LARGE);
    await expectFile(await runOne(origin.serve("/a.bin", file)), file);
    expect(origin.sentBytes).toBeLessThan(2 * LARGE);
  });

  test("are waited out through an outage that outlasts the retries", async () => {
    const origin = await simulateOrigin();
    const file = testFile(LARGE);
    const url = origin.serve("/a.bin", file, { stallAfterBytes: MiB });
    const small = testFile(KiB);
    const running = runAll([url, origin.serve("/waiting.bin", small)], { connectionsPerHost: 1 });
    await waitFor(() => origin.sentBytes === MiB);
    await sleep(100);
    await origin.stop();
    origin.serve("/a.bin", file);
    await sleep(100_000);
    await origin.restart();
    const [interrupted, waiting] = await running;
    await expectFile(interrupted, file);
    await expectFile(waiting, small);
    expect(origin.requests.findLast(({ path }) => path === "/a.bin").range.start).toBeGreaterThan(0);
  });

  test.each(["resetAndDestroy", "end"])("lose nothing when every reused socket is cut (%s)", async (cut) => {
    const answered = new Set();
    const file = testFile(10 * KiB);
    const fallback = (exchange) => {
      if (answered.has(exchange.connection)) return exchange.request.socket[cut]();
      answered.add(exchange.connection);
      return exchange.send(file);
    };
    const origin = await simulateOrigin({ fallback });
    const urls = Array.from({ length: 20 }, (_, index) => origin.url(`/${index}`));
    for (const result of await runAll(urls)) await expectFile(result, file);
  });
});

test.each([
  ["never answers", "timeout", 60, () => {}],
  ["stays too slow", "stalled", 360, ({ send }) => send(testFile(KiB), { stallAfterBytes: 0 })],
])("a server that %s fails the file as %s, after %i s", async (_, code, seconds, fallback) => {
  const [origin, startMs] = [await simulateOrigin({ fallback }), now()];
  expectFailure(await runOne(origin.url("/a")), code);
  expect((now() - startMs) / 1000 / seconds).toBeCloseTo(1, 1);
});

describe("the end of a file", () => {
  const isTail = ({ range }) => range && range.end >= LARGE;

  test.each([
    ["goes silent at 99%", (length) => ({ stallAfterBytes: length - 40 * KiB })],
    ["goes silent at its last byte", (length) => ({ stallAfterBytes: length - 1 })],
    ["trickles", () => ({ bytesPerSecond: 2 * KiB })],
    ["never gets its headers", () => undefined],
  ])("is taken by another connection when its piece %s", async (_, quirksFor) => {
    const origin = await simulateOrigin({ connection: () => ({ bytesPerSecond: 4 * MiB }) });
    const file = testFile(LARGE);
    let struck = false;
    const url = origin.route("/a.bin", (exchange) => {
      if (struck || !isTail(exchange)) return exchange.send(file);
      struck = true;
      const quirks = quirksFor(LARGE - exchange.range.start);
      return quirks && exchange.send(file, quirks);
    });
    const startMs = now();
    await expectFile(await runOne(url, SPLITTING), file);
    // Long before any timeout: the siblings' speed shows that the piece is stuck.
    expect(now() - startMs).toBeLessThan(3000);
    expect(struck).toBe(true);
  });
});

describe("a server that refuses HEAD", () => {
  const refusingHead = (status, file) => (exchange) =>
    exchange.method === "HEAD" ? exchange.reply(status) : exchange.send(file, { bytesPerSecond: 8 * MiB });

  test.each([400, 403, 404, 405, 501])("with %i is re-checked by a GET that is abandoned", async (status) => {
    const origin = await simulateOrigin();
    const file = testFile(LARGE);
    const job = { url: origin.route("/a.bin", refusingHead(status, file)), ifExists: "update" };
    const first = await runOne(job);
    await expectFile(first, file);
    expect(origin.requests.map(({ method }) => method)).not.toContain("HEAD");

    origin.route("/a.bin", (exchange) =>
      exchange.method === "HEAD" ? exchange.reply(status) : exchange.send(file, { stallAfterBytes: KiB }),
    );
    const again = { ...job, knownVersion: first.version };
    expect(await runOne(again, { folder: first.folder })).toMatchObject({ status: "skipped", size: LARGE });
  });

  test("still replaces a file that has changed", async () => {
    const origin = await simulateOrigin();
    const job = { url: origin.route("/a.bin", refusingHead(405, testFile(KiB))), ifExists: "update" };
    const { folder } = await runOne(job);
    const fresh = testFile(KiB, { lastModified: "Tue, 05 Mar 2024 09:30:00 GMT" });
    origin.route("/a.bin", refusingHead(405, fresh));
    await expectFile(await runOne(job, { folder }), fresh);
  });
});

test.each([401, 403, 404, 410])("a link that works once, and then gives %i, downloads", async (status) => {
  const origin = await simulateOrigin();
  const file = testFile(LARGE);
  const url = origin.route("/a.bin", (exchange) =>
    exchange.index === 0 ? exchange.send(file, { bytesPerSecond: 16 * MiB }) : exchange.reply(status),
  );
  await expectFile(await runOne(url), file);
});

import { DownloadError } from "@dl/paths-errors";
import { cleanUp, KiB, startOrigin, testFile } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { decideRecovery } from "../src/download/recovery.js";
import { expectFailure, expectFile, runOne } from "./hazards/support.js";

afterEach(cleanUp);

describe("a failed request", () => {
  const drop = { error: new DownloadError("network", "Gone."), phase: "body" };
  const status = (code, more) => ({ error: new DownloadError(code, "No."), phase: "status", ...more });
  const forbidden = status("forbidden", { mayBeCrowding: true, mayRejectRanges: true });
  const crowded = { ...forbidden, hadCompany: true };
  const mismatch = (kind) => status("integrity", { mismatch: kind });

  function decide({ mirror, host, ...rest }) {
    const { step, ...others } = decideRecovery({
      asked: "range",
      hasDelivered: false,
      isExtra: false,
      isOrigin: true,
      retries: 5,
      random: 0.5,
      ...rest,
      mirror: { ranges: "offered", lapses: 0, hasAnswered: true, failures: 0, cooledMs: 0, silentMs: 0, ...mirror },
      host: { busyConnections: 0, hasAnswered: true, silentMs: 0, graceMs: Infinity, ...host },
    });
    return { ...step, ...others };
  }

  // biome-ignore format: a table
  test.each([
    ["alone is retried", { fault: drop }, { action: "retry", cost: "allowance", delayMs: 0 }],
    ["is given up with the allowance", { fault: drop, mirror: { failures: 5 } }, { action: "give-up" }],
    ["that is final is given up", { fault: status("not_found") }, { action: "give-up" }],
    ["is retried if its transport says so", { fault: status("http_client", { isRetryable: true }) }, { action: "retry" }],
    ["by a busy server cools the host", { fault: status("rate_limited", { isBusy: true }) }, { coolMs: 250, delayMs: 250 }],
    ["waits no longer than its host's grace", { fault: drop, mirror: { failures: 4 }, host: { graceMs: 70 } }, { delayMs: 70 }],
    ["that had delivered leaves the rest to the others", { fault: drop, isExtra: true, hasDelivered: true }, { action: "leave-to-others" }],
    ["does not with no retries", { fault: drop, isExtra: true, hasDelivered: true, retries: 0 }, { action: "give-up" }],
    ["beside others costs only time", { fault: drop, isExtra: true }, { action: "hold-off-extras", forGood: false }],
    ["beside others, if final, ends such requests", { fault: status("not_found"), isExtra: true }, { action: "hold-off-extras", forGood: true }],
    ["beside others passes a wait on to the host", { fault: status("rate_limited", { waitMs: 900 }), isExtra: true }, { coolMs: 900 }],
    ["in a crowd lowers the limit", { fault: crowded, host: { busyConnections: 2 } }, { action: "ask-again", limit: "lower" }],
    ["in a crowd that has gone learns no limit", { fault: crowded }, { action: "ask-again", limit: Infinity }],
    ["in a crowd again puts the limit back", { fault: crowded, asked: "file", mirror: { limitBeforeRefusal: 4 }, host: { busyConnections: 2 } }, { action: "give-up", limit: 4 }],
    ["unless the host is known to count", { fault: crowded, mirror: { limitBeforeRefusal: 4 }, host: { busyConnections: 2, countExplainsRefusals: true } }, { action: "ask-again", limit: "lower" }],
    ["for a range that is refused stops ranges", { fault: forbidden }, { action: "stop-ranges" }],
    ["but not once they are proven", { fault: forbidden, mirror: { ranges: "proven" } }, { action: "give-up" }],
    ["for a changed file starts over", { fault: mismatch("changed"), mirror: { ranges: "proven" } }, { action: "fall-back", changed: true }],
    ["for another validator falls back", { fault: mismatch("disputed") }, { action: "fall-back", changed: false }],
    ["for another file on a mirror costs only that mirror", { fault: mismatch("changed"), isOrigin: false }, { action: "stop-ranges" }],
    ["for an ignored range stops ranges", { fault: mismatch("unserved") }, { action: "stop-ranges" }],
    ["is a lapse where ranges are proven", { fault: mismatch("unserved"), mirror: { ranges: "proven", lapses: 1 } }, { action: "ask-again", isLapse: true }],
    ["but only twice", { fault: mismatch("unserved"), mirror: { ranges: "proven", lapses: 2 } }, { action: "stop-ranges" }],
    ["that checks an existing file gives way to a download", { fault: mismatch("unserved"), asked: "check" }, { action: "fetch-instead" }],
    ["that repeats another leaves that to win", { fault: mismatch("unserved"), asked: "file", isExtra: true }, { action: "hold-off-extras", forGood: true }],
  ])("%s", (_, situation, decision) => expect(decide(situation)).toMatchObject(decision));
});

describe("every new request follows progress or spends allowance", () => {
  const file = testFile(24 * KiB);

  /** Answers with at most `length` bytes, as a 206 from where it was asked or from 0, or as a 200 that is cut. */
  function answer(exchange, { length, validator, honoursRange, how }) {
    const start = (honoursRange && exchange.range?.start) || 0;
    const end = Math.min(file.size, start + length);
    const etag = { none: {}, same: { etag: '"a"' }, weak: { etag: 'W/"a"' }, new: { etag: `"${exchange.index}"` } };
    const headers = etag[validator];
    if (how === "cut") return exchange.send({ ...file, etag: headers.etag }, { dropAfterBytes: length });
    if (how === "416") return exchange.reply(exchange.range ? 416 : 503);
    const bytes = how === "spoiled" && start > 0 ? Buffer.alloc(end - start) : file.bytes(start, end);
    return exchange.reply(206, { ...headers, "content-range": `bytes ${start}-${end - 1}/${file.size}` }, bytes);
  }

  test("so a short 206 with no validator fails", async () => {
    const origin = await startOrigin();
    const url = origin.route("/a", (exchange) => answer(exchange, { length: 5, validator: "none" }));
    expect(expectFailure(await runOne(url, { retries: 2 }), "network")).toMatch(/only part/);
    expect(origin.requests).toHaveLength(3);
  });

  test("whatever a server answers, in whatever order", async () => {
    const reply = fc.record({
      length: fc.constantFrom(1, 3 * KiB, 6 * KiB, 12 * KiB),
      validator: fc.constantFrom("none", "same", "same", "weak", "new"),
      honoursRange: fc.boolean(),
      how: fc.constantFrom("206", "206", "206", "cut", "416", "spoiled"),
    });
    const ends = fc.asyncProperty(fc.array(reply, { minLength: 1, maxLength: 4 }), async (replies) => {
      const origin = await startOrigin();
      const url = origin.route("/a", (exchange) => answer(exchange, replies[exchange.index % replies.length]));
      let [highest, idle, mostIdle] = [0, 0, 0];
      const onEvent = ({ type, transfer }) => {
        if (type !== "request") return;
        const { bytes } = transfer.progress();
        idle = bytes > highest ? 0 : idle + 1;
        highest = Math.max(highest, bytes);
        mostIdle = Math.max(mostIdle, idle);
        // A byte at a time is progress too, but takes too long to watch.
        if (origin.requests.length > 60) transfer.cancel();
      };
      const result = await runOne(url, { retries: 1, onEvent });
      if (result.status === "downloaded") await expectFile(result, file);
      // Starting over, which can happen twice, goes over the same bytes again.
      expect(mostIdle).toBeLessThan(40);
      await cleanUp();
    });
    await fc.assert(ends, { seed: Number(process.env.SEED ?? 11), numRuns: Number(process.env.RUNS ?? 60) });
  });
});

import { join } from "node:path";
import { cleanUp, gate, KiB, MiB, onCleanUp, simulateOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFailure, expectFile, now, runAll, simulateDownloader, sleep, urlsOn, waitFor } from "./simulation.js";

afterEach(cleanUp);

const file = testFile(KiB);
const answeringAfter = (opened) => simulateOrigin({ fallback: (exchange) => opened.then(() => exchange.send(file)) });

describe("hosts that do not answer", () => {
  test.each([{ maxFiles: 2 }, { maxConnections: 2 }])(
    "hold up no other under %o, and fail for none of it",
    async (limit) => {
      const healthyIsDone = gate();
      const slow = await Promise.all([1, 2, 3].map(() => answeringAfter(healthyIsDone.opened)));
      const healthy = await answeringAfter(Promise.resolve());
      const running = runAll([...slow.flatMap((origin) => urlsOn(origin, 3)), ...urlsOn(healthy, 3)], limit);
      await waitFor(() => healthy.requests.length === 3);
      expect(slow.map(({ connections }) => connections.peak)).toEqual([1, 1, 1]);
      healthyIsDone.open();
      for (const result of await running) await expectFile(result, file);
    },
  );

  test.each([
    [0, { maxFiles: 1 }],
    [0, { maxConnections: 1 }],
    [100, { maxFiles: 1 }],
    [100, { maxConnections: 1 }],
  ])("hold up no other by going silent after %i bytes, under %o", async (afterBytes, limit) => {
    const healthyIsDone = gate();
    const [slow, healthy] = [await simulateOrigin(), await answeringAfter(Promise.resolve())];
    const url = slow.serve("/a", file, { hold: { afterBytes, until: healthyIsDone.opened } });
    const running = runAll([url, healthy.url("/b")], { ...limit, connectionsPerHost: 1 });
    await waitFor(() => healthy.requests.length === 1);
    healthyIsDone.open();
    for (const result of await running) await expectFile(result, file);
  });

  test("do not give their workers to their own other files", async () => {
    const [slow, other] = [await answeringAfter(gate().opened), await answeringAfter(Promise.resolve())];
    slow.serve("/0", file);
    const controller = new AbortController();
    onCleanUp(() => controller.abort());
    const options = { maxFiles: 1, signal: controller.signal };
    void runAll([...urlsOn(slow, 4), ...urlsOn(other, 2)], options);
    await waitFor(() => other.requests.length === 2);
    expect(slow.requests).toHaveLength(2);
  });

  test("make way for a file that is added later", async () => {
    const [silent, healthy] = [await answeringAfter(gate().opened), await answeringAfter(Promise.resolve())];
    const folder = tempFolder();
    const downloader = simulateDownloader({ maxConnections: 1 });
    const stuck = downloader.add({ url: silent.url("/a"), to: join(folder, "a") });
    await waitFor(() => silent.requests.length === 1);
    expect((await downloader.add({ url: healthy.url("/b"), to: join(folder, "b") }).outcome).status).toBe("downloaded");
    await waitFor(() => silent.requests.length === 2);
    stuck.cancel();
    await downloader.close();
  });
});

describe("a host that has served nothing", () => {
  test.each([
    ["timeout", 10, () => {}],
    ["rate_limited", 50, (exchange) => exchange.reply(429)],
    ["http_server", 6 * 200, (exchange) => exchange.reply(500)],
  ])("gives its %s to its other URLs", async (code, mostRequests, fallback) => {
    const origin = await simulateOrigin({ roundTripMs: 100, fallback });
    const startMs = now();
    const results = await runAll(urlsOn(origin, 200), { connectionsPerHost: 1 });
    for (const result of results) expectFailure(result, code);
    expect(origin.requests.length).toBeLessThan(mostRequests);
    expect(now() - startMs).toBeLessThan(120_000);
  });

  test("is not condemned for one URL that hangs", async () => {
    const origin = await answeringAfter(Promise.resolve());
    origin.route("/0", () => {});
    const [, ...others] = await runAll(urlsOn(origin, 4), { connectionsPerHost: 1 });
    for (const result of others) await expectFile(result, file);
  });

  test("nor for the waits that it names", async () => {
    const origin = await simulateOrigin({
      fallback: (exchange) =>
        origin.requests.length < 8 ? exchange.reply(429, { "retry-after": "20" }) : exchange.send(file),
    });
    const options = { connectionsPerHost: 1 };
    for (const result of await runAll(urlsOn(origin, 3), options)) await expectFile(result, file);
  });
});

test("a run that waits for round trips is told once what a pipeline would gain", async () => {
  const origin = await simulateOrigin({ roundTripMs: 40, fallback: (exchange) => exchange.send(file) });
  const controller = new AbortController();
  const advice = [];
  const onPipelineAdvice = (given) => advice.push(given) && sleep(100).then(() => controller.abort());
  await runAll(urlsOn(origin, 2000), { signal: controller.signal, onPipelineAdvice });
  expect(advice).toEqual([{ host: origin.host, pipeline: 16, gain: expect.any(Number) }]);
  expect(advice[0].gain).toBeGreaterThanOrEqual(2);
});

test("a host whose requests are spaced does not keep every worker", async () => {
  const [first, second] = await Promise.all([1, 2].map(() => answeringAfter(Promise.resolve())));
  await runAll([...urlsOn(first, 6), second.url("/a")], { maxFiles: 3, requestsPerSecond: 4 });
  expect(second.requests[0].atMs).toBeLessThan(first.requests[3].atMs);
});

test("a shuffled list of more hosts than connections does not pay for a connection each file", async () => {
  const origins = await Promise.all(Array.from({ length: 8 }, () => answeringAfter(Promise.resolve())));
  const urls = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((index) => origins.map((origin) => origin.url(`/${index}`)));
  const jobs = urls.map((url, index) => ({ url, priority: -index / 1000 }));
  for (const result of await runAll(jobs, { maxConnections: 3 })) await expectFile(result, file);
  expect(origins.reduce((sum, { connections }) => sum + connections.total, 0)).toBeLessThan(urls.length / 2);
});

test.each([{}, { connectionsPerHost: 32 }])(
  "under %j, small files pass the usual number of files, and large ones after them do not",
  async (limit) => {
    const large = testFile(2 * MiB);
    const fileAt = (index) => (index < 200 ? file : large);
    const origin = await simulateOrigin({
      roundTripMs: 50,
      connection: () => ({ bytesPerSecond: MiB }),
      fallback: ({ path, send }) => send(fileAt(Number(path.slice(1)))),
    });
    const [folder, receiving] = [tempFolder(), new Set()];
    const downloader = simulateDownloader({ usualConnections: 32, usualFiles: 4, ...limit });
    const handles = urlsOn(origin, 216).map((url, index) => downloader.add({ url, to: join(folder, `${index}`) }));
    const isReceiving = ({ bytes, connections }) => bytes > KiB && connections > 0;
    let isOver = false;
    void downloader.close().then(() => (isOver = true));
    await waitFor(
      () => receiving.add(handles.slice(200).filter((each) => isReceiving(each.progress())).length) && isOver,
    );
    for (const [index, { outcome }] of handles.entries()) expect((await outcome).sha256).toBe(fileAt(index).sha256());
    expect(Math.max(...receiving)).toBe(4);
    // Four at a time would take 2.5 s.
    expect(origin.requests.findLast(({ path }) => path === "/199").atMs - origin.requests[0].atMs).toBeLessThan(1500);
  },
);

test.each(["/0?key=1", "/get/k3Xb91Qz/0"])(
  "a large file among small ones is not sent back to wait if its link may work once, as %s may",
  async (shape) => {
    const [large, used] = [testFile(2 * MiB), new Set()];
    const origin = await simulateOrigin({
      roundTripMs: 50,
      connection: () => ({ bytesPerSecond: MiB }),
      fallback({ request: { url }, send, reply }) {
        if (url.startsWith("/small")) return send(file);
        return used.has(url) ? reply(410) : used.add(url) && send(large);
      },
    });
    const paths = Array.from({ length: 116 }, (_, index) =>
      index < 100 ? `/small${index}` : shape.replace("0", `${index}`),
    );
    const results = await runAll(
      paths.map((path) => origin.url(path)),
      { usualConnections: 32, usualFiles: 4 },
    );
    for (const [index, result] of results.entries()) await expectFile(result, index < 100 ? file : large);
  },
);

describe("more than four files go to a host at once", () => {
  async function fetchAll(answer, job = {}) {
    const asked = new Set();
    const origin = await simulateOrigin({
      roundTripMs: 50,
      fallback(exchange) {
        const isRepeat = asked.has(exchange.path);
        if (exchange.request.method === "GET") asked.add(exchange.path);
        return answer(exchange, isRepeat);
      },
    });
    const jobs = urlsOn(origin, 100).map((url) => ({ url, ...job }));
    const results = await runAll(jobs, { usualConnections: 32 });
    for (const result of results) await expectFile(result, file);
    return { peak: origin.connections.peak, extra: origin.requests.length - 100 };
  }

  test("once a link has worked twice, which takes one request to show", async () => {
    const seen = await fetchAll(({ send }) => send(file));
    expect(seen.peak).toBeGreaterThan(4);
    expect(seen.extra).toBe(1);
  });

  test.each([410, 200])(
    "never, if a used link is answered with a %i that says so, whatever HEAD says",
    async (status) => {
      const seen = await fetchAll(({ send, reply, request }, isRepeat) =>
        isRepeat && request.method === "GET" ? reply(status, {}, "Used") : send(file),
      );
      expect(seen).toEqual({ peak: 4, extra: 2 });
    },
  );

  test("never for a check that is answered with something else than an earlier run's file", async () => {
    const seen = await fetchAll(
      ({ send, reply, request }, isRepeat) =>
        isRepeat || request.method === "HEAD" ? reply(200, {}, "Used") : send(file),
      { ifExists: "update", knownVersion: '1024 0 "earlier"' },
    );
    expect(seen.peak).toBe(4);
  });

  test.each([
    ["the file", true, (response) => response.end(file.bytes(4))],
    ["a short notice", false, (response) => response.end()],
    ["a body that stalls", false, () => {}],
  ])("with no stated lengths, a repeat that brings %s: %s", async (_, isMany, finish) => {
    const seen = await fetchAll(({ response }, isRepeat) => {
      response.writeHead(200).write(file.bytes(0, 4));
      if (isRepeat) finish(response);
      else response.end(file.bytes(4));
    });
    expect(seen.peak > 4).toBe(isMany);
  });
});

describe("after a refusal, one more at once is tried", () => {
  /** Refuses a request that comes while `limit.most` are being served. */
  async function fetchUnder(limit, count, options) {
    const seen = { open: 0, refusedAt: [], busiest: 0 };
    const origin = await simulateOrigin({
      roundTripMs: 10,
      async fallback({ reply, send }) {
        if (seen.open >= limit(origin.requests.length))
          return seen.refusedAt.push(origin.requests.length) && reply(429);
        seen.busiest = Math.max(seen.busiest, ++seen.open);
        await sleep(200);
        seen.open--;
        return send(file);
      },
    });
    for (const result of await runAll(urlsOn(origin, count), options)) await expectFile(result, file);
    return seen;
  }

  describe.each([
    ["a number that the user gave", { connectionsPerHost: 8 }],
    ["our own number", { usualConnections: 8 }],
  ])("up to %s,", (_, options) => {
    test("so a limit that has passed is forgotten", async () => {
      const { refusedAt, busiest } = await fetchUnder((requests) => (requests < 40 ? 5 : Infinity), 700, options);
      expect(refusedAt).not.toEqual([]);
      expect(busiest).toBe(8);
    });

    test("and ever more rarely while the limit stays", async () => {
      const { refusedAt } = await fetchUnder(() => 5, 600, options);
      const probes = refusedAt.filter((requests) => requests > 40);
      expect(probes.length).toBeGreaterThan(0);
      expect(probes.length).toBeLessThan(4);
    });
  });
});

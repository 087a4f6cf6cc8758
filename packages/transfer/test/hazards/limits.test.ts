import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { cleanUp, KiB, listFiles, onCleanUp, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterAll, expect, test } from "vitest";
import { bundleDownloader } from "./child.js";
import { expectFile, runAll, runOne } from "./support.js";

afterAll(cleanUp);

test("5,000 URLs on 1,000 hosts complete with 256 file descriptors", async () => {
  // One server stands in for all the hosts, each of which is another port.
  const server = createServer((request, response) => response.end(request.url));
  const listeners = Array.from({ length: 1000 }, () =>
    createTcpServer((socket) => server.emit("connection", socket)).listen(0, "127.0.0.1"),
  );
  onCleanUp(() => listeners.map((listener) => listener.close()));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const folder = tempFolder();
  const jobs = Array.from({ length: 5000 }, (_, index) => ({
    url: `http://127.0.0.1:${listeners[index % 1000].address().port}/${index}`,
    to: join(folder, `${index}`),
  }));
  const start = await bundleDownloader();
  const { results } = await start(folder, { jobs, options: { retries: 0 }, ulimit: "-n 256" }).report();
  expect(results.filter(({ status }) => status !== "downloaded").slice(0, 3)).toEqual([]);
  expect(listFiles(folder)).toHaveLength(5000);
}, 240_000);

test.concurrent("500 tiny files together keep to the rate limit", async () => {
  const file = testFile(KiB);
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(file) });
  const urls = Array.from({ length: 500 }, (_, index) => origin.url(`/${index}`));
  const results = await runAll(urls, { rate: 250 * KiB, connectionsPerHost: 8 });
  expect(new Set(results.map(({ sha256 }) => sha256))).toEqual(new Set([file.sha256()]));
  // Two seconds, less the burst and the last files' own share.
  expect(origin.requests.at(-1).atMs - origin.requests[0].atMs).toBeGreaterThan(1800);
});

test.concurrent("a very low rate limit causes no timeout and no stall", async () => {
  const origin = await startOrigin();
  const file = testFile(300);
  const options = { rate: 300, timeoutSeconds: 2, stallSeconds: 0.8, stallBytesPerSecond: 1024, retries: 0 };
  const startedAt = performance.now();
  const results = await runAll(
    [1, 2, 3].map((index) => origin.serve(`/${index}`, file)),
    options,
  );
  for (const result of results) await expectFile(result, file);
  expect(performance.now() - startedAt).toBeGreaterThan(2800);
  expect(origin.requests).toHaveLength(3);
});

test.concurrent("a file that takes many stall windows under the rate limit is not called stalled", async () => {
  const origin = await startOrigin();
  const file = testFile(200 * KiB);
  const options = { rate: 80 * KiB, stallSeconds: 0.7, stallBytesPerSecond: 1024 * KiB, retries: 0 };
  await expectFile(await runOne(origin.serve("/a.bin", file), options), file);
  expect(origin.requests).toHaveLength(1);
});

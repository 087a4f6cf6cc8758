import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { cleanUp, listFiles, MiB, onCleanUp, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { afterAll, describe, expect, test } from "vitest";
import { bundleDownloader } from "./child.js";

afterAll(cleanUp);

test("1,200 URLs on 400 hosts complete with 256 file descriptors", async () => {
  // One server stands in for all the hosts, each of which is another port.
  const server = createServer((request, response) => response.end(request.url));
  const listeners = Array.from({ length: 400 }, () =>
    createTcpServer((socket) => server.emit("connection", socket)).listen(0, "127.0.0.1"),
  );
  onCleanUp(() => listeners.map((listener) => listener.close()));
  await Promise.all(listeners.map((listener) => once(listener, "listening")));
  const folder = tempFolder();
  const jobs = Array.from({ length: 1200 }, (_, index) => ({
    url: `http://127.0.0.1:${listeners[index % 400].address().port}/${index}`,
    to: join(folder, `${index}`),
  }));
  const start = await bundleDownloader();
  const { results } = await start(folder, { jobs, options: { retries: 0 }, ulimit: "-n 256" }).report();
  expect(results.filter(({ status }) => status !== "downloaded").slice(0, 3)).toEqual([]);
  expect(listFiles(folder)).toHaveLength(1200);
});

describe.skipIf(process.platform === "win32")("with 64 file descriptors", () => {
  test("the connections leave room for the threads", async () => {
    const file = testFile(1.5 * MiB);
    const origin = await startOrigin({ fallback: ({ send }) => send(file, { bytesPerSecond: 16 * MiB }) });
    const folder = tempFolder();
    const jobs = Array.from({ length: 20 }, (_, index) => ({
      url: origin.url(`/${index}`),
      to: join(folder, `${index}`),
    }));
    const options = { retries: 0, threads: 5, connectionsPerHost: 64 };
    const { results } = await (await bundleDownloader())(folder, { jobs, options, ulimit: "-n 64" }).report();
    expect(results.filter(({ status }) => status !== "downloaded")).toEqual([]);
  });

  test("a number of threads that leaves no room for a connection is refused", async () => {
    const { ended } = (await bundleDownloader())(tempFolder(), { jobs: [], options: { threads: 12 }, ulimit: "-n 64" });
    expect((await ended).stderr).toContain("12 threads do not fit in the limit of 64 open files");
  });
});

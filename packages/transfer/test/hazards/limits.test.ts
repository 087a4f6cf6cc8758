import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { cleanUp, listFiles, onCleanUp, tempFolder } from "@dl/test-origin";
import { afterAll, expect, test } from "vitest";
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

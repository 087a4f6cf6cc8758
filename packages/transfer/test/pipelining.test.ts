import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { cleanUp, KiB, MiB, onCleanUp, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { expectFailure, expectFile, runAll } from "./hazards/support.js";

afterEach(cleanUp);

const OPTIONS = { connectionsPerHost: 2, pipeline: 8 };

async function serveAll(sizes) {
  const origin = await startOrigin({ roundTripMs: 10 });
  const files = sizes.map((size, seed) => testFile(size, { seed }));
  return { origin, files, urls: files.map((file, index) => origin.serve(`/${index}`, file)) };
}

test.each([
  [1, {}],
  [8, { pipeline: 8 }],
])("%i requests are in flight on a connection with %o", async (depth, options) => {
  const { origin, files, urls } = await serveAll(Array(40).fill(4 * KiB));
  const results = await runAll(urls, { connectionsPerHost: 2, ...options });
  for (const [index, result] of results.entries()) await expectFile(result, files[index]);
  expect(origin.deepestPipeline).toBe(depth);
  expect(origin.requests).toHaveLength(40);
  expect(origin.connections.total).toBe(2);
});

test("large files, errors and redirects can be among the small ones", async () => {
  const { origin, files, urls } = await serveAll(
    Array.from({ length: 40 }, (_, index) => (index === 20 ? 3 * MiB : KiB)),
  );
  origin.route("/3", (exchange) => exchange.reply(404));
  origin.route("/5", (exchange) => exchange.redirect(origin.serve("/moved", files[5])));
  for (const [index, result] of (await runAll(urls, OPTIONS)).entries()) {
    if (index === 3) expectFailure(result, "not_found");
    else await expectFile(result, files[index]);
  }
  expect(origin.connections.peak).toBe(2);
});

const answer = (path, header = "") => `HTTP/1.1 200 OK\r\n${header}content-length: ${path.length}\r\n\r\n${path}`;

// Each is given the paths that arrived together, and serves a lone one properly.
test.each([
  ["closes after the first response", (socket, [first]) => socket.end(answer(first))],
  ["says that it closes after the first", (socket, [first]) => socket.end(answer(first, "connection: close\r\n"))],
  ["answers only the first", (socket, [first]) => socket.write(answer(first))],
  [
    "skips the first and answers the rest",
    (socket, [, ...rest]) => socket.write(rest.map((path) => answer(path)).join("")),
  ],
  [
    "skips the first and says that it closes after the rest",
    (socket, [, ...rest]) =>
      socket.end(rest.map((path) => answer(path, path === rest.at(-1) ? "connection: close\r\n" : "")).join("")),
  ],
  [
    "answers with bare line feeds",
    (socket, paths) => socket.write(paths.map((path) => answer(path).replaceAll("\r", "")).join("")),
  ],
  ["resets the connection", (socket) => socket.resetAndDestroy()],
])("a server that %s gets plain requests, and every file is its own", async (_, misbehave) => {
  let pipelines = 0;
  const server = createServer((socket) => {
    let paths = [];
    const respond = () => {
      if (paths.length > 1) pipelines++;
      if (paths.length > 1) misbehave(socket, paths);
      else socket.write(answer(paths[0]));
      paths = [];
    };
    socket.on("error", () => {});
    socket.on("data", (data) => {
      if (paths.length === 0) setTimeout(respond, 5);
      paths.push(...String(data).match(/(?<=^GET )\S+/gm));
    });
  }).listen(0, "127.0.0.1");
  onCleanUp(() => server.close());
  await once(server, "listening");
  const paths = Array.from({ length: 48 }, (_, index) => `/file-${index}`);
  const results = await runAll(
    paths.map((path) => `http://127.0.0.1:${server.address().port}${path}`),
    { ...OPTIONS, retries: 0 },
  );
  expect(results.map(({ path, error }) => error ?? readFileSync(path, "utf8"))).toEqual(paths);
  expect(pipelines).toBe(2);
});

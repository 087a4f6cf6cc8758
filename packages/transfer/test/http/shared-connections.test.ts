import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { cleanUp, onCleanUp } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { watchForReset } from "../../src/http/reset-watch.js";
import { runAll } from "../hazards/support.js";

afterEach(cleanUp);

async function listen(onSocket) {
  const server = createServer((socket) => onSocket(socket.on("error", () => {})));
  onCleanUp(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

const answer = (path, before = "") => `HTTP/1.1 200 OK\r\ncontent-length: ${path.length}\r\n\r\n${before}${path}`;

test.each([
  ["answers one request twice", (paths) => [paths[0], ...paths].map((path) => answer(path))],
  [
    "puts an interim reply inside the last response",
    (paths) => paths.map((path) => answer(path, path === paths.at(-1) ? "HTTP/1.1 103 Early Hints\r\n\r\n" : "")),
  ],
])("a server that, when it is pipelined, %s gives no file the wrong bytes", async (_, misbehave) => {
  const paths = ["/a", "/b", "/c", "/d"];
  const port = await listen((socket) => {
    let asked = [];
    socket.on("data", (bytes) => {
      asked.push(...Array.from(String(bytes).matchAll(/GET (\S+)/g), ([, path]) => path));
      setImmediate(() => {
        socket.write((asked.length > 1 ? misbehave(asked) : asked.map((path) => answer(path))).join(""));
        asked = [];
      });
    });
  });
  const urls = paths.map((path) => `http://127.0.0.1:${port}${path}`);
  const results = await runAll(urls, { connectionsPerHost: 1, pipeline: 4 });
  expect(results.map(({ path }) => readFileSync(path, "utf8"))).toEqual(paths);
});

// Node's HTTP/2 gets into this state only by a race.
test("a reset is noticed on a socket that has stopped reading", async () => {
  const port = await listen((peer) => peer.once("data", () => peer.resetAndDestroy()));
  const socket = connect(port, "127.0.0.1").pause();
  onCleanUp(() => socket.destroy());
  await once(socket, "connect");
  await new Promise((resolve) => watchForReset(socket, resolve) ?? socket.write("hello"));
  expect(socket.destroyed).toBe(false);
});

import dns from "node:dns";
import { once } from "node:events";
import net from "node:net";
import { areThreadsWanted } from "@dl/part-writer/internal";
import {
  cleanUp,
  gate,
  KiB,
  onCleanUp,
  startOrigin,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { expectFailure, expectFile, runAll, runOne } from "./support.js";

afterEach(cleanUp);
afterEach(() => vi.restoreAllMocks());

const small = testFile(KiB);

test.each([
  ["one header", { "content-security-policy": "x".repeat(24 * KiB) }],
  ["many", Object.fromEntries(Array.from({ length: 240 }, (_, index) => [`x-meta-${index}`, "x".repeat(100)]))],
])("24 KB in %s is accepted", async (_, headers) => {
  const origin = await startOrigin();
  await expectFile(await runOne(origin.serve("/a.bin", small, { headers })), small);
});

describe("a server that hangs up while the rate limit has paused us", () => {
  const file = testFile(200 * KiB);
  const head = (headers) => Buffer.from(`HTTP/1.1 200 OK\r\n${headers}\r\n`);

  test.each([
    ["after Connection: close", `Content-Length: ${file.size}\r\nConnection: close\r\n`],
    ["with no warning", `Content-Length: ${file.size}\r\n`],
    ["to end a body of unknown length", ""],
  ])("%s has still delivered each file", async (_, headers) => {
    const fallback = ({ request }) => request.socket.end(Buffer.concat([head(headers), file.bytes()]));
    const origin = await startOrigin({ fallback });
    const results = await runAll([origin.url("/a"), origin.url("/b")], { rate: 800 * KiB, retries: 0 });
    for (const result of results) await expectFile(result, file);
  });
});

test("a server that does not speak HTTP fails with printable text", async () => {
  const origin = await startOrigin();
  const url = origin.route("/a.bin", ({ request }) => request.socket.end("SSH-2.0-\x1b[31mOpenSSH\r\n"));
  expect(expectFailure(await runOne(url, { retries: 0 }), "network")).not.toContain("\x1b");
});

test("early hints before the response are passed over", async () => {
  const origin = await startOrigin();
  const url = origin.route("/a.bin", (exchange) => {
    exchange.response.writeEarlyHints({ link: "</style.css>; rel=preload" });
    return exchange.send(small);
  });
  await expectFile(await runOne(url), small);
});

test.each([
  ["a body after HEAD", (method) => (method === "HEAD" ? "stray body" : "")],
  ["a line break after every body", () => "\r\n"],
  ["a second response that no one asked for", () => "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nstray"],
])("%s never becomes the next file on the connection", async (_, strayAfter) => {
  const files = [1, 2, 3, 4].map(() => testFile(KiB));
  const server = net.createServer((socket) => {
    socket.on("error", () => {});
    socket.on("data", (request) => {
      const [method, path] = request.toString().split(" ");
      const body = method === "HEAD" ? "" : files[path.slice(1)].bytes().toString("latin1");
      socket.write(`HTTP/1.1 200 OK\r\nContent-Length: ${KiB}\r\n\r\n${body}${strayAfter(method)}`, "latin1");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  const folder = tempFolder();
  writeInto(folder, "0.bin", "out of date");
  const jobs = files.map((_, index) => ({
    url: `http://127.0.0.1:${server.address().port}/${index}`,
    ifExists: "update",
  }));
  const results = await runAll(jobs, { folder, connectionsPerHost: 1 });
  for (const [index, result] of results.entries()) await expectFile(result, files[index]);
});

// Loopback neither delays nor loses a handshake, and a test cannot add names to DNS, so those two are faked.
describe("reaching a host", () => {
  const BOTH_FAMILIES = [
    { address: "::1", family: 6 },
    { address: "127.0.0.1", family: 4 },
  ];
  const resolveAs = (answer) => vi.spyOn(dns.promises, "lookup").mockImplementation(async (name) => answer(name));

  // The fake does not reach other threads.
  const testHere = test.skipIf(areThreadsWanted());

  /** Handshakes take this long by address, or never complete. */
  function delayHandshakes(delaysMs) {
    return vi.spyOn(net, "connect").mockImplementation((options) => {
      const socket = new net.Socket(options);
      const delayMs = delaysMs[options.host];
      if (delayMs !== undefined) setTimeout(() => socket.destroyed || socket.connect(options), delayMs);
      return socket;
    });
  }

  testHere("falls back to IPv4 when IPv6 is dead, and starts there the next time", async () => {
    const origin = await startOrigin();
    origin.serve("/a.bin", small, { headers: { connection: "close" } });
    resolveAs(() => BOTH_FAMILIES);
    const connect = delayHandshakes({ "127.0.0.1": 0 });
    const url = `http://files.test:${origin.port}/a.bin`;
    for (const result of await runAll([url, url], { connectionsPerHost: 1, retries: 0 }))
      await expectFile(result, small);
    expect(connect.mock.calls.slice(0, 3).map(([{ host }]) => host)).toEqual(["::1", "127.0.0.1", "127.0.0.1"]);
    expect(connect.mock.results[0].value.destroyed).toBe(true);
  });

  testHere("waits for a handshake slower than 250 ms while it tries the next address", async () => {
    const origin = await startOrigin();
    origin.serve("/a.bin", small);
    resolveAs(() => BOTH_FAMILIES.toReversed());
    delayHandshakes({ "127.0.0.1": 700 });
    await expectFile(await runOne(`http://files.test:${origin.port}/a.bin`, { retries: 0 }), small);
  });

  testHere("times out when no address answers, and leaves no attempt open", async () => {
    resolveAs(() => BOTH_FAMILIES);
    const connect = delayHandshakes({});
    expectFailure(await runOne("http://files.test/a.bin", { retries: 0, timeoutSeconds: 0.5 }), "timeout");
    expect(connect.mock.results.every(({ value }) => value.destroyed)).toBe(true);
  });

  test("looks a slow name up once, while other hosts go on", async () => {
    const origin = await startOrigin({ fallback: (exchange) => exchange.send(small) });
    const slowAnswer = gate();
    const lookup = resolveAs(async (name) => {
      if (name === "slow.test") await slowAnswer.opened;
      return [BOTH_FAMILIES[1]];
    });
    const names = ["slow", "slow", "slow", "slow", "quick"];
    const running = runAll(names.map((name) => `http://${name}.test:${origin.port}/${name}`));
    await waitFor(() => origin.requests.some(({ path }) => path === "/quick"));
    slowAnswer.open();
    for (const result of await running) await expectFile(result, small);
    expect(lookup.mock.calls.map(([name]) => name).sort()).toEqual(["quick.test", "slow.test"]);
  });

  test("names a host that does not exist", async () => {
    resolveAs(() => Promise.reject(Object.assign(new Error("getaddrinfo"), { code: "ENOTFOUND" })));
    expect(expectFailure(await runOne("http://typo.test/a.bin"), "dns")).toContain("typo.test");
  });

  test("says that a connection was refused", async () => {
    const result = await runOne(`http://localhost:${await unusedPort()}/a.bin`);
    expect(expectFailure(result, "network")).toContain("refused");
  });
});

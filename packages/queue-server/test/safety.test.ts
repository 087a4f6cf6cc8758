import { readFileSync, statSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import {
  cleanUp,
  findProgram,
  hasPrograms,
  listFiles,
  MiB,
  runProcess,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { openSocket, startServer } from "./harness.js";

afterEach(cleanUp);

describe("the secret", () => {
  test("is made on first start, private, and kept", async () => {
    const { server, root, queue } = await startServer();
    expect(server.secret).toMatch(/^[0-9a-f]{48}$/);
    expect(statSync(`${queue}.secret`).mode & 0o777).toBe(0o600);
    await server.stop();
    expect((await startServer({ root })).server.secret).toBe(server.secret);
    expect((await startServer()).server.secret).not.toBe(server.secret);
  });

  test("from an earlier release still opens", async () => {
    const { server } = await startServer({ secretFile: join(import.meta.dirname, "fixtures/queue.json.secret") });
    expect(server.secret).toBe("00112233445566778899aabbccddeeff0011223344556677");
  });

  test.each([
    ["no newline", "pässword"],
    ["a BOM and CRLF", "\ufeffpässword \r\n\r\n"],
    ["UTF-16", Buffer.from("\ufeffpässword\r\n", "utf16le")],
  ])("is read from a file with %s", async (_, content) => {
    const { server } = await startServer({ secretFile: writeInto(tempFolder(), "secret", content) });
    expect(server.secret).toBe("pässword");
  });

  test.each([
    [" \n", /is empty/],
    ["one\ntwo\n", /not one line/],
  ])("may not be %j, and the queue is released", async (content, message) => {
    const root = tempFolder();
    await expect(startServer({ root, secretFile: writeInto(root, "secret", content) })).rejects.toThrow(message);
    await startServer({ root });
  });

  test("is needed by every method, alone or in a multicall", async () => {
    const { post, call, token } = await startServer();
    const methods = (await call("system.listMethods")).filter((name) => !name.startsWith("system."));
    const wrong = [[], ["token:"], [`${token}x`], [token.slice(0, -1)], [token.slice(6)], [[token]]];
    const calls = methods.flatMap((method) => wrong.map((params) => ({ id: 1, method, methodName: method, params })));
    const batch = await (await post(calls)).json();
    const { result } = await (await post({ id: 1, method: "system.multicall", params: [calls] })).json();
    const faults = [...batch.map(({ error }) => error), ...result];
    expect(faults).toEqual(Array(calls.length * 2).fill({ code: 1, message: "Unauthorized" }));
  });

  test.each([
    ["hunter2", false],
    ["ab".repeat(20), false],
    ["kT9vQ2mX7pLw4ZrB8nYc3HdF", true],
  ])("%s is open to guesses from other web pages: %s", async (secret, isOpen) => {
    const { server, token } = await startServer({ secretFile: writeInto(tempFolder(), "secret", secret) });
    async function admits(origin) {
      const headers = origin ? { origin } : {};
      const calls = [{ methodName: "aria2.getVersion", params: [token] }];
      const body = JSON.stringify({ id: 1, method: "system.multicall", params: [calls] });
      const posted = await (await fetch(server.rpcUrl, { method: "POST", headers, body })).text();
      const asked = await (await openSocket(server.rpcUrl, { headers })).ask("aria2.getVersion", [token]);
      expect(posted).toContain(asked.error ? "too easy to guess" : "version");
      return !asked.error;
    }
    for (const origin of ["https://example.com", "http://localhost:1", "null"])
      expect(await admits(origin)).toBe(isOpen);
    for (const origin of [undefined, new URL(server.pageUrl).origin, "chrome-extension://abc", "moz-extension://abc"]) {
      expect(await admits(origin)).toBe(true);
    }
  });

  test("is needed to hear notifications", async () => {
    const { server, token, origin, download } = await startServer();
    const [stranger, friend] = [await openSocket(server.rpcUrl), await openSocket(server.rpcUrl)];
    await stranger.ask("system.listMethods", []);
    await friend.ask("aria2.getVersion", [token]);
    const { gid } = await download(origin.serve("/a", testFile(10)));
    await waitFor(() => friend.notifications().length === 2);
    expect(friend.notifications()[1]).toEqual({
      jsonrpc: "2.0",
      method: "aria2.onDownloadComplete",
      params: [{ gid }],
    });
    await stranger.ask("aria2.getVersion", []);
    expect(stranger.notifications()).toEqual([]);
  });
});

describe("the listener", () => {
  test.skipIf(!hasPrograms("ss"))("is bound to loopback only", async () => {
    const { server } = await startServer();
    const { stdout } = await runProcess([findProgram("ss"), "-Hltn", `sport = :${server.port}`]);
    const addresses = stdout
      .trim()
      .split("\n")
      .map((line) => line.split(/\s+/)[3].replace(/:\d+$/, ""));
    expect(addresses.filter((address) => address !== "[::1]")).toEqual(["127.0.0.1"]);
  });

  test.each([
    ["localhost:9", 200],
    ["[::1]", 200],
    ["example.com", 403],
    ["localhost.example.com", 403],
    ["127.0.0.1.example.com:6800", 403],
  ])("answers Host %s with %i", async (host, expected) => {
    const { server } = await startServer();
    const statusOf = (url) =>
      new Promise((resolve) => get(url, { headers: { host } }, (response) => resolve(response.resume().statusCode)));
    expect(await statusOf(server.pageUrl)).toBe(expected);
    expect(await statusOf(server.rpcUrl)).toBe(expected === 200 ? 405 : 403);
    const opened = openSocket(server.rpcUrl, { headers: { host } });
    await (expected === 200 ? opened : expect(opened).rejects.toThrow("403"));
  });

  test("takes a request of 2 MiB and refuses one byte more", async () => {
    const { server, post, token } = await startServer();
    const request = JSON.stringify({ id: 1, method: "aria2.getVersion", params: [token] }).padEnd(2 * MiB);
    expect((await post(request)).status).toBe(200);
    expect((await post(`${request} `)).status).toBe(413);
    const chunked = { method: "POST", body: new Blob([request, request]).stream(), duplex: "half" };
    expect((await fetch(server.rpcUrl, chunked)).status).toBe(413);
    const { socket } = await openSocket(server.rpcUrl);
    socket.send(`${request} `);
    expect(await new Promise((resolve) => socket.on("close", resolve))).toBe(1009);
    expect((await (await post(Array(50_001).fill(1))).json()).error.message).toMatch(/at most 50000 calls/);
  });

  test("says so when its port is taken", async () => {
    const { port } = (await startServer()).server;
    await expect(startServer({ port })).rejects.toMatchObject({ code: "conflict", message: `Port ${port} is in use.` });
  });
});

test("options that run commands or name other files do nothing", async () => {
  const { origin, call, download, root } = await startServer();
  const marker = join(root, "marker");
  const options = {
    "on-download-complete": `touch ${marker}`,
    exec: `touch ${marker}`,
    log: marker,
    "save-session": marker,
    "save-cookies": marker,
  };
  await expect(call("changeGlobalOption", options)).rejects.toThrow("cannot be changed");
  await download(origin.serve("/a", testFile(10)), options);
  await call("saveSession");
  expect(listFiles(root)).not.toContain("marker");
  expect(JSON.stringify(await call("getGlobalOption"))).not.toContain("marker");
});

test("cookies stay in the private queue only until the download is done", async () => {
  const { origin, call, until, queue } = await startServer();
  const gid = await call("addUri", [origin.serve("/a", testFile(10))], { header: ["Cookie: id=crumb"], pause: "true" });
  expect(readFileSync(queue, "utf8")).toContain("crumb");
  expect(statSync(queue).mode & 0o777).toBe(0o600);
  await call("unpause", gid);
  await until(gid, "complete");
  expect(origin.requests[0].headers.cookie).toBe("id=crumb");
  expect(readFileSync(queue, "utf8")).not.toContain("crumb");
});

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, MiB, rounds, sha256At, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, describe, expect, test } from "vitest";
import { heldFile, openSocket, startServer } from "./harness.js";

afterEach(cleanUp);

describe("adding", () => {
  test("a capture is fetched with the browser's headers, less those that would spoil the transfer", async () => {
    const { origin, download, dir } = await startServer();
    const file = testFile(1000);
    const status = await download(origin.serve("/get", file), {
      header: [
        "Cookie: a=1",
        "Cookie: name=東京",
        "Range: bytes=5-",
        "If-None-Match: *",
        "Accept-Encoding: br",
        "X-Empty:",
      ],
      referer: "http://localhost/page",
      "user-agent": "Browser/1",
      "http-user": "me",
      "http-passwd": "pw",
      dir: "videos",
      out: "2026/clip?.mp4",
      split: 16,
      "all-proxy": "",
      checksum: null,
    });
    expect(status.files[0].path).toBe(join(dir, "videos/2026/clip_.mp4"));
    expect(await sha256At(status.files[0].path)).toBe(file.sha256());
    const { headers } = origin.requests[0];
    expect(Buffer.from(headers.cookie, "latin1").toString()).toBe("a=1; name=東京");
    expect(headers).toMatchObject({
      referer: "http://localhost/page",
      "user-agent": "Browser/1",
      authorization: `Basic ${btoa("me:pw")}`,
    });
    expect(headers["accept-encoding"]).not.toBe("br");
  });

  test("without out, the server names the file", async () => {
    const { origin, download, dir } = await startServer();
    const headers = { "content-disposition": 'attachment; filename="report.pdf"' };
    await download(origin.serve("/export", testFile(10), { headers }), { out: "", dir: "" });
    expect(listFiles(dir)).toEqual(["report.pdf"]);
  });

  test("further URIs are mirrors, and a checksum of any kind is enforced", async () => {
    const { origin, download, call, dir } = await startServer();
    const url = origin.serve("/a.txt", testFile("hello"));
    const md5 = `md5=${createHash("md5").update("hello").digest("hex")}`;
    const good = await download([origin.url("/gone"), url], { checksum: md5, out: "good.txt" });
    const bad = await download(url, { checksum: `sha-1=${"0".repeat(40)}` });
    expect([good.errorCode, bad.errorCode]).toEqual(["0", "32"]);
    expect((await call("getOption", bad.gid)).checksum).toBe(`sha-1=${"0".repeat(40)}`);
    expect(listFiles(dir)).toEqual(["good.txt"]);
  });

  test.each([
    [["magnet:?xt=urn:btih:abc"], {}, /no whole BitTorrent hash/],
    [["gopher://localhost/a"], {}, /gopher, which is not supported/],
    [["/etc/list.meta4"], {}, /is not a URL/],
    [["zenodo:1", "http://localhost/a"], {}, /Only the URL of a file can have mirrors/],
    [undefined, { split: "0" }, /option split .* whole number/],
    [undefined, { "select-file": "3-1" }, /option select-file/],
    [undefined, { checksum: "sha-256=abc" }, /option checksum .* 64 hexadecimal digits/],
    [undefined, { pause: "yes" }, /option pause .* true or false/],
    [undefined, { header: "no colon" }, /Line 1 of the option header/],
    [undefined, { "user-agent": "a\r\nx-extra: b" }, /user-agent/i],
    [undefined, { "all-proxy": "localhost:1" }, /all-proxy is not supported/],
  ])("%j with %j is refused with its cause, and nothing is stored", async (urls, options, message) => {
    const { origin, call, stored } = await startServer();
    await expect(call("addUri", urls ?? [origin.url("/a")], options)).rejects.toThrow(message);
    expect(stored()).toEqual([]);
  });

  test("a multicall stores thousands in order, and one bad entry costs only itself", async () => {
    const { origin, multicall, stored } = await startServer();
    const urls = Array.from({ length: 3000 }, (_, index) => origin.url(`/${index}`));
    const adds = urls.toSpliced(7, 0, "nonsense").map((url) => ["addUri", [url], { pause: "true" }]);
    const results = await multicall([...adds, ["getGlobalStat"]]);
    expect(results[7].message).toMatch(/not a URL/);
    expect(results.at(-1)[0].numWaiting).toBe("3000");
    expect(stored().map(({ url }) => url)).toEqual(urls);
  });
});

describe("controlling", () => {
  test("a pause keeps the partial and the GID across a restart", async () => {
    const first = await startServer();
    const { url, file, held, release } = heldFile(first.origin, "/big.bin");
    const gid = await first.call("addUri", [url]);
    await first.until(gid, (status) => Number(status.completedLength) === held);
    await first.call("pause", gid);
    await first.server.stop();
    const { call, until, dir } = await startServer({ root: first.root });
    expect(await call("tellStatus", gid)).toMatchObject({
      status: "paused",
      completedLength: String(held),
      bitfield: "c0",
    });
    const askedBefore = first.origin.requests.length;
    release();
    await call("unpause", gid);
    await until(gid, "complete");
    expect(await sha256At(join(dir, "big.bin"))).toBe(file.sha256());
    const starts = first.origin.requests.slice(askedBefore).map(({ range }) => range?.start ?? 0);
    expect(Math.min(...starts)).toBe(held - 4096);
  });

  test("removing a running download deletes its partial", async () => {
    const { origin, call, until, dir, stored } = await startServer();
    const gid = await call("addUri", [heldFile(origin, "/big.bin").url]);
    await until(gid, (status) => Number(status.completedLength) > MiB);
    await call("remove", gid);
    expect(await call("tellStatus", gid)).toMatchObject({ status: "removed" });
    expect([listFiles(dir), stored()]).toEqual([[], []]);
  });

  test("limits apply to downloads that are already queued or running", async () => {
    const { origin, call, until } = await startServer({ maxFiles: 1 });
    await call("changeGlobalOption", { "max-overall-download-limit": "1K" });
    const url = origin.serve("/big.bin", testFile(4 * MiB));
    const gids = [await call("addUri", [url]), await call("addUri", [`${url}?2`])];
    await until(gids[0], (status) => status.totalLength !== "0");
    expect(await call("getGlobalStat")).toMatchObject({ numActive: "1", numWaiting: "1" });
    await call("changeGlobalOption", { "max-concurrent-downloads": "2" });
    await until(gids[1], "active");
    expect(await call("getGlobalStat")).toMatchObject({ numActive: "2" });
    await call("changeGlobalOption", { "max-overall-download-limit": "0" });
    for (const gid of gids) await until(gid, "complete");
  });

  test("one download's own limit holds it back until it is lifted", async () => {
    const { origin, call, until, download } = await startServer();
    const url = origin.serve("/big.bin", testFile(4 * MiB));
    const gid = await call("addUri", [url], { "max-download-limit": "1K" });
    expect((await download(`${url}?2`)).status).toBe("complete");
    expect(await call("tellStatus", gid, ["status"])).toEqual({ status: "active" });
    await call("changeOption", gid, { "max-download-limit": "0", out: "moved.bin" });
    expect((await call("getOption", gid)).out).toBe("moved.bin");
    await until(gid, "complete");
  });

  test("changeOption changes the name and one header, and keeps the rest", async () => {
    const { origin, call, until, dir } = await startServer();
    const options = { pause: "true", header: "X-Kept: 1", referer: "http://localhost/old", dir: "sub" };
    const gid = await call("addUri", [origin.serve("/a", testFile(10))], options);
    await call("changeOption", gid, { out: "b.bin", referer: "http://localhost/new" });
    await call("unpauseAll");
    await until(gid, "complete");
    expect(listFiles(dir)).toEqual(["sub/b.bin"]);
    expect(origin.requests[0].headers).toMatchObject({ "x-kept": "1", referer: "http://localhost/new" });
  });

  test("a global dir applies to later additions", async () => {
    const { origin, call, download, dir } = await startServer();
    await call("changeGlobalOption", { dir: "later" });
    await download(origin.serve("/a.bin", testFile(10)));
    expect(listFiles(dir)).toEqual(["later/a.bin"]);
  });

  test("a queue written by hand is served, whatever its ids", async () => {
    const root = tempFolder();
    const item = { id: "first one", url: "http://localhost/a", out: join(root, "a"), sha256: "", status: "done" };
    writeInto(root, "queue.json", JSON.stringify({ items: [item] }));
    const { call } = await startServer({ root });
    const [{ gid }] = await call("tellStopped", 0, 9);
    expect(await call("tellStatus", gid, ["status", "dir"])).toEqual({ status: "complete", dir: root });
  });

  test("shutdown answers, then closes sockets and releases the queue", async () => {
    const { server, call, root, queue } = await startServer();
    const { socket } = await openSocket(server.rpcUrl);
    expect(await call("shutdown")).toBe("OK");
    expect((await server.finished).error).toBeUndefined();
    await waitFor(() => socket.readyState === socket.CLOSED);
    await startServer({ root });
    expect(JSON.parse(readFileSync(queue, "utf8")).items).toEqual([]);
  });
});

describe("JSON-RPC", () => {
  test.each([
    ["{", -32700],
    ["7", -32600],
    ['{"id":1,"method":"system.multicall","params":[[1]]}', 1],
    ['{"method":"aria2.getVersion"}', -32600],
    ['{"id":1,"method":"aria2.getVersion","params":{}}', -32602],
  ])("%s is error %i", async (body, code) => {
    const response = await (await startServer()).post(body);
    expect([response.status, (await response.json()).error.code]).toEqual([400, code]);
  });

  test("a batch is answered in order, each under its id", async () => {
    const { post, token, origin } = await startServer();
    const response = await post([
      { id: "add", method: "aria2.addUri", params: [token, [origin.url("/a")], { pause: "true" }] },
      { id: 0, method: "aria2.getGlobalStat", params: [token] },
      { id: null, method: "aria2.addTorrent", params: [token, "AAAA"] },
    ]);
    expect(await response.json()).toMatchObject([
      { id: "add", jsonrpc: "2.0" },
      { id: 0, result: { numWaiting: "1" } },
      { id: null, error: { code: 1, message: expect.stringMatching(/not a .torrent file/) } },
    ]);
  });

  test("a front end on another origin passes the browser's preflight", async () => {
    const { server, post } = await startServer();
    const headers = { origin: "chrome-extension://abc", "access-control-request-headers": "content-type" };
    const preflight = await fetch(`${server.rpcUrl}?tm=1`, { method: "OPTIONS", headers });
    expect(preflight.headers.get("access-control-allow-headers")).toBe("content-type");
    for (const response of [preflight, await post("{")])
      expect(response.headers.get("access-control-allow-origin")).toBe("*");
  });

  test("any parameters to any method get a result or a considered error", async () => {
    const { post, token, call, origin } = await startServer();
    const gid = await call("addUri", [origin.url("/a")], { pause: "true" });
    const methods = (await call("system.listMethods")).filter((name) => !/shutdown|addUri/i.test(name));
    const parameter = fc.oneof(fc.constant(gid), fc.jsonValue({ maxDepth: 2 }), fc.integer({ min: -3, max: 3 }));
    const property = fc.asyncProperty(
      fc.constantFrom(...methods, "constructor"),
      fc.array(parameter, { maxLength: 3 }),
      async (method, params) => {
        const reply = await (await post({ id: 1, method, params: [token, ...params] })).json();
        if (!("result" in reply))
          expect(reply.error.message).toMatch(
            /parameter|GID|No such method|option|item|undone|expired|finished|torrent|Metalink|URL/i,
          );
      },
    );
    await fc.assert(property, { seed: 7, numRuns: rounds(300) });
  });
});

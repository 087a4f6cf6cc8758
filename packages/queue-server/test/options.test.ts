import { join } from "node:path";
import { cleanUp, listFiles, MiB, sha256At, testFile, waitFor } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { heldFile, startServer } from "./harness.js";

afterEach(cleanUp);

describe("a download's options", () => {
  test("a front end's retry takes over the name and the partial, under a new GID", async () => {
    const { origin, call, download, until, dir, stored } = await startServer({ retries: 0 });
    const file = testFile(40 * MiB);
    const url = origin.serve("/cut.iso", file, { hold: { afterBytes: 36 * MiB, until: new Promise(() => {}) } });
    const gid = await call("addUri", [url], { split: "1", dir: "images", referer: "http://localhost/" });
    await until(gid, (status) => Number(status.completedLength) === 36 * MiB);
    origin.route("/cut.iso", (exchange) => exchange.reply(403));
    origin.dropConnections();
    await until(gid, "error");
    origin.serve("/cut.iso", file);
    const sentBefore = origin.sentBytes;
    const retried = await download(url, await call("getOption", gid));
    expect([retried.status, retried.gid === gid, listFiles(dir)]).toEqual(["complete", false, ["images/cut.iso"]]);
    expect(await sha256At(join(dir, "images/cut.iso"))).toBe(file.sha256());
    expect(origin.sentBytes - sentBefore).toBeLessThan(5 * MiB);
    expect([await call("removeDownloadResult", gid), stored().length]).toEqual(["OK", 1]);
  });

  test("an unfinished download is not queued twice for one folder", async () => {
    const { origin, call, multicall } = await startServer();
    const add = (options) => ["addUri", [origin.url("/a")], { pause: "true", ...options }];
    const [first, again, elsewhere] = (await multicall([add({}), add({}), add({ dir: "other" })])).flat();
    expect([again, await call(...add({}))]).toEqual([first, first]);
    expect(elsewhere).not.toBe(first);
  });

  test.each([
    [{ split: "1" }, 1],
    [{ split: "16", "max-connection-per-server": "2" }, 2],
  ])("%j allows %i connections", async (options, expected) => {
    const { origin, download, call } = await startServer({ connectionsPerHost: 8 });
    const { gid } = await download(origin.serve("/a", testFile(12 * MiB), { bytesPerSecond: 16 * MiB }), options);
    expect(origin.connections.peak).toBeLessThanOrEqual(expected);
    expect(await call("getOption", gid)).toMatchObject({ split: `${expected}` });
  });

  test("a change that would do nothing is refused", async () => {
    const { origin, call } = await startServer();
    const gid = await call("addUri", [origin.url("/a")], { pause: "true" });
    await expect(call("changeOption", gid, { "bt-max-peers": "3" })).rejects.toThrow("bt-max-peers cannot be changed");
    expect(await call("changeOption", gid, await call("getOption", gid))).toBe("OK");
  });

  test("changeUri gives a running download a fresh link, and it keeps its progress", async () => {
    const { origin, call, until, dir } = await startServer();
    const { url, file, held } = heldFile(origin, "/big.bin");
    const gid = await call("addUri", [url], { split: "1" });
    await until(gid, (status) => Number(status.completedLength) === held);
    expect(await call("getServers", gid)).toMatchObject([{ index: "1", servers: [{ uri: url, currentUri: url }] }]);
    await expect(call("changeUri", gid, 1, [url], [])).rejects.toThrow("needs a URI");
    expect(await call("changeUri", gid, 1, [url], [origin.serve("/fresh", file)])).toEqual([1, 1]);
    await until(gid, "complete");
    expect(await sha256At(join(dir, "big.bin"))).toBe(file.sha256());
    expect(origin.requests.at(-1).range.start).toBeGreaterThan(MiB);
  });
});

describe("global options", () => {
  test("header, max-tries and timeout reach later additions, from the page too", async () => {
    const { origin, call, download, upload } = await startServer();
    await call("changeGlobalOption", { header: ["X-A: all", "X-B: all"], "max-tries": "1", timeout: "1" });
    const url = origin.route("/silent", () => {});
    expect(await download(url, { header: "X-B: own" })).toMatchObject({ errorCode: "2" });
    expect(origin.requests).toMatchObject([{ headers: { "x-a": "all", "x-b": "own" } }]);
    await upload(origin.url("/pasted"));
    expect((await waitFor(() => origin.requests[1])).headers["x-b"]).toBe("all");
  });

  test.each([
    [{ "http-user": "bob", "http-passwd": "pw" }, /every site/],
    [{ "ftp-passwd": "pw" }, /every site/],
    [{ header: "X-A: b\nCookie: id=1" }, /every site/],
    [{ header: "X-Api-Key: 1" }, /every site/],
    [{ "user-agent": "a\r\nx-extra: b" }, /user-agent/],
    [{ "check-certificate": "false" }, /check-certificate cannot be changed/],
    [{ timeout: "soon" }, /option timeout/],
  ])("%j is refused, and nothing beside it changes", async (options, message) => {
    const { call } = await startServer();
    const before = await call("getGlobalOption");
    await expect(call("changeGlobalOption", { "max-concurrent-downloads": "9", ...options })).rejects.toThrow(message);
    expect(await call("getGlobalOption")).toEqual(before);
    expect(await call("changeGlobalOption", { ...before, "http-user": "" })).toBe("OK");
  });

  test("a stored limit holds from the first moment of a restart", async () => {
    const first = await startServer();
    await first.call("changeGlobalOption", { "max-concurrent-downloads": "1" });
    const gid = await first.call("addUri", [heldFile(first.origin, "/a").url]);
    await first.call("addUri", [heldFile(first.origin, "/b").url]);
    await first.until(gid, (status) => status.completedLength !== "0");
    await first.server.stop();
    const { call, until } = await startServer({ root: first.root });
    await until(gid, "active");
    expect(await call("getGlobalStat")).toMatchObject({ numActive: "1", numWaiting: "1" });
  });

  test("limits survive a restart, except where the server is given its own", async () => {
    const limits = { "max-concurrent-downloads": "7", "max-overall-download-limit": "1024", split: "2", timeout: "9" };
    const first = await startServer();
    await first.multicall(Object.entries(limits).map(([name, value]) => ["changeGlobalOption", { [name]: value }]));
    await first.server.stop();
    const second = await startServer({ root: first.root, maxFiles: 2 });
    expect(await second.call("getGlobalOption")).toMatchObject({ ...limits, "max-concurrent-downloads": "2" });
    await second.server.stop();
    const third = await startServer({ root: first.root, maxFiles: 2, fixed: [] });
    expect(await third.call("getGlobalOption")).toMatchObject(limits);
  });
});

import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";
import { queueOf, startServer } from "./harness.js";

afterEach(cleanUp);
afterEach(() => vi.useRealTimers());

/** A server whose queue has these items, each with a file. */
async function startWithFiles(items) {
  const root = queueOf(items);
  for (const { out, base = "downloads" } of items) writeInto(root, join(base, out), "0123456789");
  const context = await startServer({ root });
  const rows = await context.rows();
  const keyOf = (name) => rows.find((row) => row.name === name).key;
  const linkOf = async (name) => (await context.call("queue.files", keyOf(name)))[0].link;
  const get = (link, headers = {}) => fetch(new URL(link, context.server.rpcUrl), { headers });
  return { ...context, keyOf, linkOf, get };
}

test("a finished file is only ever an attachment, and its link holds no secret and outlasts a restart", async () => {
  const name = "naïve «page».html";
  const { linkOf, get, server, root } = await startWithFiles([{ out: name }]);
  const link = await linkOf(name);
  expect(link).not.toContain(server.secret);
  expect(Object.fromEntries((await get(link)).headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": expect.stringMatching(`^attachment;.*${encodeURIComponent(name)}`),
    "x-content-type-options": "nosniff",
  });
  await server.stop();
  const restarted = await startServer({ root });
  expect(await (await fetch(new URL(link, restarted.server.rpcUrl))).text()).toBe("0123456789");
});

test("it resumes by ranges, and never across a change to the file", async () => {
  const { linkOf, get, dir } = await startWithFiles([{ out: "a" }]);
  const link = await linkOf("a");
  const etag = (await get(link)).headers.get("etag");
  const ask = (headers) => get(link, headers).then(async (reply) => [reply.status, await reply.text()]);
  expect(await ask({ range: "bytes=4-", "if-range": etag })).toEqual([206, "456789"]);
  expect(await ask({ range: "bytes=2-3", "if-match": etag })).toEqual([206, "23"]);
  expect(await ask({ range: "bytes=-3" })).toEqual([206, "789"]);
  expect(await ask({ range: "bytes=10-" })).toEqual([416, ""]);
  for (const range of ["bytes=0-1,4-5", "lines=1-2", "bytes=x"]) expect((await ask({ range }))[0]).toBe(200);
  writeInto(dir, "a", "");
  expect(await ask({ range: "bytes=4-", "if-range": etag })).toEqual([200, ""]);
  expect((await ask({ range: "bytes=4-", "if-match": etag }))[0]).toBe(412);
});

test("a link opens its own file and no other, for two days, while the row is in the queue", async () => {
  const { linkOf, keyOf, get, call } = await startWithFiles([{ out: "a" }, { out: "b" }]);
  const link = await linkOf("a");
  for (const [name, value] of Object.entries({ gid: keyOf("b"), file: "1", until: "9".repeat(15), proof: "" })) {
    const query = new URLSearchParams(link.split("?")[1]);
    query.set(name, value);
    expect((await get(`save?${query}`)).status).toBe(404);
  }
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 49 * 3600_000 });
  expect((await get(link)).status).toBe(404);
  vi.useRealTimers();
  expect((await get(link)).status).toBe(200);
  await call("queue.act", "remove", keyOf("a"), false);
  expect((await get(link)).status).toBe(404);
});

test("nothing unfinished is served, nor anything outside the folder, by way of a link or not", async () => {
  const paused = { out: "paused", status: "queued", paused: true };
  const items = [paused, { out: "outside", base: "other" }, { out: "swapped" }, { out: "moved", base: "downloads/x" }];
  const { linkOf, get, root, dir, server } = await startWithFiles(items);
  await expect(linkOf("paused")).rejects.toThrow("not finished");
  await expect(linkOf("outside")).rejects.toThrow("the only folder that this server shares");
  const links = [await linkOf("swapped"), await linkOf("moved")];
  rmSync(join(dir, "swapped"));
  symlinkSync(server.secretFile, join(dir, "swapped"));
  renameSync(join(dir, "x"), join(root, "x"));
  symlinkSync(join(root, "x"), join(dir, "x"));
  for (const link of links) expect((await get(link)).status).toBe(404);
});

test("a browser that leaves in the middle of a file costs the server nothing", async () => {
  const { origin, download, call, server } = await startServer();
  const { gid } = await download(origin.serve("/big", testFile(16_000_000)));
  const url = new URL((await call("queue.files", gid))[0].link, server.rpcUrl);
  await (await fetch(url)).body.cancel();
  expect((await (await fetch(url)).arrayBuffer()).byteLength).toBe(16_000_000);
});

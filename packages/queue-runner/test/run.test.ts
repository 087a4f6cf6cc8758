import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { listFiles, MiB, sha256At, startOrigin, testFile, waitFor, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { scene, untilHalfway } from "./scene.js";

test("a run takes queued and interrupted items, and failed ones only when asked", async () => {
  const { origin, write, small, run, onDisk, text } = await scene();
  write(["queued", "downloading", "done", "failed"].map((status) => ({ ...small(status), status })));
  expect(await run()).toEqual({ done: 2, failed: 0, remaining: 0, error: undefined });
  expect(origin.requests.map(({ path }) => path).sort()).toEqual(["/downloading", "/queued"]);
  expect(onDisk()[0]).toMatchObject({ status: "done", size: 6, actualSha256: testFile("queued").sha256() });
  expect((await run({ retryFailed: true })).done).toBe(1);
  expect(text("failed")).toBe("failed");
  expect(origin.requests).toHaveLength(3);
});

test("an outcome is on disk before it is reported", async () => {
  const { origin, write, small, open, onDisk } = await scene();
  write([...Array.from({ length: 30 }, (_, index) => small(`f${index}`)), { url: origin.url("/gone"), out: "gone" }]);
  const runner = await open();
  const stored = [];
  runner.subscribe(({ event }) => {
    if (event?.type === "end") stored.push(onDisk().find(({ id }) => id === event.transfer.job.context.id).status);
  });
  await runner.finished;
  expect(stored.sort()).toEqual([...Array(30).fill("done"), "failed"]);
});

test("a bad item fails alone, with its cause, and leaves no file", async () => {
  const { origin, dir, write, small, run, onDisk, text } = await scene();
  write([
    small("good"),
    { url: origin.url("/gone"), out: "gone" },
    { ...small("wrong"), sha256: "0".repeat(64) },
    { ...small("typo"), sha256: "abc123" },
    { url: "gopher://example.com/a", out: "gopher" },
    { ...small("twin"), out: "./good" },
    { ...small("self"), out: "q.json" },
  ]);
  expect(await run()).toMatchObject({ done: 1, failed: 6 });
  const codes = [undefined, "not_found", "integrity", "validation", "validation", "conflict", "conflict"];
  expect(onDisk().map(({ error }) => error?.code)).toEqual(codes);
  expect(listFiles(dir)).toEqual(["good", "q.json"]);
  expect(text("good")).toBe("good");
});

test("items start by priority, and then in the order of the file", async () => {
  const { origin, write, small, run } = await scene();
  write([{ ...small("d"), priority: -1 }, small("b"), small("c"), { ...small("a"), priority: 3 }]);
  await run({ maxFiles: 1 });
  expect(origin.requests.map(({ path }) => path)).toEqual(["/a", "/b", "/c", "/d"]);
});

test.each([0, 400])("a long queue over several hosts starts in order, after %i refused items", async (refusedCount) => {
  const { origin, write, small, open } = await scene();
  const others = [await startOrigin(), await startOrigin()];
  const refused = Array.from({ length: refusedCount }, (_, index) => ({ ...small(`bad${index}`), sha256: "abc123" }));
  const names = Array.from({ length: 200 }, (_, index) => `f${index}`);
  const files = names.map((out, index) => ({ url: others[index % 2].serve(`/${out}`, testFile(out)), out }));
  write([{ ...small("last"), priority: -1 }, ...refused, ...files]);
  const runner = await open({ maxFiles: 1 });
  const started = [];
  runner.subscribe(({ type, item }) => type === "active" && started.push(item.out));
  expect(await runner.finished).toMatchObject({ done: 201, failed: refusedCount });
  expect(started).toEqual([...names, "last"]);
  expect(origin.requests).toHaveLength(1);
});

test("an existing file is kept under a number, unless it matches the checksum or is trusted", async () => {
  const { origin, dir, write, small, run, text } = await scene();
  for (const name of ["a", "c"]) writeInto(dir, name, "X");
  writeInto(dir, "b", "b");
  writeInto(dir, "b.part.state", JSON.stringify({ version: 1, size: 1, ranges: [], provenance: {} }));
  write([small("a"), { ...small("b"), sha256: testFile("b").sha256() }]);
  await run();
  write([small("c")]);
  expect((await run({ skipExisting: true })).done).toBe(1);
  expect(["a", "a-2", "b", "c"].map(text)).toEqual(["a", "X", "b", "X"]);
  expect(listFiles(dir)).toEqual(["a", "a-2", "b", "c", "q.json"]);
  expect(origin.requests.map(({ method, path }) => `${method} ${path}`)).toEqual(["GET /a"]);
});

test("a second runner is refused until the first has stopped, and then continues its file", async () => {
  const { origin, dir, write, held, serve, run, onDisk } = await scene();
  const { item, content } = held("big");
  write([item]);
  const first = await serve();
  await untilHalfway(first, "1");
  await expect(run()).rejects.toMatchObject({ code: "conflict", message: expect.stringContaining(`${process.pid}`) });
  expect(await first.stop()).toMatchObject({ done: 0, failed: 0, remaining: 1 });
  expect(onDisk()[0].status).toBe("queued");
  await run();
  expect(origin.requests[1].range.start).toBeGreaterThan(1.9 * MiB);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
});

test("a failure keeps only a large partial, which a fresh link continues", async () => {
  const { origin, dir, write, run, serve, onDisk } = await scene();
  const content = testFile(40 * MiB);
  const dropping = (name, dropAfterBytes) => ({
    url: origin.serve(`/${name}`, content, { dropAfterBytes }),
    out: name,
  });
  write([dropping("early", 3 * MiB), dropping("late", 36 * MiB)]);
  await run();
  expect(onDisk()[0].error.keptBytes).toBeUndefined();
  expect(onDisk()[1].error.keptBytes).toBeGreaterThan(32 * MiB);
  expect(listFiles(dir)).toEqual(["late.part", "late.part.state", "q.json"]);

  origin.route("/late", (exchange) => exchange.reply(403));
  await run({ retryFailed: true });
  expect(onDisk()[1].error).toMatchObject({ code: "forbidden", keptBytes: expect.any(Number) });

  const other = await startOrigin();
  const runner = await serve();
  await runner.edit("2", { url: other.serve("/fresh", content) });
  await waitFor(() => runner.get("2").status === "done");
  expect(other.sentBytes).toBeLessThan(8 * MiB);
  expect(await sha256At(join(dir, "late"))).toBe(content.sha256());
});

test("an item's credentials reach neither its mirror nor another item, and are dropped when it is done", async () => {
  const { origin, write, small, run, onDisk } = await scene();
  const mirror = await startOrigin();
  const headers = { Cookie: "id=1", Accept: "text/plain" };
  write([{ url: origin.url("/gone"), mirrors: [mirror.serve("/a", testFile("a"))], out: "a", headers }, small("b")]);
  expect((await run({ headers: { accept: "*/*", "x-trace": "1" }, maxFiles: 1 })).done).toBe(2);
  const sent = [...origin.requests, ...mirror.requests].map(({ headers }) => [headers.cookie, headers.accept]);
  expect(sent).toEqual([
    ["id=1", "text/plain"],
    [undefined, "*/*"],
    [undefined, "text/plain"],
  ]);
  expect(onDisk()[0].headers).toEqual({ Accept: "text/plain" });
  await expect(run({ headers: { Authorization: "x" } })).rejects.toMatchObject({ code: "validation" });
});

test("damage during a run stops it, and is not overwritten", async () => {
  const { dir, write, held, open, text } = await scene();
  const { item, release } = held("big");
  write([item]);
  const runner = await open();
  await waitFor(() => runner.get("1").partialId);
  await untilHalfway(runner, "1");
  await runner.flush();
  writeInto(dir, "q.json", "{ oops");
  release();
  expect(await runner.finished).toMatchObject({ done: 0, error: { code: "validation" } });
  expect(text("q.json")).toBe("{ oops");
});

test("a file that was renamed just before a crash is recognised, and any other in its place is not", async () => {
  const { origin, dir, write, held, open, run, onDisk } = await scene();
  const [ours, theirs] = [held("ours"), held("theirs", await startOrigin())];
  write([ours.item, theirs.item]);
  const runner = await open();
  const beforeTheEnd = await waitFor(() => onDisk().every(({ partialId }) => partialId) && onDisk());
  ours.release();
  theirs.release();
  await runner.finished;
  write(beforeTheEnd);
  renameSync(writeInto(dir, "other", Buffer.alloc(theirs.content.size)), join(dir, "theirs"));
  await run();
  expect(onDisk().map(({ status }) => status)).toEqual(["done", "done"]);
  expect(origin.requests).toHaveLength(1);
  expect(await sha256At(join(dir, "theirs"))).toBe(theirs.content.sha256());
  expect(existsSync(join(dir, "q.json.owner"))).toBe(false);
});

import { join } from "node:path";
import { addItems, editItem, QueueStore, removeItems } from "@dl/queue-store";
import {
  bundleScript,
  gate,
  listFiles,
  MiB,
  rounds,
  runProcess,
  sha256At,
  startOrigin,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scene, untilDone, untilHalfway } from "./scene.js";

test("a pause keeps the partial, and lasts across a restart", async () => {
  const { origin, dir, held, serve, run, events } = await scene();
  const { item, content } = held("big");
  const first = await serve();
  await first.add([{ ...item, dir }]);
  await untilHalfway(first, "1");
  expect(first.active().map(({ id }) => id)).toEqual(["1"]);
  await first.pause(["1"]);
  await first.stop();
  expect(await run()).toMatchObject({ done: 0, remaining: 1 });

  const second = await serve();
  expect(second.stateOf(second.get("1"))).toBe("paused");
  expect(second.progressOf(second.get("1"))).toMatchObject({ size: 4 * MiB, ranges: [[0, 2 * MiB]] });
  await second.unpause(["1"]);
  await untilDone(second);
  expect(origin.requests.map(({ range }) => (range?.start ?? 0) > MiB)).toEqual([false, true]);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
  const states = events.filter((event) => event.item).map(({ type }) => type);
  expect(states).toEqual(["waiting", "active", "paused", "waiting", "active", "done"]);
});

test("removing an active or a paused item deletes its partial, but never another program's", async () => {
  const { dir, held, small, serve } = await scene();
  writeInto(dir, "c.part", "a browser's");
  const runner = await serve();
  await runner.add(
    [held("a").item, held("b", await startOrigin()).item, { ...small("c"), paused: true }].map((item) => ({
      ...item,
      dir,
    })),
  );
  await untilHalfway(runner, "1");
  await untilHalfway(runner, "2");
  await runner.pause(["2"]);
  await runner.remove(["1", "2", "3"]);
  await runner.stop();
  expect(listFiles(dir)).toEqual(["c.part", "q.json"]);
});

test("another process may add, edit and remove while the run is under way", async () => {
  const { origin, dir, file, write, held, small, open, onDisk, text } = await scene();
  const [edited, removed] = [held("edited"), held("removed", await startOrigin())];
  write([edited.item, removed.item]);
  const runner = await open();
  await untilHalfway(runner, "1");
  await untilHalfway(runner, "2");
  await (await QueueStore.open(file)).update((queue) => {
    editItem(queue, "1", { url: origin.serve("/fresh", edited.content) });
    removeItems(queue, ["2"]);
    addItems(queue, [{ ...small("new"), out: "removed", dir }]);
  });
  expect(await runner.finished).toMatchObject({ done: 2, failed: 0 });
  expect(onDisk().map(({ id }) => id)).toEqual(["1", "3"]);
  expect(origin.requests.find(({ path }) => path === "/fresh").range.start).toBeGreaterThan(MiB);
  expect(await sha256At(join(dir, "edited"))).toBe(edited.content.sha256());
  expect(text("removed")).toBe("new");
  expect(listFiles(dir)).toEqual(["edited", "q.json", "removed"]);
});

test("a checksum that is changed as the file finishes is still checked", async () => {
  const { file, write, held, open, onDisk } = await scene();
  const { item, release } = held("big");
  write([item]);
  const runner = await open();
  await untilHalfway(runner, "1");
  const checksum = { algorithm: "md5", hex: "0".repeat(32) };
  await (await QueueStore.open(file)).update((queue) => editItem(queue, "1", { checksum }));
  release();
  await runner.finished;
  expect(onDisk()[0]).toMatchObject({ status: "failed", error: { code: "integrity" } });
});

test("a new path takes over from the old one, whose partial goes", async () => {
  const { dir, held, serve } = await scene();
  const runner = await serve();
  await runner.add([{ ...held("old").item, dir }]);
  await untilHalfway(runner, "1");
  await runner.edit("1", { out: "new" });
  await untilDone(runner);
  await runner.stop();
  expect(listFiles(dir)).toEqual(["new", "q.json"]);
});

test("files that the server names replace nothing, and their names are stored", async () => {
  const { origin, dir, serve, onDisk, text } = await scene();
  writeInto(dir, "in/report.txt", "mine");
  const headers = { "content-disposition": 'attachment; filename="../report.txt"' };
  const runner = await serve({ connectionsPerHost: 4 });
  await runner.add(
    [..."abc"].map((name) => ({ url: origin.serve(`/${name}`, testFile(name), { headers }), dir: join(dir, "in") })),
  );
  await untilDone(runner);
  expect(onDisk().map(({ out }) => text(`in/${out}`))).toEqual([..."abc"]);
  expect(listFiles(join(dir, "in"))).toEqual(["report-2.txt", "report-3.txt", "report-4.txt", "report.txt"]);
  expect(text("in/report.txt")).toBe("mine");
});

test("a name that the server gave to an item written by hand replaces nothing in a later run either", async () => {
  const { dir, write, held, open, run, onDisk, text } = await scene();
  write([{ url: held("big").item.url }]);
  const first = await open();
  await waitFor(() => onDisk()[0].out);
  await first.stop();
  writeInto(dir, "big", "mine");
  await run();
  expect([onDisk()[0].out, text("big")]).toEqual(["big-2", "mine"]);
  expect(listFiles(dir)).toEqual(["big", "big-2", "q.json"]);
});

async function crashAt(file, type, action) {
  const script = await bundleScript(
    `import { openQueueRunner } from "@dl/queue-runner";
    const die = () => process.kill(process.pid, "SIGKILL");
    openQueueRunner(process.argv[2]).then((runner) => runner.subscribe(({ event }) => {
      if (event?.type === "${type}") ${action};
    }));`,
    import.meta.dirname,
  );
  await runProcess([process.execPath, script, file]);
}

const CRASHES = [
  ["just before the rename", 1000, "finalizing", "die()"],
  ["just after the rename", 1000, "finalizing", "queueMicrotask(die)"],
  ["as a large file begins", 4 * MiB, "response", "queueMicrotask(die)"],
];

test.each(CRASHES)("a crash %s leaves one copy of a file that the server names", async (_, size, type, action) => {
  const { origin, dir, file, write, run, onDisk } = await scene();
  const content = testFile(size);
  write([{ url: origin.serve("/a.bin", content) }]);
  await crashAt(file, type, action);
  expect(listFiles(dir)[0]).toMatch(/^a\.bin/);
  expect(onDisk()[0].status).not.toBe("done");
  await run();
  expect(onDisk()[0]).toMatchObject({ status: "done", out: "a.bin" });
  expect(listFiles(dir).filter((name) => name.startsWith("a"))).toEqual(["a.bin"]);
  expect(await sha256At(join(dir, "a.bin"))).toBe(content.sha256());
});

test.each(CRASHES)("a crash %s leaves one copy under a numbered name too", async (_, size, type, action) => {
  const { origin, dir, file, write, run, onDisk, text } = await scene();
  writeInto(dir, "a.bin", "mine");
  writeInto(dir, "a-2.bin.part", "a browser's");
  write([{ url: origin.serve("/a.bin", testFile(size)) }]);
  await crashAt(file, type, action);
  await run();
  expect(onDisk()[0]).toMatchObject({ status: "done", out: "a-3.bin" });
  expect(listFiles(dir).filter((name) => name.startsWith("a"))).toEqual(["a-2.bin.part", "a-3.bin", "a.bin"]);
  expect(text("a.bin")).toBe("mine");
});

test("the file that a crash left is taken back even two runs later", async () => {
  const { origin, dir, file, write, open, run, onDisk } = await scene();
  const content = testFile("the whole file");
  const hold = { afterBytes: 4, until: gate().opened };
  write([{ url: origin.route("/a.bin", (exchange) => exchange.send(content, exchange.index === 0 ? { hold } : {})) }]);
  writeInto(dir, "a.bin", "the whole file");
  await crashAt(file, "start", "die()");
  const second = await open();
  await waitFor(() => onDisk()[0].out === "a.bin");
  await second.stop();
  await run();
  expect(onDisk()[0]).toMatchObject({ status: "done", out: "a.bin" });
  expect(listFiles(dir).filter((name) => name.startsWith("a"))).toEqual(["a.bin"]);
});

test("waiting items start in the order that they were moved to", async () => {
  const { origin, dir, held, small, serve } = await scene();
  const { item, release } = held("first");
  const runner = await serve({ maxFiles: 1 });
  await runner.add([{ ...item, dir }]);
  await untilHalfway(runner, "1");
  await runner.add(
    [{ ...small("a"), priority: 1 }, small("b"), small("c"), small("d")].map((each) => ({ ...each, dir })),
  );
  expect(await runner.move("5", 0)).toBe(0);
  expect(await runner.move("3", 99)).toBe(3);
  await expect(runner.move("1", 0)).rejects.toMatchObject({ code: "conflict" });
  expect(runner.waiting().map(({ out }) => out)).toEqual([..."dacb"]);
  release();
  await untilDone(runner);
  expect(origin.requests.map(({ path }) => path)).toEqual(["/first", "/d", "/a", "/c", "/b"]);
});

test("limits apply at once, failures can be retried, and results cleared", async () => {
  const { origin, dir, held, small, serve, text } = await scene();
  const runner = await serve({ maxFiles: 1 });
  await runner.add(
    [held("big", await startOrigin()).item, { url: origin.url("/late"), out: "late" }].map((item) => ({
      ...item,
      dir,
    })),
  );
  await untilHalfway(runner, "1");
  expect(runner.stateOf(runner.get("2"))).toBe("waiting");
  runner.setLimits({ maxFiles: 2 });
  expect(runner.limits()).toMatchObject({ maxFiles: 2, connectionsPerHost: 1 });
  await waitFor(() => runner.get("2").status === "failed");
  small("late");
  await runner.retry(["2"]);
  await waitFor(() => runner.get("2").status === "done");
  await runner.clear(["done"]);
  expect([runner.items().length, text("late")]).toEqual([1, "late"]);
  await expect(runner.add([{ ...small("x"), headers: { Range: "bytes=1-" } }])).rejects.toMatchObject({
    code: "validation",
  });
});

test("any flurry of commands ends with every remaining item done, and nothing left over", async () => {
  const command = fc.tuple(
    fc.constantFrom("pause", "unpause", "remove", "edit", "move", "flush"),
    fc.nat(3),
    fc.nat(12),
  );
  const property = fc.asyncProperty(fc.array(command, { minLength: 8, maxLength: 16 }), async (commands) => {
    const { origin, dir, serve } = await scene();
    const content = testFile(2 * MiB);
    const url = origin.serve("/f", content, { bytesPerSecond: 30 * MiB });
    const runner = await serve({ maxFiles: 2, connectionsPerHost: 2 });
    await runner.add([..."abcd"].map((out) => ({ url, out, dir })));
    const given = [];
    for (const [step, [name, index, waitMs]] of commands.entries()) {
      const id = String(index + 1);
      const args = { edit: [id, { url: `${url}?v=${step}` }], move: [id, 0] }[name] ?? [[id]];
      given.push(runner[name](...args).catch(({ code }) => expect(["conflict", "not_found"]).toContain(code)));
      await new Promise((wake) => setTimeout(wake, waitMs));
    }
    await Promise.all(given);
    for (const { id, paused } of runner.items()) if (paused) await runner.unpause([id]).catch(() => {});
    await untilDone(runner);
    expect((await runner.stop()).error).toBeUndefined();
    for (const { out } of runner.items()) expect(await sha256At(join(dir, out))).toBe(content.sha256());
    expect(listFiles(dir).filter((name) => name.includes("."))).toEqual(["q.json"]);
  });
  await fc.assert(property, { seed: 7, numRuns: rounds(12), endOnFailure: true });
});

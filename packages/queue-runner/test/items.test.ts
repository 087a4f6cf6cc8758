import { join } from "node:path";
import { listFiles, MiB, sha256At, startOrigin, testFile, waitFor, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { scene, untilDone, untilHalfway } from "./scene.js";

test("an item is stored as verified only if its digest was checked", async () => {
  const { dir, write, small, run, onDisk } = await scene();
  const digested = (name) => ({ ...small(name), sha256: testFile(name).sha256() });
  writeInto(dir, "corrupt", "X");
  write([digested("good"), digested("corrupt"), small("plain")]);
  await run({ skipExisting: true });
  expect(onDisk().map(({ verified }) => verified)).toEqual([true, undefined, undefined]);
});

test("a name from a list replaces nothing, and a file that is the server's is not fetched beside itself", async () => {
  const { dir, small, serve, onDisk, text } = await scene();
  for (const [name, content] of Object.entries({ mine: "MINE", same: "same", "folder/x": "" }))
    writeInto(dir, name, content);
  const runner = await serve();
  const listed = (name) => ({ url: small(name).url, suggestedOut: name, dir });
  await runner.addEach([listed("mine"), listed("same"), listed("folder")]);
  await untilDone(runner);
  expect(onDisk().map(({ out }) => out)).toEqual(["mine-2", "same", "folder-2"]);
  expect(["mine", "mine-2"].map(text)).toEqual(["MINE", "mine"]);
});

test("a removal can be undone, with the item's place and partial, until its time is up", async () => {
  const { origin, dir, held, small, serve } = await scene();
  const { item, content } = held("big");
  const runner = await serve();
  await runner.add(
    [{ ...small("a"), paused: true }, item, held("late", await startOrigin()).item].map((each) => ({ ...each, dir })),
  );
  await untilHalfway(runner, "2");
  await untilHalfway(runner, "3");
  await runner.restore(await runner.remove(["2", "1"], { keepPartialsMs: 60_000 }));
  expect(runner.items()).toMatchObject([{ id: "1", paused: true }, { id: "2" }, { id: "3" }]);
  await waitFor(() => runner.get("2").status === "done");
  expect(origin.requests[1].range.start).toBeGreaterThan(MiB);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
  await runner.remove(["3"], { keepPartialsMs: 60_000 });
  expect(listFiles(dir)).toContain("late.part");
  await runner.stop();
  expect(listFiles(dir)).toEqual(["big", "q.json"]);
});

test("items that are moved to the front start next, and settings outlast the run", async () => {
  const { origin, dir, held, small, serve } = await scene();
  const { item, release } = held("first");
  const runner = await serve({ maxFiles: 1 });
  await runner.add([{ ...item, dir }]);
  await untilHalfway(runner, "1");
  await runner.add([{ ...small("a"), priority: 5 }, small("b"), small("c")].map((each) => ({ ...each, dir })));
  await runner.moveToFront(["4", "3"]);
  await runner.saveSettings({ speed: "1M" });
  release();
  await untilDone(runner);
  expect(origin.requests.map(({ path }) => path)).toEqual(["/first", "/c", "/b", "/a"]);
  await runner.stop();
  expect((await serve()).settings()).toEqual({ speed: "1M" });
});

test("an item that is being retried says why", async () => {
  const { origin, dir, serve } = await scene();
  const runner = await serve({ retries: 50 });
  await runner.add([{ url: origin.route("/a", (exchange) => exchange.reply(500)), dir }]);
  expect((await waitFor(() => runner.troubleOf(runner.get("1")))).error.code).toBe("http_server");
});

test("a host with more items than the engine is given at once keeps no other host's out", async () => {
  const { write, held, open, onDisk } = await scene();
  const other = await startOrigin();
  const { url } = held("stuck").item;
  const stuck = Array.from({ length: 5000 }, (_, index) => ({ url, out: `stuck/${index}` }));
  write([...stuck, { url: other.serve("/b", testFile("b")), out: "b" }]);
  const runner = await open();
  await waitFor(() => runner.get("5001").status === "done");
  expect(await runner.stop()).toMatchObject({ done: 1, remaining: 5000 });
  expect(onDisk().at(-1).status).toBe("done");
});

test("every item of a queue that is longer than the engine's window is run once, whenever it is rearranged", async () => {
  const { write, open, events } = await scene();
  write(
    Array.from({ length: 4200 }, (_, index) => ({ url: "https://example.invalid/a", sha256: "bad", out: `${index}` })),
  );
  const runner = await open();
  const unsubscribe = runner.subscribe(({ type }) => {
    if (type !== "scheduled") return;
    unsubscribe();
    runner.setLimits({ maxFiles: 2 });
  });
  expect(await runner.finished).toMatchObject({ failed: 4200, remaining: 0 });
  expect(events.filter(({ type }) => type === "scheduled")).toHaveLength(4200);
  expect(events.reduce((sum, { count = 0 }) => sum + count, 0)).toBe(4200);
});

test("an action that failed or was cut short runs again with no download, and a finished one does not", async () => {
  const { origin, dir, write, small, open, run, onDisk } = await scene();
  write([small("good"), small("bad"), small("slow"), { ...small("earlier"), status: "done" }]);
  writeInto(dir, "earlier", "earlier");
  const first = await open({
    afterDownload: (path, signal) =>
      new Promise((resolve, reject) => {
        signal.addEventListener("abort", reject);
        if (path.endsWith("good")) resolve();
        if (path.endsWith("bad")) reject(new Error("No."));
      }),
  });
  const statuses = () => onDisk().map(({ execStatus }) => execStatus);
  await waitFor(() => statuses().join() === "done,failed,due,");
  await first.stop();
  const paths = [];
  await run({ afterDownload: async (path) => void paths.push(path) });
  expect(paths).toEqual([join(dir, "bad"), join(dir, "slow")]);
  expect(statuses()).toEqual(["done", "done", "done", undefined]);
  expect(origin.requests).toHaveLength(3);
});

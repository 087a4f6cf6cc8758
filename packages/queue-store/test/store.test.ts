import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  addItems,
  claimQueue,
  editItem,
  idsWithStatus,
  QueueStore,
  removeItems,
  retryItems,
} from "@dl/queue-store/internal";
import { bundleScript, cleanUp, listFiles, startProcess, tempFolder, waitFor, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const url = "https://example.com/a.bin";

async function newQueue() {
  const dir = tempFolder();
  const file = join(dir, "q.json");
  const store = await QueueStore.open(file, { create: true });
  const add = (...requests) =>
    store.update((queue) =>
      addItems(
        queue,
        requests.map((each) => ({ url, dir, ...each })),
      ),
    );
  return { dir, file, store, add, onDisk: () => JSON.parse(readFileSync(file, "utf8")).items };
}

test("a missing queue is an error unless it is to be created", async () => {
  const file = join(tempFolder(), "new/q.json");
  await expect(QueueStore.open(file)).rejects.toMatchObject({ code: "not_found" });
  await (await QueueStore.open(file, { create: true })).flush();
  expect(JSON.parse(readFileSync(file, "utf8")).items).toEqual([]);
});

test.skipIf(process.platform === "win32")("a rewrite is private, and goes through a symbolic link", async () => {
  const folder = tempFolder();
  const real = writeInto(folder, "real/q.json", '{"items":[]}');
  symlinkSync(real, join(folder, "link.json"));
  await (await QueueStore.open(join(folder, "link.json"))).update((queue) => addItems(queue, [{ url, out: "a" }]));
  expect(statSync(real).mode & 0o777).toBe(0o600);
  expect(lstatSync(join(folder, "link.json")).isSymbolicLink()).toBe(true);
  expect((await QueueStore.open(real)).queue.items).toHaveLength(1);
});

test("ids are not given again after their items are removed", async () => {
  const { file, store, add } = await newQueue();
  await add({ out: "a" }, { out: "b" });
  await store.update((queue) => removeItems(queue, ["1", "2"]));
  const [item] = await (await QueueStore.open(file)).update((queue) => addItems(queue, [{ url, out: "a" }]));
  expect(item.id).toBe("3");
});

test("a destination follows the queue when the whole tree is moved", async () => {
  const folder = tempFolder();
  const store = await QueueStore.open(join(folder, "old/queues/q.json"), { create: true });
  const [item] = await store.update((queue) => addItems(queue, [{ url, out: "./x/a", dir: join(folder, "old/work") }]));
  expect(item).toMatchObject({ out: "./x/a", base: "../work" });
  renameSync(join(folder, "old"), join(folder, "new"));
  const { queue } = await QueueStore.open(join(folder, "new/queues/q.json"));
  expect(queue.pathOf(queue.items[0])).toBe(join(folder, "new/work/x/a"));
});

test.each([
  [{ out: "b", url: "gopher://example.com/b" }, "validation"],
  [{ out: "b", mirrors: ["example.com/b"] }, "validation"],
  [{ out: "b", checksum: { algorithm: "sha256", hex: "abc" } }, "validation"],
  [{ out: "b", priority: 1.5 }, "validation"],
  [{ out: "b", extra: { status: "done" } }, "validation"],
  [{ out: "folder" }, "validation"],
  [{ out: "b/" }, "validation"],
  [{ out: "x/../a" }, "conflict"],
  [{ out: "first" }, "conflict"],
  [{ out: "a.part" }, "conflict"],
  [{ out: "a.part.dl-new" }, "conflict"],
  [{ out: "q.json" }, "conflict"],
  [{ out: "q.json.lock" }, "conflict"],
  [{ out: "q.json.secret" }, "conflict"],
])("adding %j is refused, with the rest of its batch and nothing else", async (request, code) => {
  const { dir, add, onDisk } = await newQueue();
  mkdirSync(join(dir, "folder"));
  await add({ out: "a" });
  const [refused] = await Promise.allSettled([add({ out: "first" }, request), add({ out: "first" })]);
  expect(refused.reason).toMatchObject({ code });
  expect(onDisk().map(({ id, out }) => [id, out])).toEqual([
    ["1", "a"],
    ["2", "first"],
  ]);
});

test("a path is taken however it is spelled, through a linked folder too", async () => {
  const { dir, add } = await newQueue();
  const link = join(tempFolder(), "link");
  symlinkSync(dir, link, "junction");
  await add({ out: "new/a" });
  await expect(add({ out: join(link, "new/a") })).rejects.toThrow("already used by item 1");
  await expect(add({ out: join(link, "q.json") })).rejects.toThrow("the queue itself");
});

test("an item that replaces nothing avoids files, other items and another program's partial", async () => {
  const { dir, add } = await newQueue();
  writeInto(dir, "a.tar.gz", "mine");
  writeInto(dir, "a-3.tar.gz.part", "a browser's");
  const request = { out: "a.tar.gz", keepExisting: true };
  expect((await add(request, request)).map(({ out }) => out)).toEqual(["a-2.tar.gz", "a-4.tar.gz"]);
});

test("a fresh link queues a failed item again, and keeps its credentials only on the same origin", async () => {
  const { store, add } = await newQueue();
  await add({ out: "a", headers: { Authorization: "Bearer x", Accept: "*/*" } });
  await store.update((queue) => queue.set("1", { status: "failed", error: { code: "forbidden", message: "No." } }));
  const edit = (changes) => store.update((queue) => editItem(queue, "1", changes));
  expect((await edit({ priority: 2 })).status).toBe("failed");
  expect(await edit({ url: "https://example.com/b" })).toMatchObject({
    status: "queued",
    headers: { Authorization: "Bearer x" },
  });
  const moved = await edit({ url: "https://example.org/c" });
  expect([moved.headers, moved.resumeFrom]).toEqual([{ Accept: "*/*" }, url]);
});

test("a command that names an unknown or a done item changes nothing", async () => {
  const { store, add } = await newQueue();
  await add({ out: "a" }, { out: "b" });
  await store.update((queue) => [queue.set("1", { status: "failed" }), queue.set("2", { status: "done" })]);
  await expect(store.update((queue) => removeItems(queue, ["1", "9"]))).rejects.toMatchObject({ code: "not_found" });
  await expect(store.update((queue) => retryItems(queue, ["1", "2"]))).rejects.toMatchObject({ code: "conflict" });
  await store.flush();
  expect(idsWithStatus(store.queue, ["failed"])).toEqual(["1"]);
});

test("updates that arrive together share a write, and none is seen before it is on disk", async () => {
  const { store, add, onDisk } = await newQueue();
  const seen = [];
  store.onChange = () => seen.push([store.queue.items.length, onDisk().length]);
  const adding = Promise.all(Array.from({ length: 500 }, (_, index) => add({ out: `f${index}` })));
  expect(store.queue.items).toEqual([]);
  await adding;
  expect(seen).toEqual([[500, 500]]);
});

test("a write keeps what another store wrote meanwhile, and restores a file that has vanished", async () => {
  const { file, store, add, onDisk } = await newQueue();
  await add({ out: "a" });
  await (await QueueStore.open(file)).update((queue) => addItems(queue, [{ url, out: "b" }]));
  expect(store.isStale()).toBe(true);
  await add({ out: "c" });
  rmSync(file);
  await add({ out: "d" });
  expect(onDisk().map(({ id, out }) => id + out)).toEqual(["1a", "2b", "3c", "4d"]);
});

test("writers killed at any instant lose nothing they reported, and their locks are taken over", async () => {
  const { dir, file, store, onDisk } = await newQueue();
  await store.flush();
  const script = await bundleScript(
    `import { addItems, claimQueue, QueueStore } from "@dl/queue-store";
    QueueStore.open(process.argv[2]).then(async (store) => {
      if (process.argv[3] === "0") claimQueue(store.queue);
      for (let n = 0; ; n++) {
        const out = process.pid + "-" + n;
        const [{ id }] = await store.update((queue) => addItems(queue, [{ url: "${url}", out }]));
        console.log(id + " " + out);
        await new Promise((wake) => setTimeout(wake, 2));
      }
    });`,
    import.meta.dirname,
  );
  const reported = [];
  for (let round = 1; round <= 4; round++) {
    const writers = ["0", "1", "2"].map((role) => startProcess([process.execPath, script, file, role]));
    await waitFor(() => writers.every(({ output }) => output.stdout.split("\n").length > round));
    expect(() => claimQueue(store.queue)).toThrow(`process ${writers[0].child.pid}`);
    for (const { child } of writers) child.kill("SIGKILL");
    for (const { result } of writers) reported.push(...(await result).stdout.trim().split("\n"));
    expect(onDisk().map(({ id, out }) => `${id} ${out}`)).toEqual(expect.arrayContaining(reported));
  }
  const claim = claimQueue(store.queue);
  claim.release();
  await store.update((queue) => removeItems(queue, ["1"]));
  expect(new Set(onDisk().map(({ id }) => id)).size).toBe(onDisk().length);
  expect(listFiles(dir).filter((name) => !name.startsWith("q.json.lock."))).toEqual(["q.json"]);
});

import { join } from "node:path";
import { addEach, groupTotalsOf, QueueStore } from "@dl/queue-store";
import { cleanUp, tempFolder, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const [url, other] = ["https://example.com/a.bin", "https://example.com/old/a.bin"];
const md5 = (digit) => ({ algorithm: "md5", hex: digit.repeat(32) });

async function newQueue() {
  const dir = tempFolder();
  const store = await QueueStore.open(join(dir, "q.json"), { create: true });
  /** Gives "+out" for a new item, "=id" for one that was there, and the code of an error. */
  async function add(...requests) {
    const placed = requests.map((each) => ({ url, ...each, dir: join(dir, each.dir ?? "") }));
    const additions = await store.update((queue) => addEach(queue, placed));
    return additions.map(({ item, isNew, error }) => error?.code ?? (isNew ? `+${item.out}` : `=${item.id}`));
  }
  return { dir, store, add, set: (id, fields) => store.update((queue) => queue.set(id, fields)) };
}

test.each([
  [{}, {}, "=1"],
  [{}, { dir: "sub" }, "+"],
  [{}, { url: other }, "+"],
  [{}, { suggestedOut: "a.bin" }, "=1"],
  [{}, { out: "a.bin" }, "+a.bin"],
  [{ out: "sub/x" }, { dir: "sub" }, "=1"],
  [{ out: "x" }, { out: "./x" }, "=1"],
  [{ out: "x" }, { out: "y" }, "+y"],
  [{ out: "x-2" }, { out: "x" }, "+x"],
  [{ out: "x" }, { out: "x", url: other }, "conflict"],
  [{ out: "x", checksum: md5("1") }, { out: "x", checksum: md5("2") }, "conflict"],
  [{ out: "mine.txt", keepExisting: true }, { out: "mine.txt", keepExisting: true }, "=1"],
  [{ suggestedOut: "a.bin" }, { suggestedOut: "a.bin", url: other }, "+a-2.bin"],
  [{ suggestedOut: "a.bin", checksum: md5("1") }, { suggestedOut: "a.bin", url: other, checksum: md5("1") }, "=1"],
  [{ suggestedOut: "a.bin", checksum: md5("1") }, { suggestedOut: "a.bin", checksum: md5("2") }, "+a-2.bin"],
  [{ suggestedOut: "a.bin", entry: { key: "k" } }, { suggestedOut: "a.bin", url: other, entry: { key: "k" } }, "=1"],
])("after %j, adding %j gives %s", async (first, second, result) => {
  const { dir, add } = await newQueue();
  writeInto(dir, "mine.txt", "mine");
  await add(first);
  expect(await add(second)).toEqual([result]);
});

test("each request is judged alone, and a done item is checked again unless a list repeats it", async () => {
  const { store, add, set } = await newQueue();
  expect(await add({}, { url: "nonsense" }, {}, { url: other })).toEqual(["+", "validation", "=1", "+"]);
  await set("1", { status: "done", out: "report.pdf" });
  expect(await add({ isListed: true }, { suggestedOut: "a.bin" })).toEqual(["=1", "=1"]);
  expect(store.queue.get("1").status).toBe("done");
  expect(await add({})).toEqual(["=1"]);
  expect(store.queue.get("1")).toMatchObject({ status: "queued", out: "report.pdf" });
});

test("a failed file that is listed under a new URL is tried there", async () => {
  const { store, add, set } = await newQueue();
  const episode = { suggestedOut: "a.bin", entry: { key: "k" } };
  await add(episode);
  await set("1", { status: "failed" });
  await add({ ...episode, url: other });
  expect(store.queue.items).toMatchObject([{ url: other, status: "queued" }]);
});

test("a grown list adds its new lines, though they shift its names or repeat a URL under another", async () => {
  const { add } = await newQueue();
  await add({ suggestedOut: "a.bin" });
  expect(await add({ url: other, suggestedOut: "a.bin" }, { suggestedOut: "a-2.bin" })).toEqual(["+a-2.bin", "=1"]);
  expect(await add({ suggestedOut: "copy" }, { suggestedOut: "a.bin" })).toEqual(["+copy", "=1"]);
});

test("an address takes over a finished item's path, and its old group misses the file", async () => {
  const { store, add, set } = await newQueue();
  const fileOf = (group, name) => ({ url: `${url}/${group}/${name}`, suggestedOut: name, group, synced: true });
  await add(fileOf("old", "a"), fileOf("old", "b"));
  await set("1", { status: "done" });
  expect(await add(fileOf("new", "a"), fileOf("new", "b"))).toEqual(["=1", "conflict"]);
  expect([...groupTotalsOf(store.queue).values()]).toMatchObject([
    { name: "new", files: 2, missing: 1 },
    { name: "old", files: 2, missing: 1 },
  ]);
});

test("a group whose listing failed in part is not whole until it has been listed again", async () => {
  const { store, add, set } = await newQueue();
  for (const coverage of ["broken", "whole"]) {
    await add({ suggestedOut: "a", group: "set", synced: true, coverage });
    await set("1", { status: "done" });
    expect([...groupTotalsOf(store.queue).values()]).toMatchObject([{ done: 1, isWhole: coverage === "whole" }]);
  }
});

test("a new version of an address's one file takes the path that the user gave the old", async () => {
  const { store, add, set } = await newQueue();
  const listedBy = { address: "hf://org/model/a.bin" };
  await add({ out: "x", listedBy, checksum: md5("1") });
  await set("1", { status: "done" });
  expect(await add({ out: "x", listedBy, url: other, checksum: md5("2") })).toEqual(["=1"]);
  expect(store.queue.items).toMatchObject([{ status: "queued", url: other, checksum: `md5:${md5("2").hex}` }]);
});

test("a digest that comes with a repeated request is kept", async () => {
  const { store, add } = await newQueue();
  await add({ out: "x" }, { out: "x", checksum: md5("1") });
  expect(store.queue.items).toMatchObject([{ checksum: `md5:${md5("1").hex}` }]);
});

test("only a failed item can be replaced, and the new one takes its path and partial", async () => {
  const { store, add, set } = await newQueue();
  await add({ out: "x" });
  expect(await add({ replaces: "1" })).toEqual(["conflict"]);
  await set("1", { status: "failed", size: 9 });
  expect(await add({ replaces: "1", url: "nonsense" }, { replaces: "1", url: other })).toEqual(["validation", "+x"]);
  expect(store.queue.items).toMatchObject([{ id: "2", url: other, status: "queued", size: 9, resumeFrom: url }]);
});

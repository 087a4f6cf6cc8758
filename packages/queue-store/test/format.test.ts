import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addItems, checksumOf, entryOf, groupTotalsOf, QueueStore, removeItems } from "@dl/queue-store/internal";
import { cleanUp, listFiles, tempFolder, writeInto } from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";

afterEach(cleanUp);

const url = "https://example.com/a.bin";
const fixture = readFileSync(join(import.meta.dirname, "fixtures/queue.json"), "utf8");
const saved = (content) => writeInto(tempFolder(), "q.json", content);
const addOne = async (file) => (await QueueStore.open(file)).update((queue) => addItems(queue, [{ url, out: "new" }]));

test("a stored queue opens, and is written back as it was", async () => {
  const folder = tempFolder();
  const file = writeInto(folder, "queues/q.json", fixture);
  const store = await QueueStore.open(file);
  const { queue } = store;
  expect(queue.counts()).toEqual({ queued: 2, downloading: 1, done: 1, failed: 1 });
  expect(queue.items.map((item) => queue.pathOf(item))).toEqual([
    join(folder, "queues/data/a.bin"),
    join(folder, "images/b.iso"),
    join(folder, "queues/c.zip"),
    undefined,
    join(folder, "queues/inbox/d-2.txt"),
  ]);
  expect(checksumOf(queue.require("2"))).toEqual({ algorithm: "md5", hex: "b1946ac92492d2347c6235b4d2611184" });
  await store.update((draft) => draft.set("1", {}));
  expect(readFileSync(file, "utf8")).toBe(fixture);
  expect((await addOne(file))[0].id).toBe("10");
});

test("a stored queue of listed files, torrents and commands opens, with each file's details as its entry", async () => {
  const stored = readFileSync(join(import.meta.dirname, "fixtures/queue-of-addresses.json"), "utf8");
  const file = saved(stored);
  const { items } = JSON.parse(stored);
  const { hostConnections, fileAddress, ...listedBy } = items[1].listedBy;
  items[1] = { ...items[1], listedBy, entry: { address: fileAddress, pace: "bulk" } };
  const store = await QueueStore.open(file);
  expect(store.queue.settings).toEqual({ "max-concurrent-downloads": "2" });
  expect(store.queue.items).toEqual(items);
  await store.update((draft) => draft.set("1", {}));
  expect((await QueueStore.open(file)).queue.items).toEqual(items);
});

test("a stored queue of choices and remarks opens, and is written back as it was", async () => {
  const stored = readFileSync(join(import.meta.dirname, "fixtures/queue-of-choices.json"), "utf8");
  const file = saved(stored);
  const store = await QueueStore.open(file);
  expect([...groupTotalsOf(store.queue).values()]).toMatchObject([
    { isWhole: true, leftOut: 3, dropped: ["1-of-2.bin"] },
  ]);
  expect(store.queue.items).toEqual(JSON.parse(stored).items);
  await store.update((draft) => draft.set("1", {}));
  expect(readFileSync(file, "utf8")).toBe(stored);
});

test("a stored queue of a torrent that was chosen from twice opens, and is written back as it was", async () => {
  const stored = readFileSync(join(import.meta.dirname, "fixtures/queue-of-torrents.json"), "utf8");
  const file = saved(stored);
  const store = await QueueStore.open(file);
  expect(store.queue.items).toEqual(JSON.parse(stored).items);
  await store.update((draft) => draft.set("1", {}));
  expect(readFileSync(file, "utf8")).toBe(stored);
});

test("a stored queue of synced folders opens, and is written back as it was", async () => {
  const stored = readFileSync(join(import.meta.dirname, "fixtures/queue-of-folders.json"), "utf8");
  const file = saved(stored);
  const store = await QueueStore.open(file);
  expect([...groupTotalsOf(store.queue).values()]).toMatchObject([{ files: 4, done: 2, missing: 1, bytes: 1036 }]);
  expect(entryOf(store.queue.require("2"))).toMatchObject({
    path: "data.zip",
    key: "hf://org/set/data.zip",
    pace: "bulk",
    size: 900,
    unpack: { strip: 1 },
  });
  await store.update((draft) => draft.set("1", {}));
  expect(readFileSync(file, "utf8")).toBe(stored);
});

test("a field of the user's own that has the name of a newer one is carried along", async () => {
  const own = {
    group: 7,
    retries: "never",
    connections: ["a"],
    torrent: true,
    verified: "by me",
    timeoutSeconds: null,
  };
  const file = saved(JSON.stringify({ items: [{ url, out: "a", ...own }] }));
  const store = await QueueStore.open(file);
  expect(Object.keys(store.queue.items[0])).toEqual(["url", "out", "id", "sha256", "status"]);
  await store.update((queue) => queue.set("1", { status: "done" }));
  expect(JSON.parse(readFileSync(file, "utf8")).items[0]).toMatchObject({ ...own, status: "done" });
});

test("a status may be in any case, and numbers and flags may be text", async () => {
  const items = [
    { url, status: " Done", size: "12", priority: "-3", rate: "", connections: " 2" },
    { url, status: "QUEUED", paused: "True", expectedSize: "5.0" },
  ];
  const file = saved(JSON.stringify({ lastId: "4", items }));
  expect((await QueueStore.open(file)).queue.items).toMatchObject([
    { id: "5", status: "done", size: 12, priority: -3, connections: 2 },
    { id: "6", status: "queued", paused: true, expectedSize: 5 },
  ]);
  await expect(QueueStore.open(saved(`{"items":[{"url":"u","size":"1,5"}]}`))).rejects.toThrow('"size" in entry 1');
});

test("a queue written by hand may leave fields out, use nulls and numbers, and start with a BOM", async () => {
  const items = [
    { url, out: "a" },
    { id: 7, url, out: "b", sha256: null, mirrors: null, status: "" },
  ];
  const { queue } = await QueueStore.open(
    saved(`\ufeff${JSON.stringify({ items }, null, 2).replaceAll("\n", "\r\n")}`),
  );
  expect(queue.items).toEqual([
    { id: "8", url, out: "a", sha256: "", status: "queued" },
    { id: "7", url, out: "b", sha256: "", status: "queued" },
  ]);
  expect(queue.pathOf(queue.items[0])).toBe(join(process.cwd(), "a"));
  expect((await QueueStore.open(saved('{"items":null}'))).queue.items).toEqual([]);
});

test.each([
  ["UTF-8 with a BOM", (text) => Buffer.from(text)],
  ["UTF-16LE, as PowerShell does", (text) => Buffer.from(text, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(text, "utf16le").swap16()],
])("a queue saved in %s opens, and is rewritten as plain UTF-8", async (_, encode) => {
  const file = saved(encode(`\ufeff{\r\n  "items":  [{ "url":  "${url}", "out":  "é 日本 😀" }]\r\n}\r\n`));
  await addOne(file);
  expect(JSON.parse(readFileSync(file, "utf8")).items.map(({ out }) => out)).toEqual(["é 日本 😀", "new"]);
});

test("unknown fields survive a rewrite", async () => {
  const value = fc.jsonValue({ maxDepth: 3 }).map((each) => JSON.parse(JSON.stringify(each)));
  await fc.assert(
    fc.asyncProperty(value, value, async (top, own) => {
      const file = saved(JSON.stringify({ top, items: [{ id: "1", url, out: "a", own }] }));
      await addOne(file);
      const written = JSON.parse(readFileSync(file, "utf8"));
      expect([written.top, written.items[0].own]).toEqual([top, own]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a long queue is checked as strictly, and stays exact through changes all over it", async () => {
  const items = Array.from({ length: 2500 }, (_, index) => ({ id: `${index + 1}`, url, out: `é${index}` }));
  await expect(QueueStore.open(saved(JSON.stringify({ items: [...items, { url: 5 }] })))).rejects.toThrow("entry 2501");
  const file = saved(JSON.stringify({ items }));
  const store = await QueueStore.open(file);
  for (const id of [1, 128, 129, 1300, 2500]) {
    await store.update((queue) => queue.set(`${id}`, { status: "done" }));
    await store.update((queue) => removeItems(queue, [`${id}`]));
    expect(JSON.parse(readFileSync(file, "utf8")).items).toEqual(store.queue.items);
  }
});

test("a 64-bit number in an unknown field keeps every digit", async () => {
  const file = saved(`{"items":[{"url":"${url}","out":"a","size":5,"post": 1234567890123456789}]}`);
  await addOne(file);
  expect(readFileSync(file, "utf8")).toContain('"size":5,"post":1234567890123456789');
});

test.each([
  ['{\n "items": [\n  {"url": "https://x/?key=SECRET" "out": "a"}\n ]\n}', "line 3, column 35"],
  [fixture.slice(0, 400), "line 5"],
  ['{"name":"some-package"}', '{ "items"'],
  ["[]", '{ "items"'],
  ['{"items":{}}', '"items" should be of type array'],
  ['{"items":["https://x/"]}', 'entry 1 of "items" should be of type object'],
  ['{"items":[{"url":"u"},{"out":"a"}]}', '"url" in entry 2'],
  ['{"items":[{"url":"u","status":"finished"}]}', "one of queued, downloading, done, failed"],
  ['{"items":[{"id":"1","url":"u"},{"id":1,"url":"u"}]}', 'entry 2 of "items" repeats the id "1"'],
  [Buffer.from('{"items":[{"url":"u","out":"é"}]}', "latin1"), "not UTF-8"],
])("damage is named by its place, and left as it is (%#)", async (content, place) => {
  const folder = tempFolder();
  const file = writeInto(folder, "q.json", fixture);
  const store = await QueueStore.open(file);
  writeInto(folder, "q.json", content);
  for (const attempt of [
    () => QueueStore.open(file, { create: true }),
    () => store.update((each) => removeItems(each, ["1"])),
  ]) {
    const error = await attempt().catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "validation", message: expect.stringContaining(place) });
    expect(error.message).not.toContain("SECRET");
  }
  expect(readFileSync(file)).toEqual(Buffer.from(content));
  expect(listFiles(folder)).toEqual(["q.json"]);
});

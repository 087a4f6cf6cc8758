import fs, { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { FileWriter, inspectPartial, isInUse, removePartial, waitUntilFree } from "@dl/part-writer";
import { cleanUp, listFiles, MiB, tempFolder, testFile } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";

afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
  return cleanUp();
});

const bytes = testFile(2 * MiB).bytes();
const newPath = () => join(tempFolder(), "a.bin");
const beside = (path) => listFiles(dirname(path));

/** A writer that holds the first `length` bytes of a file of `size`, continuing a partial if there is one. */
function writerAt(path, length, { size = bytes.length, provenance = () => ({}), ...options } = {}) {
  const writer = new FileWriter(path, options);
  if (writer.held.total === 0) writer.begin({ size, provenance });
  writer.write(writer.held.prefix, bytes.subarray(writer.held.prefix, length));
  return writer;
}

test.each([
  ["theirs", 100],
  ["theirs", bytes.length],
  ["", 100],
  ["", bytes.length],
])("another program's .part holding %j outlives every end of a download of %i bytes", async (theirs, size) => {
  const path = newPath();
  writeFileSync(`${path}.part`, theirs);
  await writerAt(path, 50, { size }).close({ keep: false });
  await writerAt(path, 50, { size }).close({ keep: true });
  removePartial(path);
  expect(beside(path)).toEqual(["a.bin.part"]);
  await writerAt(path, 50, { size }).close({ keep: true });
  expect(inspectPartial(path).bytes).toBe(50);
  await writerAt(path, size, { size }).publish();
  expect(readFileSync(path).equals(bytes.subarray(0, size))).toBe(true);
  expect([readFileSync(`${path}.part`, "utf8"), beside(path)]).toEqual([theirs, ["a.bin", "a.bin.part"]]);
});

test("a user's own files with the names of a partial and its checkpoint both stay", async () => {
  const path = newPath();
  const theirs = [`${path}.part`, `${path}.part.state`];
  for (const name of theirs) writeFileSync(name, "theirs");
  removePartial(path);
  await writerAt(path, 50).close({ keep: true });
  await writerAt(path, bytes.length).publish();
  expect(theirs.map((name) => readFileSync(name, "utf8"))).toEqual(["theirs", "theirs"]);
  expect(beside(path)).toEqual(["a.bin", "a.bin.part", "a.bin.part.state"]);
});

test("a mark that has outlasted our partial does not vouch for a later one of another program's", async (context) => {
  const path = newPath();
  writeFileSync(`${path}.part.state.tmp`, "");
  if (statSync(`${path}.part.state.tmp`).birthtimeMs === 0) context.skip("This disk keeps no time of birth.");
  await setTimeout(2100);
  writeFileSync(`${path}.part`, "theirs");
  await writerAt(path, bytes.length).publish();
  expect([readFileSync(`${path}.part`, "utf8"), beside(path)]).toEqual(["theirs", ["a.bin", "a.bin.part"]]);
});

test.each([0, 10, 2 * MiB])("a .part of %i bytes that has taken the place of ours is not ours", async (size) => {
  const path = newPath();
  await writerAt(path, MiB).close({ keep: true });
  const theirs = Buffer.alloc(size, "theirs");
  writeFileSync(`${path}.part`, theirs);
  expect(inspectPartial(path)).toBeUndefined();
  await writerAt(path, bytes.length).publish();
  expect([readFileSync(`${path}.part`).equals(theirs), readFileSync(path).equals(bytes)]).toEqual([true, true]);
});

test("a checkpoint with a sample opens, wherever its partial has been copied to", () => {
  const path = newPath();
  copyFileSync(join(import.meta.dirname, "fixtures/v1-sample.part.state"), `${path}.part.state`);
  writeFileSync(`${path}.part`, "hello");
  expect(inspectPartial(path)).toMatchObject({ bytes: 5, size: 11, ranges: [[0, 5]] });
});

test("our partial can be removed with no checkpoint, from a disk too full for a claim", async () => {
  const path = newPath();
  await writerAt(path, MiB, { provenance: () => undefined }).close({ keep: true });
  expect([inspectPartial(path), beside(path)]).toEqual([undefined, expect.arrayContaining(["a.bin.part"])]);
  vi.spyOn(fs, "writeFileSync").mockImplementation(() => {
    throw Object.assign(new Error("full"), { code: "ENOSPC" });
  });
  syncBuiltinESMExports();
  removePartial(path);
  expect(beside(path)).toEqual([]);
});

test.each([false, true])(
  "a writer that does not resume spares a saved partial until it publishes (%#)",
  async (foreign) => {
    const path = newPath();
    if (foreign) writeFileSync(`${path}.part`, "theirs");
    await writerAt(path, MiB).close({ keep: true });
    const saved = beside(path);
    await new FileWriter(path, { resume: false }).close({ keep: false });
    await writerAt(path, 100, { resume: false }).close({ keep: false });
    expect([inspectPartial(path).bytes, beside(path)]).toEqual([MiB, saved]);
    await writerAt(path, bytes.length, { resume: false }).publish();
    expect(beside(path)).toEqual(foreign ? ["a.bin", "a.bin.part"] : ["a.bin"]);
  },
);

test("a second writer is told that the file is in use, and can wait for the first", async () => {
  const path = newPath();
  const first = writerAt(path, bytes.length);
  expect(await (async () => new FileWriter(path))().catch(isInUse)).toBe(true);
  const afterwards = waitUntilFree(path).then(() => beside(path));
  await first.publish();
  expect(await afterwards).toEqual(["a.bin"]);
});

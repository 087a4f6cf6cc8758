import { createHash } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import {
  FileWriter,
  hashFile,
  inspectPartial,
  OVERLAP_BYTES,
  RangeSet,
  removePartial,
  SeamError,
  StreamWriter,
} from "@dl/part-writer/internal";
import { sidecarsOf } from "@dl/paths-errors";
import {
  bundleScript,
  cleanUp,
  KiB,
  listFiles,
  MiB,
  startProcess,
  tempFolder,
  testFile,
  waitFor,
} from "@dl/test-origin";
import fc from "fast-check";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";

afterEach(cleanUp);

const provenance = () => ({ etag: '"1"' });
const newPath = () => join(tempFolder(), "a.bin");

function writePiece(writer, bytes, start, end) {
  if (start > 0) writer.join(start, bytes.subarray(Math.max(0, start - OVERLAP_BYTES), start));
  writer.write(start, bytes.subarray(start, end));
}

function fillGaps(writer, bytes) {
  for (const [start, end] of writer.held.gaps(bytes.length)) writePiece(writer, bytes, start, end);
}

test("a RangeSet agrees with a plain set of offsets", () => {
  const offset = fc.nat(40);
  const agrees = fc.property(fc.array(fc.tuple(offset, offset)), offset, (ranges, length) => {
    const set = new RangeSet(ranges);
    set.truncate(length);
    const offsets = [...Array(41).keys()];
    const held = offsets.map((at) => at < length && ranges.some(([start, end]) => start <= at && at < end));
    const gaps = new RangeSet(set.gaps(41));
    expect(offsets.map((at) => set.rangeAt(at) !== undefined)).toEqual(held);
    expect(offsets.map((at) => gaps.rangeAt(at) === undefined)).toEqual(held);
    expect([set.total, set.prefix]).toEqual([held.filter(Boolean).length, held.indexOf(false)]);
  });
  fc.assert(agrees, { seed: 1 });
});

const WRITERS = {
  file() {
    const path = newPath();
    return { writer: new FileWriter(path), result: () => readFileSync(path) };
  },
  stream() {
    const stream = new PassThrough();
    const all = buffer(stream);
    return { writer: new StreamWriter(stream), result: () => stream.end() && all };
  },
};

describe.each(Object.entries(WRITERS))("a %s writer", (_, open) => {
  const bytes = testFile(100 * KiB).bytes();
  const other = testFile(100 * KiB, { seed: 99 }).bytes();
  const content = { size: bytes.length, provenance };

  test("joins pieces that come in any order", async () => {
    const pieces = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { maxLength: 8 }).chain((cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length];
      return fc.shuffledSubarray(
        edges.slice(1).map((end, index) => [edges[index], end]),
        { minLength: cuts.length + 1 },
      );
    });
    const joins = fc.asyncProperty(pieces, async (ranges) => {
      const { writer, result } = open();
      writer.begin(content, { algorithm: "md5", hex: createHash("md5").update(bytes).digest("hex") });
      for (const [start, end] of ranges) writePiece(writer, bytes, start, end);
      expect(await writer.publish()).toMatchObject({ size: bytes.length, sha256: testFile(bytes).sha256() });
      expect((await result()).equals(bytes)).toBe(true);
    });
    await fc.assert(joins, { seed: 2, numRuns: 25 });
  });

  test.each(["left", "right"])("catches a foreign piece when the %s one comes first", async (first) => {
    const { writer } = open();
    writer.begin(content);
    const steps = [() => writePiece(writer, bytes, 0, 50_000), () => writePiece(writer, other, 50_000, other.length)];
    if (first === "right") steps.reverse();
    steps[0]();
    expect(steps[1]).toThrow(SeamError);
    expect(writer.held.prefix).toBeLessThanOrEqual(50_000);
    await writer.close({ keep: false });
  });

  test("publishes neither a short file nor one with the wrong checksum", async () => {
    const { writer } = open();
    writer.begin(content, { algorithm: "sha256", hex: "0".repeat(64) });
    writePiece(writer, bytes, 0, 10);
    await expect(writer.publish()).rejects.toThrow("Got 10 bytes");
    fillGaps(writer, bytes);
    await expect(writer.publish()).rejects.toThrow("checksum does not match");
    await writer.close({ keep: false });
  });
});

test("a writer that frees buffers keeps one that is written again after a failed seam check", async () => {
  const file = testFile(2 * MiB);
  const copyOf = (start, end) => Buffer.from(Uint8Array.from(file.bytes(start, end)).buffer);
  const path = newPath();
  const writer = new FileWriter(path, { ownsBuffers: true });
  writer.begin({ size: file.size, provenance });
  writePiece(writer, Buffer.alloc(2 * MiB), MiB, 2 * MiB);
  const left = copyOf(0, MiB);
  expect(() => writer.write(0, left)).toThrow(SeamError);
  writer.keepPrefix(0);
  writer.write(0, left);
  writer.write(MiB, copyOf(MiB, 2 * MiB));
  expect((await writer.publish()).sha256).toBe(file.sha256());
  expect(left).toHaveLength(0);
});

describe("a partial", () => {
  const file = testFile(2 * MiB);
  const bytes = file.bytes();

  async function leavePartial(rightBytes = bytes) {
    const path = newPath();
    const writer = new FileWriter(path);
    writer.begin({ size: file.size, provenance });
    writePiece(writer, bytes, 0, 100_000);
    writePiece(writer, rightBytes, MiB, MiB + 100_000);
    expect(await writer.close({ keep: true })).toEqual({ keptBytes: 200_000, unsafe: false });
    return path;
  }

  test("is continued, and its sidecars go when it is published", async () => {
    const path = await leavePartial();
    const writer = new FileWriter(path);
    expect([writer.content.size, writer.content.provenance()]).toEqual([file.size, provenance()]);
    fillGaps(writer, bytes);
    await writer.publish();
    expect(await hashFile(path, "sha256")).toBe(file.sha256());
    expect(listFiles(join(path, ".."))).toEqual(["a.bin"]);
  });

  test("still has its seams checked after a restart", async () => {
    const writer = new FileWriter(await leavePartial(testFile(2 * MiB, { seed: 99 }).bytes()));
    expect(() => fillGaps(writer, bytes)).toThrow(SeamError);
    await writer.close({ keep: false });
  });

  test.each([
    ["is shorter than its checkpoint says", (path) => truncateSync(`${path}.part`, MiB)],
    ["has a damaged checkpoint", (path) => truncateSync(`${path}.part.state`, 20)],
  ])("that %s is not trusted", async (_, damage) => {
    const path = await leavePartial();
    damage(path);
    const writer = new FileWriter(path);
    expect(writer.held.total).toBe(0);
    await writer.close({ keep: false });
  });

  test("has one writer, and can be removed only when it has none", async () => {
    const path = await leavePartial();
    const writer = new FileWriter(path);
    expect(() => new FileWriter(path)).toThrow("in use");
    expect(() => removePartial(path)).toThrow("in use");
    await writer.close({ keep: true });
    removePartial(path);
    expect(listFiles(join(path, ".."))).toEqual([]);
  });

  test.each([
    ["publish it", (writer) => expect(writer.publish()).rejects.toThrow("taken over")],
    ["start it over", (writer) => expect(() => writer.begin({ size: 1, provenance })).toThrow("taken over")],
    ["checkpoint it", (writer) => writer.close({ keep: true })],
    ["remove it", (writer) => writer.close({ keep: false })],
  ])("has a new owner, and a writer that was taken for dead does not %s", async (_, wake) => {
    const path = await leavePartial();
    // Or the new owner could write a checkpoint of its own meanwhile.
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const sleeper = new FileWriter(path);
    fillGaps(sleeper, bytes);
    rmSync(sidecarsOf(path).claim);
    const owner = new FileWriter(path);
    const fresh = testFile(2 * MiB, { seed: 99 });
    owner.begin({ size: fresh.size, provenance });
    writePiece(owner, fresh.bytes(), 0, MiB);
    await wake(sleeper);
    expect([existsSync(path), inspectPartial(path)]).toEqual([false, undefined]);
    await sleeper.close({ keep: false });
    fillGaps(owner, fresh.bytes());
    await owner.publish();
    expect(await hashFile(path, "sha256")).toBe(fresh.sha256());
  });

  test.each([
    ["the rest of the file", (writer) => expect(() => fillGaps(writer, bytes)).toThrow("taken over")],
    [
      "what it had gathered, to check a seam",
      (writer) => expect(() => writer.join(100_050, bytes.subarray(100_000, 100_050))).toThrow("taken over"),
    ],
    ["what it had gathered, for a checkpoint", () => vi.advanceTimersByTimeAsync(1000)],
  ])("has a new owner, and a writer that wakes up does not write %s", async (_, wake) => {
    const path = await leavePartial();
    vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    const sleeper = new FileWriter(path);
    sleeper.write(100_000, bytes.subarray(100_000, 100_100));
    vi.setSystemTime(Date.now() + 31_000);
    rmSync(sidecarsOf(path).claim);
    const owner = new FileWriter(path);
    const fresh = testFile(2 * MiB, { seed: 99 });
    owner.begin({ size: fresh.size, provenance });
    fillGaps(owner, fresh.bytes());
    await owner.publish();
    await wake(sleeper);
    await sleeper.close({ keep: true });
    expect(await hashFile(path, "sha256")).toBe(fresh.sha256());
  });

  test("in format version 1 opens", async () => {
    const path = newPath();
    copyFileSync(join(import.meta.dirname, "fixtures/v1.part.state"), `${path}.part.state`);
    writeFileSync(`${path}.part`, bytes);
    expect(inspectPartial(path)).toMatchObject({
      bytes: 200_000,
      size: 2 * MiB,
      ranges: [
        [0, 100_000],
        [MiB, MiB + 100_000],
      ],
    });
    const writer = new FileWriter(path);
    expect(writer.content.provenance()).toMatchObject({ etag: '"1"', lastModified: "Thu, 01 Jan 2026 00:00:00 GMT" });
    fillGaps(writer, bytes);
    expect((await writer.publish()).sha256).toBe(file.sha256());
  });

  test("of a process that was killed lists only bytes that are there", async () => {
    const path = newPath();
    writeFileSync(`${path}.source`, bytes);
    const script = await bundleScript(
      `import { readFileSync } from "node:fs";
       import { FileWriter } from "@dl/part-writer";
       const bytes = readFileSync(process.argv[2] + ".source");
       const writer = new FileWriter(process.argv[2]);
       writer.begin({ size: bytes.length, provenance: () => ({}) });
       setInterval(() => writer.write(writer.held.prefix, bytes.subarray(writer.held.prefix, writer.held.prefix + 100)), 2);`,
      import.meta.dirname,
    );
    const running = startProcess([process.execPath, script, path]);
    await waitFor(() => existsSync(`${path}.part.state`));
    running.child.kill("SIGKILL");
    await running.result;
    const writer = new FileWriter(path);
    expect(writer.held.total).toBeGreaterThan(0);
    fillGaps(writer, bytes);
    expect((await writer.publish()).sha256).toBe(file.sha256());
  });
});

test("hashing a large file can be aborted", async () => {
  const path = newPath();
  writeFileSync(path, Buffer.alloc(8 * MiB));
  const controller = new AbortController();
  const hashing = hashFile(path, "sha256", controller.signal);
  controller.abort();
  await expect(hashing).rejects.toThrow("stopped");
});

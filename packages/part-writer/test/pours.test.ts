import { statSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { FileWriter, OVERLAP_BYTES, SeamError } from "@dl/part-writer";
import { bundleScript, cleanUp, MiB, onCleanUp, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";

afterEach(() => {
  vi.useRealTimers();
  return cleanUp();
});

function begun(size) {
  const writer = new FileWriter(join(tempFolder(), "a.bin"));
  writer.begin({ size, provenance: undefined });
  onCleanUp(() => writer.close({ keep: false }));
  return writer;
}

test("a pour leaves the last byte to the writer, and what it wrote is hashed with the rest", async () => {
  const file = testFile(3 * MiB);
  const writer = begun(file.size);
  writer.write(0, file.bytes(0, 10));
  const pour = writer.openPour(10, file.size);
  expect(pour.write(file.bytes(10, 2 * MiB))).toBe(2 * MiB - 10);
  expect([writer.collect(pour), writer.held.prefix]).toEqual([2 * MiB, 2 * MiB]);
  expect(pour.write(file.bytes(2 * MiB))).toBe(MiB - 1);
  writer.write(writer.endPour(pour), file.bytes(file.size - 1));
  expect((await writer.publish()).sha256).toBe(file.sha256());
});

test("a pour cannot pass a seam unchecked", () => {
  const bytes = testFile(2 * MiB).bytes();
  const writer = begun(bytes.length);
  writer.join(MiB, Buffer.alloc(OVERLAP_BYTES));
  const pour = writer.openPour(0, bytes.length);
  pour.write(bytes);
  const position = writer.endPour(pour);
  expect(() => writer.write(position, bytes.subarray(position))).toThrow(SeamError);
});

test("a pour writes nothing after a suspension, or once its writer has closed", async () => {
  const writer = begun(2 * MiB);
  const [suspended, closed] = [writer.openPour(0, MiB), writer.openPour(MiB, 2 * MiB)];
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  expect(suspended.write(Buffer.from("late"))).toBe(0);
  vi.useRealTimers();
  await writer.close({ keep: false });
  expect(closed.write(Buffer.from("late"))).toBe(0);
});

test("another thread writes no byte beyond the one at which its pour was ended", async () => {
  const script = await bundleScript(
    `import { parentPort } from "node:worker_threads";
     import { Pour } from "@dl/part-writer";
     parentPort.on("message", (memory) => {
       for (const pour = new Pour(memory); pour.write(Buffer.alloc(7)) > 0; );
       parentPort.postMessage("over");
     });`,
    import.meta.dirname,
  );
  const worker = new Worker(script);
  onCleanUp(() => worker.terminate());
  const writer = begun(64 * MiB);
  for (let round = 0, position = 0; round < 10; round++) {
    const over = new Promise((resolve) => worker.once("message", resolve));
    const pour = writer.openPour(position, 64 * MiB);
    worker.postMessage(pour.memory);
    await waitFor(() => writer.collect(pour) > position);
    position = writer.endPour(pour);
    await over;
    expect([statSync(`${writer.path}.part`).size, writer.held.prefix]).toEqual([position, position]);
  }
});

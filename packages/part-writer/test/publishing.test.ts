import { createHash } from "node:crypto";
import fs, { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import {
  FileWriter,
  hashBytes,
  hashFile,
  inspectPartial,
  partialIdOf,
  publishSmall,
  publish as publishStaged,
  StreamWriter,
  settlePublished,
} from "@dl/part-writer";
import { uniquePath } from "@dl/paths-errors";
import {
  bundleScript,
  cleanUp,
  listFiles,
  MiB,
  runProcess,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { threadCode } from "../../../tools/tsup/thread-code.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  return cleanUp();
});

const newPath = () => join(tempFolder(), "a.bin");
const beside = (path) => listFiles(dirname(path));

// The check values of the catalogue of CRCs, and what `git hash-object` prints.
test.each([
  ["crc32", "cbf43926"],
  ["crc32c", "e3069283"],
  ["crc64nvme", "ae8b14860a799888"],
  ["git-sha1", "e2e107ac61ac259b87c544f6e7a4eb03422c6c21"],
])("%s gives its known value", async (algorithm, hex) => {
  expect(await hashBytes([Buffer.from("1234"), Buffer.from("56789")], algorithm)).toBe(hex);
  expect(await hashFile(writeInto(tempFolder(), "a", "123456789"), algorithm)).toBe(hex);
});

describe.each([
  ["small", 5000],
  ["large", 2 * MiB + 1],
])("a %s file", async (_, size) => {
  const bytes = testFile(size).bytes();
  const algorithms = ["md5", "git-sha1", "crc32c", "crc64nvme"];
  const checksums = await Promise.all(
    algorithms.map(async (algorithm) => ({ algorithm, hex: await hashBytes([bytes], algorithm) })),
  );

  function filled(path, { content, demands, writer = new FileWriter(path) } = {}) {
    writer.begin({ size, provenance: () => ({}), ...content }, demands);
    for (let at = 0; at < size; at += MiB) writer.write(at, bytes.subarray(at, at + MiB));
    return writer;
  }

  async function publish(path, options, setUp) {
    const writer = filled(path, setUp);
    return writer.publish(options).finally(() => writer.close({ keep: false }));
  }

  test.each([size, undefined])("is checked against every digest, when its size is given as %s", async (given) => {
    const path = newPath();
    const modified = new Date(1e12);
    const published = await publish(path, { modified }, { demands: checksums, content: { size: given } });
    expect(published).toEqual({ size, sha256: testFile(bytes).sha256(), written: { size, mtimeMs: 1e12 } });
    expect([statSync(path).mtimeMs, beside(path)]).toEqual([1e12, ["a.bin"]]);
  });

  test("is checked against every digest on a stream", async () => {
    const writer = new StreamWriter(new PassThrough().resume());
    expect((await filled("", { writer, demands: checksums }).publish()).size).toBe(size);
  });

  test("is not published if a digest that came late is wrong, and the error says whose it was", async () => {
    const path = newPath();
    const writer = filled(path, { demands: checksums[0] });
    writer.expect({ algorithm: "crc32", hex: "00000000", statedBy: "x-goog-hash" });
    await expect(writer.publish()).rejects.toMatchObject({
      code: "integrity",
      message: expect.stringContaining("x-goog-hash"),
    });
    await writer.close({ keep: false });
    expect(beside(path)).toEqual([]);
  });

  test("can be read by beforePublish, which may reject it", async () => {
    const path = newPath();
    const beforePublish = async ({ partPath }) => {
      throw new Error(`read ${readFileSync(partPath).length}`);
    };
    await expect(publish(path, { beforePublish })).rejects.toThrow(`read ${size}`);
    expect(beside(path)).toEqual([]);
  });

  test("never replaces unasked a file that appears at the last moment", async () => {
    const path = newPath();
    const onVerified = vi.fn(() => writeFileSync(path, "mine"));
    await expect(publish(path, { replace: false, onVerified })).rejects.toMatchObject({ code: "conflict" });
    expect([readFileSync(path, "utf8"), beside(path), onVerified.mock.calls.length]).toEqual(["mine", ["a.bin"], 1]);
  });

  test.each([
    [bytes.subarray(0, 100), true],
    [Buffer.from("edited"), false],
  ])("lets beforeReplace judge the old file, and move it away (%#)", async (old, isPrefix) => {
    const path = writeInto(tempFolder(), "a.bin", old);
    const seen = [];
    const beforeReplace = async (file) => {
      seen.push(await file.isPrefix());
      renameSync(file.path, `${path}.old`);
    };
    await publish(path, { beforeReplace });
    expect([seen, readFileSync(`${path}.old`).equals(old), statSync(path).size]).toEqual([[isPrefix], true, size]);
  });

  test("lets beforeReplace give the new file another path", async () => {
    const path = writeInto(tempFolder(), "a.bin", "mine");
    const published = await publish(path, { beforeReplace: (old) => old.useInstead(`${path}2`) });
    expect([published.path, readFileSync(path, "utf8"), statSync(`${path}2`).size]).toEqual([`${path}2`, "mine", size]);
  });

  test.each([false, true])("asks about a replaceable file only if that has changed (%s)", async (hasChanged) => {
    const path = writeInto(tempFolder(), "a.bin", "ours");
    const [replaceable, beforeReplace] = [statSync(path), vi.fn()];
    if (hasChanged) writeFileSync(path, "edited");
    await publish(path, { replaceable, beforeReplace });
    expect([beforeReplace.mock.calls.length, statSync(path).size]).toEqual([Number(hasChanged), size]);
  });

  test("leaves a file with the same bytes untouched", async () => {
    const path = writeInto(tempFolder(), "a.bin", bytes);
    const { ino } = statSync(path);
    expect((await publish(path, { replace: false })).kept).toBe(true);
    expect((await publish(path, { beforeReplace: () => expect.unreachable() })).kept).toBe(true);
    expect([statSync(path).ino, beside(path)]).toEqual([ino, ["a.bin"]]);
  });

  test("succeeds when a rival publishes the same bytes at the last moment", async () => {
    const path = newPath();
    const published = await publish(path, { replace: false, beforePublish: () => writeFileSync(path, bytes) });
    expect([published.kept, beside(path)]).toEqual([true, ["a.bin"]]);
  });

  function refuseRenames(path, code) {
    const { renameSync } = fs;
    const scanner = { isHolding: true, refusals: 0 };
    vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
      if (to !== path || !scanner.isHolding) return renameSync(from, to);
      scanner.refusals++;
      throw Object.assign(new Error(code), { code });
    });
    return scanner;
  }

  test("waits a minute for a scanner, and asks about a file that has appeared meanwhile", async () => {
    const path = newPath();
    const scanner = refuseRenames(path, "EBUSY");
    const beforeReplace = vi.fn();
    const publishing = publish(path, { beforeReplace });
    await waitFor(() => scanner.refusals > 1);
    const { setTimeout } = globalThis;
    const { refusals } = scanner;
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    while (scanner.refusals === refusals) await new Promise((resolve) => setTimeout(resolve, 5));
    await vi.advanceTimersByTimeAsync(60_000);
    writeFileSync(path, "mine");
    scanner.isHolding = false;
    await vi.advanceTimersByTimeAsync(1000);
    await publishing;
    expect([beforeReplace.mock.calls.length, statSync(path).size]).toEqual([1, size]);
  });

  test.each(["EIO", "EBUSY"])("is kept, whatever close is told, when its rename ends in %s", async (code) => {
    const path = newPath();
    const scanner = refuseRenames(path, code);
    const writer = filled(path, { writer: new FileWriter(path, { resume: false }) });
    const failure = writer.publish().catch((error) => error);
    await waitFor(() => scanner.refusals > (size < MiB ? 1 : 0));
    writer.interrupt();
    expect((await failure).message).toContain(`kept as ${path}.part`);
    expect((await writer.close({ keep: false })).keptBytes).toBe(size);
    expect(readFileSync(`${path}.part`).equals(bytes)).toBe(true);
    expect(inspectPartial(path).bytes).toBe(size);
  });

  test("can be told after a crash from an older file of its size", async () => {
    const path = newPath();
    let partialId = "";
    const onVerified = () => {
      partialId = partialIdOf(path);
    };
    await publish(path, { onVerified });
    const older = writeInto(tempFolder(), "a.bin", bytes);
    expect([settlePublished(older, partialId), settlePublished(path, partialId, size)]).toEqual([undefined, size]);
  });
});

test("a file that was staged elsewhere is dated and named, kept if equal, and left in place if refused", async () => {
  const folder = tempFolder();
  const path = join(folder, "a.bin");
  const staged = (text, options) => publishStaged({ path, partPath: writeInto(folder, "staged", text), ...options });
  const written = { size: 3, mtimeMs: 1e12 };
  expect(await staged("new", { modified: new Date(1e12) })).toEqual({ written });
  expect([await staged("new", { replace: false }), beside(path)]).toEqual([{ written, kept: true }, ["a.bin"]]);
  await expect(staged("now", { replace: false })).rejects.toMatchObject({ code: "conflict" });
  expect([readFileSync(path, "utf8"), beside(path)]).toEqual(["new", ["a.bin", "staged"]]);
});

test("a small file that replaces another never publishes what a rival has begun under its brief name", async () => {
  const path = writeInto(tempFolder(), "a.bin", "old");
  const onVerified = () => {
    fs.unlinkSync(`${path}.part.dl-new`);
    writeFileSync(`${path}.part.dl-new`, "n");
  };
  await publishSmall({ path, chunks: [Buffer.from("new")], onVerified });
  expect([readFileSync(path, "utf8"), beside(path)]).toEqual(["new", ["a.bin"]]);
});

test("a small file is no conflict whenever a rival publishes the same bytes, and then clears its brief name", async () => {
  const turns = async (count) => {
    for (let turn = 0; turn < count; turn++) await undefined;
  };
  for (let moment = 0; moment < 64; moment++) {
    const path = newPath();
    let rival = Promise.resolve();
    const beRival = async () => {
      await turns(moment % 8);
      writeFileSync(path, "new");
      await turns(moment >> 3);
      fs.rmSync(`${path}.part.dl-new`, { force: true });
    };
    await publishSmall({ path, chunks: [Buffer.from("new")], replace: false, onVerified: () => (rival = beRival()) });
    await rival;
    expect([readFileSync(path, "utf8"), beside(path)]).toEqual(["new", ["a.bin"]]);
  }
});

test("a small file that is flushing never gives its free name to what a rival has begun", async () => {
  const path = newPath();
  const { fdatasync } = fs;
  vi.spyOn(fs, "fdatasync").mockImplementationOnce((descriptor, done) => {
    fs.unlinkSync(`${path}.part.dl-new`);
    writeFileSync(`${path}.part.dl-new`, "n");
    fdatasync(descriptor, done);
  });
  await publishSmall({ path, chunks: [Buffer.from("new")], mayRenameAtOnce: true });
  expect([readFileSync(path, "utf8"), beside(path)]).toEqual(["new", ["a.bin"]]);
});

test("a small file clears a reservation, and what a crash left of an earlier try", async () => {
  for (const isReserved of [true, false]) {
    const path = newPath();
    if (isReserved) uniquePath(dirname(path), "a.bin", { reserve: true });
    else writeFileSync(`${path}.part.dl-new`, "");
    await publishSmall({ path, chunks: [Buffer.from("new")] });
    expect([readFileSync(path, "utf8"), beside(path)]).toEqual(["new", ["a.bin"]]);
  }
});

test.skipIf(process.platform === "win32")(
  "hundreds of files are replaced and hashed at once, with few descriptors",
  async () => {
    const folder = tempFolder();
    const script = await bundleScript(
      `import { writeFileSync } from "node:fs";
     import { hashFile, publishSmall } from "@dl/part-writer";
     const paths = Array.from({ length: 200 }, (_, n) => process.argv[2] + "/" + n);
     for (const path of paths) writeFileSync(path, "old");
     Promise.all(paths.map((path) => publishSmall({ path, chunks: [Buffer.from("new")], beforePublish() {}, beforeReplace: (old) => old.isPrefix() })))
       .then(() => Promise.all(paths.map((path) => hashFile(path, "sha256"))))
       .then((digests) => console.log([...new Set(digests)].join()));`,
      import.meta.dirname,
    );
    const { stdout } = await runProcess([
      "sh",
      "-c",
      'ulimit -n 100 && exec "$@"',
      "sh",
      process.execPath,
      script,
      folder,
    ]);
    expect([stdout.trim(), listFiles(folder).length]).toEqual([testFile("new").sha256(), 200]);
  },
);

test("minified programs that race for many small files all succeed, on their workers too", async () => {
  const folder = tempFolder();
  const script = await bundleScript(
    `import { publishSmall, useThreads } from "@dl/part-writer";
     useThreads(2);
     let threads = 0, rounds = 0;
     process.on("worker", (worker) => worker.on("message", () => threads++));
     const publish = (name) => publishSmall({ path: process.argv[2] + "/" + name, chunks: [Buffer.from(name), Buffer.from("!")], replace: false });
     (async () => {
       for (; rounds < 4 || threads < 3; rounds++) {
         const names = Array.from({ length: 100 }, (_, n) => rounds + "/" + n);
         const published = await Promise.all(names.map(publish));
         if (rounds === 3) console.log(published[99].sha256);
       }
     })();`,
    import.meta.dirname,
    { minify: true, plugins: [threadCode([])] },
  );
  const results = await Promise.all([1, 2, 3].map(() => runProcess([process.execPath, script, folder])));
  const digest = createHash("sha256").update("3/99!").digest("hex");
  expect(results.map(({ stdout, stderr }) => stdout.trim() + stderr)).toEqual([digest, digest, digest]);
  const wrong = listFiles(folder).filter(
    (name) => readFileSync(join(folder, name), "utf8") !== `${name.replace("\\", "/")}!`,
  );
  expect([wrong, existsSync(join(folder, "3/99"))]).toEqual([[], true]);
});

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, KiB, listFiles, MiB, sha256At, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { expectFile, runOne } from "./hazards/support.js";

afterEach(cleanUp);

const [tiny, small, large] = [testFile(10), testFile(10 * KiB), testFile(2 * MiB)];
const holding = (bytes) => (path) => writeFileSync(path, bytes);

/** Runs a job straight after hundreds of new files, as the quickest way through the engine needs. */
async function afterManyNewFiles(origin, job) {
  const [url, scratch] = [origin.serve("/tiny", tiny), tempFolder()];
  const downloader = createDownloader({ proxy: false, connectionsPerHost: 32 });
  for (let index = 0; index < 260; index++) downloader.add({ url, to: join(scratch, `${index}`) });
  await downloader.close();
  const { outcome } = downloader.add({ ...job, connections: 1 });
  await downloader.close();
  return outcome;
}

test.each([
  ["the same small file", small, holding(small.bytes()), { ifExists: "update" }, "skipped"],
  ["another small file", small, holding("mine"), { ifExists: "update" }, "downloaded"],
  ["another small file, under confirm", small, holding("mine"), { ifExists: "confirm" }, "conflict"],
  ["another small file, under skip", small, holding("mine"), { ifExists: "skip" }, "skipped"],
  ["the same large file", large, holding(large.bytes()), { ifExists: "confirm" }, "skipped"],
  ["another large file", large, holding(large.bytes(1)), { ifExists: "confirm" }, "conflict"],
  ["a folder", small, mkdirSync, {}, "validation"],
])("after many new files, a job still finds %s at its path", async (_, file, put, job, expected) => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const to = join(folder, "a.bin");
  put(to);
  const before = put === mkdirSync ? undefined : await sha256At(to);
  const outcome = await afterManyNewFiles(origin, { url: origin.serve("/a.bin", file), to, ...job });
  expect(outcome.error?.code ?? outcome.status).toBe(expected);
  if (before) expect(await sha256At(to)).toBe(expected === "downloaded" ? file.sha256() : before);
  expect(listFiles(folder).filter((name) => name !== "a.bin")).toEqual([]);
});

test("after many new files, one that matches its checksum still costs no request", async () => {
  const [origin, to] = [await startOrigin(), join(tempFolder(), "a.bin")];
  writeFileSync(to, small.bytes());
  const outcome = await afterManyNewFiles(origin, { url: origin.serve("/a.bin", small), to, sha256: small.sha256() });
  expect(outcome.status).toBe("skipped");
  expect(origin.requests.filter(({ path }) => path === "/a.bin")).toEqual([]);
});

test("after many new files, a partial is still continued", async () => {
  const origin = await startOrigin();
  const url = origin.route("/a.bin", ({ send, index }) =>
    send(large, index === 0 ? { dropAfterBytes: 1.5 * MiB } : {}),
  );
  const { folder, path, keptBytes } = await runOne(url, { connectionsPerHost: 1, retries: 0 });
  expect(keptBytes).toBeGreaterThan(MiB);
  const outcome = await afterManyNewFiles(origin, { url, to: path });
  await expectFile({ ...outcome, folder }, large);
  expect(outcome.fetchedBytes).toBeLessThan(MiB);
});

test.each(["sha256", "md5", "crc32"])(
  "with no listener, a wrong %s still keeps a file from its name",
  async (algorithm) => {
    const [origin, folder] = [await startOrigin(), tempFolder()];
    writeFileSync(join(folder, "a.bin.part"), "another program's");
    const hex = "0".repeat({ sha256: 64, md5: 32, crc32: 8 }[algorithm]);
    const job = { url: origin.serve("/a.bin", small), to: join(folder, "a.bin"), checksum: { algorithm, hex } };
    expect((await afterManyNewFiles(origin, job)).error?.code).toBe("integrity");
    expect(listFiles(folder)).toEqual(["a.bin.part"]);
    expect(readFileSync(join(folder, "a.bin.part"), "utf8")).toBe("another program's");
  },
);

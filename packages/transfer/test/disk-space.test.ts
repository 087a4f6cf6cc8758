import { statfsSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, KiB, listFiles, MiB, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterAll, describe, expect, test } from "vitest";
import { bundleDownloader } from "./hazards/child.js";
import { expectFailure, expectFile, runAll } from "./hazards/support.js";

afterAll(cleanUp);

const small = testFile(KiB);
const announcing =
  (size) =>
  ({ response }) =>
    response.writeHead(200, { "content-length": size }).write("x");

test("a file that cannot fit fails alone and at once", async () => {
  const origin = await startOrigin();
  const jobs = [
    { url: origin.serve("/listed", small), size: 2 ** 52 },
    origin.route("/announced", announcing(2 ** 52)),
    origin.serve("/small", small),
  ];
  const [listed, announced, other] = await runAll(jobs, { stopsOnFullDisk: true, connectionsPerHost: 1 });
  for (const result of [listed, announced]) {
    expect(expectFailure(result, "disk_full")).toMatch(/needs .* free/);
    expect(result.diskIsFull).toBeUndefined();
  }
  await expectFile(other, small);
  expect(origin.requests.map(({ path }) => path)).toEqual(["/announced", "/small"]);
});

test("the room that one file still needs is not promised to another", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const { bavail, bsize } = statfsSync(folder);
  const url = origin.route("/a", announcing(Math.floor(0.9 * bavail * bsize)));
  const downloader = createDownloader({ proxy: false });
  const transfers = [0, 1, 2, 3].map((index) => downloader.add({ url, to: join(folder, `${index}`) }));
  const { error } = await Promise.race(transfers.map(({ outcome }) => outcome));
  for (const transfer of transfers) transfer.cancel();
  await downloader.close();
  expect(error.message).toContain("beside the files under way");
});

describe("a disk that fills", async () => {
  const start = await bundleDownloader();

  async function fill({ quirks, runs = 1, serveNext = (origin) => origin.serve("/small", small) }) {
    const [origin, folder] = [await startOrigin(), tempFolder()];
    const urls = [origin.serve("/large", testFile(8 * MiB), quirks), serveNext(origin)];
    const jobs = urls.map((url, index) => ({ url, to: join(folder, `${index}`) }));
    const options = { stopsOnFullDisk: true, connectionsPerHost: 1, proxy: false };
    const faults = { writevSync: { code: "ENOSPC", fromOffset: 3 * MiB } };
    const run = () => start(folder, { jobs, options, faults }).report();
    const first = await run();
    return (runs === 1 ? first : await run()).results;
  }

  test("stops the run", async () => {
    // A file that can end might do so while the first one's partial is still being saved.
    const [large, next] = await fill({ serveNext: (origin) => origin.route("/endless", announcing(KiB)) });
    expect([large.diskIsFull, next.status]).toEqual([true, "cancelled"]);
    expect(large.keptBytes).toBeGreaterThan(0);
  });

  test.each([
    ["of unknown size", { chunked: true }, 1],
    ["that is stuck at the same place on the next run", {}, 2],
  ])("costs a file %s its partial, and the files behind it nothing", async (_, quirks, runs) => {
    const [large, next] = await fill({ quirks, runs });
    expectFailure(large, "disk_full");
    await expectFile(next, small);
    expect(listFiles(next.folder)).toEqual(["1"]);
  });
});

import { join } from "node:path";
import {
  cleanUp,
  gate,
  KiB,
  listFiles,
  MiB,
  sha256At,
  startOrigin,
  tempFolder,
  testFile,
  waitFor,
} from "@dl/test-origin";
import { inspectPartial } from "@dl/transfer/internal";
import { afterAll, expect, test } from "vitest";
import { bundleDownloader } from "./child.js";
import { expectFailure, expectFile, LARGE, runOne } from "./support.js";

afterAll(cleanUp);

const start = await bundleDownloader();

/** Starts a process on a large file, and returns once it has checkpointed the half that the server lets it have. */
async function startOwner() {
  const origin = await startOrigin();
  const folder = tempFolder();
  const file = testFile(LARGE);
  const rest = gate();
  const url = origin.route("/a.bin", (exchange) =>
    exchange.send(file, exchange.index === 0 ? { hold: { afterBytes: 2 * MiB, until: rest.opened } } : {}),
  );
  const job = { url, to: join(folder, "a.bin") };
  const owner = start(folder, { jobs: [job], options: { connectionsPerHost: 1 } });
  await waitFor(() => inspectPartial(job.to)?.bytes > MiB);
  return { folder, file, job, owner, finish: rest.open };
}

test("a second process is told who has the file, and does not disturb it", async () => {
  const { folder, file, job, owner, finish } = await startOwner();
  expect(expectFailure(await runOne({ ...job, resume: false }, { folder }), "conflict")).toContain(
    `${owner.child.pid}`,
  );
  finish();
  await expectFile((await owner.report()).results[0], file);
});

test("the file of an owner that was killed is taken over, and continued", async () => {
  const { folder, file, job, owner } = await startOwner();
  owner.child.kill("SIGKILL");
  await owner.ended;
  const result = await runOne(job, { folder });
  await expectFile(result, file);
  expect(result.fetchedBytes).toBeLessThan(LARGE - MiB);
});

test.each([100 * KiB, LARGE])("processes that race for one name leave one whole file (%i bytes)", async (size) => {
  const origin = await startOrigin();
  const folder = tempFolder();
  const files = [1, 2, 3].map(() => testFile(size));
  const allAsked = gate();
  const to = join(folder, "a.bin");
  const racers = files.map((file, index) => {
    const url = origin.route(`/${index}`, (exchange) => allAsked.opened.then(() => exchange.send(file)));
    return start(folder, { jobs: [{ url, to }] });
  });
  await waitFor(() => origin.requests.length >= files.length);
  allAsked.open();
  const results = (await Promise.all(racers.map((racer) => racer.report()))).map((report) => report.results[0]);
  for (const { error } of results) expect(error?.code ?? "conflict").toBe("conflict");
  const published = results.filter(({ status }) => status === "downloaded").map(({ sha256 }) => sha256);
  expect(published).toContain(await sha256At(to));
  expect(files.map((file) => file.sha256())).toEqual(expect.arrayContaining(published));
  expect(listFiles(folder)).toEqual(["a.bin"]);
});

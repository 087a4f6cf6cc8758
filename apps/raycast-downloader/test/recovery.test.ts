import { existsSync, readFileSync, statSync } from "node:fs";
import { livenessOf } from "@dl/file-claim";
import {
  cleanUp,
  listFiles,
  MiB,
  sha256At,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import {
  isAlive,
  killDownload,
  listStatuses,
  pruneStatuses,
  reconcile,
  uniquePath,
  watchStatus,
  writeStatus,
} from "raycast-downloader";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DEAD, isolate, sabotagedRunner, scene, statusOf } from "./harness.js";

beforeAll(isolate);
afterAll(cleanUp);

const resumedFrom = (origin) => origin.requests.at(-1).range?.start ?? 0;

test("a live destination or id is a conflict; a killed runner is abandoned, and its partial resumed", async () => {
  const { origin, file, out, outputPath, statusDir, start, run, startHeld } = await scene();
  const { id, pid, url } = await startHeld();
  await expect(start({ url })).rejects.toMatchObject({ code: "conflict" });
  await expect(start({ url, id, outputPath: `${outputPath}2` })).rejects.toMatchObject({ code: "conflict" });
  await waitFor(() => JSON.parse(readFileSync(`${outputPath}.part.state`, "utf8")).ranges[0][1] > MiB);
  process.kill(pid, "SIGKILL");
  const last = await new Promise((onAbandoned) => watchStatus(id, { onAbandoned }, { dir: statusDir, intervalMs: 20 }));
  expect(reconcile(last, statusDir)).toMatchObject({ state: "failed", error: { code: "interrupted" } });

  expect((await run({ url, id, connections: 1 })).sha256).toBe(file.sha256());
  expect(resumedFrom(origin)).toBeGreaterThan(MiB / 2);
  expect(listFiles(out)).toEqual(["a.bin"]);
});

test("cancelling keeps the partial, and a re-signed link continues it", async () => {
  const { origin, file, outputPath, statusDir, read, run, startHeld } = await scene();
  const ticket = await startHeld({ query: "?sig=1" });
  expect(await killDownload(ticket, { statusDir, graceMs: 30_000 })).toBe(true);
  expect(read(ticket.id)).toMatchObject({ state: "cancelled", bytesDownloaded: 2 * MiB });
  expect(await killDownload(ticket, { statusDir })).toBe(false);
  await run({ url: `${ticket.url}?sig=2`, connections: 1 });
  expect(resumedFrom(origin)).toBeGreaterThan(MiB);
  expect(await sha256At(outputPath)).toBe(file.sha256());
});

test.each([
  ["a", true],
  ["b", false],
])("with only a date to go by, a link with another query and the id %s continues: %s", async (id, continues) => {
  const { origin, outputPath, run } = await scene();
  const file = testFile(4 * MiB, { etag: undefined });
  const options = { connections: 1, retries: 0 };
  await run({ url: `${origin.serve("/a", file, { dropAfterBytes: 2 * MiB })}?sig=1`, id: "a", ...options });
  await run({ url: `${origin.serve("/a", file)}?sig=2`, id, ...options });
  expect([resumedFrom(origin) > 0, await sha256At(outputPath)]).toEqual([continues, file.sha256()]);
});

test.each([
  ["the server gave no validator", { etag: undefined, lastModified: undefined }, "/a", {}],
  ["it came from another URL", {}, "/b", {}],
  ["resume is off", {}, "/a", { resume: false }],
])("a failed download keeps its partial, which is not resumed when %s", async (_, validators, path, options) => {
  const { origin, outputPath, run } = await scene();
  const file = testFile(4 * MiB, validators);
  const url = origin.serve("/a", file, { dropAfterBytes: 2 * MiB });
  expect((await run({ url, connections: 1, retries: 0 })).error.code).toBe("network");
  expect([origin.requests.length, statSync(`${outputPath}.part`).size]).toEqual([1, 2 * MiB]);
  await run({ url: origin.serve(path, file), connections: 1, ...options });
  expect([resumedFrom(origin), await sha256At(outputPath)]).toEqual([0, file.sha256()]);
});

test("another program's partial is left alone by a download, its cancelling and its pruning", async () => {
  const { file, out, outputPath, statusDir, read, run, startHeld } = await scene();
  const foreign = writeInto(out, "a.bin.part", "a stranger's bytes");
  const ticket = await startHeld();
  await killDownload(ticket, { statusDir, graceMs: 30_000 });
  expect(statSync(read(ticket.id).partPath).size).toBe(2 * MiB);
  expect([pruneStatuses({ dir: statusDir, olderThanMs: 0 }), listFiles(out)]).toEqual([1, ["a.bin.part"]]);
  expect((await run({ url: `${ticket.url}-absent` })).state).toBe("failed");
  await run({ url: ticket.url });
  expect(pruneStatuses({ dir: statusDir, olderThanMs: 0 })).toBe(2);
  expect([await sha256At(outputPath), readFileSync(foreign, "utf8")]).toEqual([file.sha256(), "a stranger's bytes"]);
});

test("the runner rides out sleep and an outage, and is never taken for dead", async () => {
  const { origin, file, read, settled, startHeld } = await scene({ port: await unusedPort() });
  const { id, pid } = await startHeld();
  const outcome = settled(id);
  process.kill(pid, "SIGSTOP");
  await origin.stop();
  expect(isAlive(read(id), Date.now() + 3600_000)).toBe(true);
  process.kill(pid, "SIGCONT");
  const wokenAt = Date.now();
  await waitFor(() => read(id).heartbeatAt > wokenAt + 500);
  await origin.restart();
  expect((await outcome).sha256).toBe(file.sha256());
  expect(resumedFrom(origin)).toBeGreaterThan(MiB);
});

test.each([
  ["before", 4 * MiB, "failed"],
  ["after", 4 * MiB, "completed"],
  ["before", 5, "failed"],
  ["after", 5, "completed"],
])("a crash just %s the rename of %i bytes is reconciled as %s", async (when, size, state) => {
  const { origin, out, outputPath, statusDir, read, start } = await scene();
  const file = testFile(size);
  uniquePath(out, "a.bin", { reserve: true });
  writeInto(out, "a.bin", Buffer.alloc(size));
  const runnerPath = sabotagedRunner(`const { renameSync } = fs;
    fs.renameSync = (from, to) => {
      if (!to.endsWith("a.bin") || ${when === "after"}) renameSync(from, to);
      if (to.endsWith("a.bin")) process.kill(process.pid, "SIGKILL");
    }`);
  const { id } = await start({ url: origin.serve("/a", file), runnerPath });
  await waitFor(() => livenessOf(read(id)) === "dead");
  expect(read(id).state).toBe("finalizing");
  expect(reconcile(read(id), statusDir).state).toBe(state);
  expect((await sha256At(outputPath)) === file.sha256()).toBe(state === "completed");
  if (state === "completed") expect(listFiles(out)).toEqual(["a.bin"]);
});

test("a watcher reports a runner that died after the rename as completed", async () => {
  const { out, statusDir, settled } = await scene();
  const outputPath = writeInto(out, "a.bin", "hello");
  const published = { outputPath, partPath: `${outputPath}.part`, bytesDownloaded: 5 };
  writeStatus(statusOf({ ...DEAD, state: "finalizing", ...published }), statusDir);
  expect((await settled("a")).state).toBe("completed");
});

test("a missing or broken runner is runner_failed, and does not hold the destination", async () => {
  const { origin, file, start, run } = await scene();
  const url = origin.serve("/a", file);
  await expect(start({ url, runnerPath: "~/absent.js" })).rejects.toMatchObject({ code: "runner_failed" });
  const runnerPath = writeInto(tempFolder(), "runner.cjs", "not a program");
  expect((await run({ url, runnerPath })).error.code).toBe("runner_failed");
  expect((await run({ url })).state).toBe("completed");
});

test("a download with a later schema is listed, watched, cancelled and pruned", async () => {
  const { out, statusDir, settled, startHeld } = await scene();
  const runnerPath = sabotagedRunner(`const { writeFileSync } = fs;
    fs.writeFileSync = (file, text) => writeFileSync(file, text.replace('"schema":1', '"schema":2,"novelty":[]'))`);
  const ticket = await startHeld({ runnerPath });
  expect(listStatuses(statusDir)).toMatchObject([{ schema: 2, state: "downloading" }]);
  expect(pruneStatuses({ dir: statusDir, olderThanMs: 0 })).toBe(0);
  const outcome = settled(ticket.id);
  expect(await killDownload(ticket, { statusDir, graceMs: 30_000 })).toBe(true);
  expect(await outcome).toMatchObject({ schema: 2, state: "cancelled" });
  expect(pruneStatuses({ dir: statusDir, olderThanMs: 0 })).toBe(1);
  expect([...listFiles(out), ...listFiles(statusDir)]).toEqual([]);
});

test("pruning spares finished files, and a partial that a later attempt owns", async () => {
  const { out, statusDir } = await scene();
  const outputPath = writeInto(out, "a.bin", "an earlier version");
  const partPath = writeInto(out, "a.bin.part", "bytes");
  for (const [id, finishedAt] of Object.entries({ old: 1, recent: Date.now() })) {
    writeStatus(statusOf({ id, state: "failed", outputPath, partPath, bytesDownloaded: 5, finishedAt }), statusDir);
  }
  expect([pruneStatuses({ dir: statusDir }), existsSync(partPath)]).toEqual([1, true]);
  expect([pruneStatuses({ dir: statusDir, olderThanMs: 0 }), listFiles(out)]).toEqual([1, ["a.bin"]]);
});

import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  cancelJob,
  isAlive,
  readStatus,
  startJob,
  startJobs,
  waitForJob,
  watchJob,
  writeStatus,
} from "@dl/detach-runner";
import { childIdentity, livenessOf, liveOwner, sleepSync } from "@dl/file-claim/internal";
import { cleanUp, listFiles, runProcess, startProcess, tempFolder, waitFor } from "@dl/test-origin";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { buildRunner, newFolder, script, startWorking, statusOf } from "./harness.js";

let command: [string, string];
beforeAll(async () => {
  command = await buildRunner();
});
afterAll(cleanUp);

async function outcomeOf(payload, request = {}) {
  const folder = newFolder();
  return waitForJob(folder, (await startJob(folder, { command, payload, ...request })).id);
}

test("the first status is on disk, private and without the payload, when the start resolves", async () => {
  const { pid, statusPath } = await startJob(newFolder(), {
    command,
    payload: { key: "hunter2" },
    fields: { label: "x" },
  });
  const text = readFileSync(statusPath, "utf8");
  expect(JSON.parse(text)).toMatchObject({ schema: 1, pid, label: "x" });
  expect(text).not.toContain("hunter2");
  expect(statSync(statusPath).mode & 0o777).toBe(0o600);
});

test("what the work returns is in the completed status, however large the payload", async () => {
  const answer = "é".repeat(1_000_000);
  expect(await outcomeOf({ act: "answer", answer })).toMatchObject({ state: "completed", answer });
});

test("what the work throws is in the failed status, redacted", async () => {
  const { error } = await outcomeOf({ act: "throw" });
  expect(error).toEqual({ code: "unknown", message: "Cannot fetch https://example.com/a?sig=***" });
});

test("a runner that crashes, or never gets going, is runner_failed", async () => {
  expect((await outcomeOf({ act: "crash" })).error).toEqual({
    code: "runner_failed",
    message: expect.stringContaining("a stray throw"),
  });
  const { error } = await outcomeOf({}, { command: [process.execPath, "-e", "process.exit(3)"] });
  expect(error).toEqual({ code: "runner_failed", message: expect.stringContaining("code 3") });
});

test("a program that cannot be started throws, and leaves no status or claim", async () => {
  const folder = newFolder();
  const request = { command: [join(folder.dir, "absent")], claim: { file: join(folder.dir, "a.claim") } };
  await expect(startJob(folder, request)).rejects.toMatchObject({ code: "runner_failed" });
  expect(listFiles(folder.dir)).toEqual([]);
});

test("a program can start itself as its runner, and then exit without waiting", async () => {
  const folder = newFolder();
  const program = await script(`
    if (process.argv[2] === "runner") void jobs.runJobs((_, job) => new Promise(() => job.update({ state: "working" })));
    else void jobs.startJob({ dir: process.argv[2] }, { id: "a", command: jobs.ownCommand("runner") });`);
  expect((await runProcess([process.execPath, program, folder.dir])).code).toBe(0);
  await waitFor(() => readStatus(folder, "a").state === "working");
});

test("heartbeats carry the tracked figures, and a reader never sees half a status", async () => {
  const folder = newFolder();
  const { id, heartbeatAt, samples = 0 } = await startWorking(folder, command);
  let status = { samples };
  for (const deadline = Date.now() + 30_000; status.samples < samples + 2 && Date.now() < deadline; ) {
    status = { samples: 0, ...JSON.parse(readFileSync(join(folder.dir, `${id}.json`), "utf8")) };
  }
  expect(status.samples).toBeGreaterThanOrEqual(samples + 2);
  expect(status.heartbeatAt).toBeGreaterThan(heartbeatAt);
});

test("an id or a claim that is in use is a conflict, and free as soon as the outcome shows", async () => {
  const folder = newFolder();
  const claim = { file: join(tempFolder(), "a.claim") };
  const { pid } = await startWorking(folder, command, { id: "a", claim });
  expect(liveOwner(claim.file).pid).toBe(pid);
  await expect(startJob(folder, { command, id: "a" })).rejects.toMatchObject({ code: "conflict" });
  await expect(startJob(folder, { command, id: "b", claim })).rejects.toMatchObject({ code: "conflict" });
  expect(await cancelJob(folder, "a", { graceMs: 30_000 })).toBe(true);
  expect(listFiles(folder.dir)).toEqual(["a.json"]);
  expect(existsSync(claim.file)).toBe(false);

  expect(isAlive(await startWorking(folder, command, { id: "a", claim }))).toBe(true);
  expect(await cancelJob(folder, "a", { pid })).toBe(false);
});

test.each(["generating", "starting"])(
  "a caller's own %s job can be started, or cancelled with no signal",
  async (state) => {
    const folder = newFolder();
    for (const id of ["a", "b"]) writeStatus(folder, statusOf({ id, state }));
    expect((await startWorking(folder, command, { id: "a" })).pid).not.toBe(process.pid);
    expect(await cancelJob(folder, "b")).toBe(false);
    expect(readStatus(folder, "b").state).toBe("cancelled");
  },
);

test("a lease written into a status lasts through the start and its heartbeats, but not into a new attempt", async () => {
  const folder = newFolder();
  const lease = { ownerId: "x", leaseUntil: Date.now() + 600_000 };
  writeStatus(folder, statusOf({ state: "generating", ...lease }));
  expect(await startWorking(folder, command, { id: "a" })).toMatchObject(lease);
  await cancelJob(folder, "a", { graceMs: 30_000 });
  expect(readStatus(folder, "a")).toMatchObject(lease);
  expect(await startWorking(folder, command, { id: "a" })).not.toHaveProperty("ownerId");
});

test("a watcher waits to hear how its own runner ended, however long that looks dead", async () => {
  const folder = newFolder();
  const { id } = await startJob(folder, { command: ["sh", "-c", "sleep 0.2; exit 3"] });
  const handlers = { onAbandoned: vi.fn() };
  // With no turn of the event loop, the news of the exit cannot arrive.
  while (isAlive(readStatus(folder, id))) sleepSync(10);
  vi.useFakeTimers();
  const { stop } = watchJob(folder, id, handlers);
  await Promise.resolve();
  vi.advanceTimersByTime(5000);
  stop();
  vi.useRealTimers();
  expect(handlers.onAbandoned).not.toHaveBeenCalled();
  expect((await waitForJob(folder, id)).error.code).toBe("runner_failed");
});

test("SIGTERM is a cancellation, and SIGKILL an abandonment", async () => {
  const folder = newFolder();
  const [termed, killed] = await Promise.all([1, 2].map(() => startWorking(folder, command)));
  process.kill(termed.pid, "SIGTERM");
  process.kill(killed.pid, "SIGKILL");
  expect((await waitForJob(folder, termed.id)).state).toBe("cancelled");
  expect(await new Promise((onAbandoned) => watchJob(folder, killed.id, { onAbandoned }))).toMatchObject({
    state: "working",
  });
  expect((await waitForJob(folder, killed.id)).error.code).toBe("interrupted");
});

test("a runner that does not answer a cancellation is killed", async () => {
  const folder = newFolder();
  const status = await startWorking(folder, command, { payload: { act: "spin" } });
  expect(await cancelJob(folder, status.id, { graceMs: 50 })).toBe(true);
  expect([livenessOf(status), readStatus(folder, status.id).state]).toEqual(["dead", "cancelled"]);
});

test.each([
  ["was reused", { startedAtMs: 1, startTicks: 1 }],
  ["cannot be checked", { pidScope: "another container" }],
])("a pid that %s is never signalled", async (_, doubt) => {
  const folder = newFolder();
  const bystander = childIdentity(startProcess(["sleep", "600"]).child.pid);
  writeStatus(folder, statusOf({ ...bystander, ...doubt }));
  expect(await cancelJob(folder, "a", { graceMs: 50 })).toBe(false);
  expect([livenessOf(bystander), readStatus(folder, "a").state]).toEqual(["alive", "cancelled"]);
});

test("cancelling one job of a stuck runner spares the others, and holds when it wakes", async () => {
  const folder = newFolder();
  const [{ pid }] = await startJobs(
    folder,
    { command },
    ["a", "b"].map((id) => ({ id, payload: {} })),
  );
  await waitFor(() => readStatus(folder, "b").state === "working");
  process.kill(pid, "SIGSTOP");
  expect(await cancelJob(folder, "a", { graceMs: 50 })).toBe(false);
  process.kill(pid, "SIGCONT");
  await waitFor(() => !existsSync(join(folder.dir, "a.cancel")) && readStatus(folder, "a").state === "cancelled");
  expect(isAlive(readStatus(folder, "b"))).toBe(true);
});

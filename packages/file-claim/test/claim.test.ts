import { hash } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import {
  childIdentity,
  claimPath,
  isInUse,
  liveOwner,
  ownIdentity,
  tryClaim,
  waitForClaim,
  waitForClaimSync,
} from "@dl/file-claim";
import { bundleScript, cleanUp, listFiles, runProcess, startProcess, tempFolder, waitFor } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";

afterEach(cleanUp);
afterEach(() => vi.useRealTimers());

const newFile = () => join(tempFolder(), "a.claim");
const script = (body) => bundleScript(`import * as claims from "@dl/file-claim"; ${body}`, import.meta.dirname);
const age = (file, seconds) => utimesSync(file, new Date(), new Date(Date.now() - seconds * 1000));
const deadOwner = (token = "t") =>
  JSON.stringify({ ...ownIdentity(), startedAtMs: 1, startTicks: 1, token, hostname: "h" });

test("a claim has one owner until it is released, even within a process", () => {
  const file = newFile();
  const claim = claimPath(file, { label: "the first" });
  expect(tryClaim(file)).toBeUndefined();
  expect(liveOwner(file)).toMatchObject({ pid: process.pid, token: claim.token });
  expect(() => claimPath(file, { subject: "a.bin" })).toThrow(`a.bin is in use by the first (process ${process.pid}`);
  claim.release();
  expect(liveOwner(file)).toBeUndefined();

  const second = claimPath(file);
  claim.release();
  expect([claim.isHeld(), second.isHeld()]).toEqual([false, true]);
});

test("one who was taken for dead while writing its claim does not own it beside its rival", async () => {
  const file = newFile();
  // The rival has found the claim empty twice, and has only its rename left to do.
  const guard = `${file}.${hash("sha256", "0 ").slice(0, 16)}`;
  const rival = await script(`import fs from "node:fs";
    import { sleepSync } from "@dl/file-claim/internal";
    const [file, guard] = process.argv.slice(2);
    claims.claimPath(guard);
    while (!fs.statSync(file, { throwIfNoEntry: false })?.size) sleepSync(50);
    fs.renameSync(guard, file);
    setInterval(() => {}, 1000);`);
  const { child } = startProcess([process.execPath, rival, file, guard]);
  await waitFor(() => liveOwner(guard));
  expect(tryClaim(file)).toBeUndefined();
  expect(liveOwner(file).pid).toBe(child.pid);
});

test("a killed owner's claim is taken over at once, and a stopped one's never", async () => {
  const file = newFile();
  const holder = await script("claims.claimPath(process.argv[2]); setInterval(() => {}, 1000);");
  const { child, result } = startProcess([process.execPath, holder, file]);
  await waitFor(() => liveOwner(file));
  child.kill("SIGSTOP");
  age(file, 3600);
  expect(tryClaim(file)).toBeUndefined();
  child.kill("SIGKILL");
  await result;
  expect(tryClaim(file)?.isHeld()).toBe(true);
});

test("a claim from another machine stands until it has gone untouched for 30 seconds", () => {
  const file = newFile();
  copyFileSync(join(import.meta.dirname, "fixtures/v1.claim"), file);
  age(file, 10);
  expect(() => claimPath(file)).toThrow("a queue run (process 4242 on elsewhere)");
  age(file, 31);
  expect(claimPath(file).isHeld()).toBe(true);
});

test("a damaged claim is respected for a while, then taken over", () => {
  const file = newFile();
  writeFileSync(file, '{"pid":');
  expect(tryClaim(file)).toBeUndefined();
  age(file, 31);
  expect(tryClaim(file)?.isHeld()).toBe(true);
});

test.each([0, -3600])("a claim left empty by a crash %i s ago is waited out, not reported as in use", (seconds) => {
  const file = newFile();
  writeFileSync(file, "");
  age(file, seconds);
  expect(tryClaim(file)?.isHeld()).toBe(true);
});

test("a dangling symlink is replaced, not written through", () => {
  const folder = tempFolder();
  symlinkSync(join(folder, "target"), join(folder, "a.claim"));
  claimPath(join(folder, "a.claim")).release();
  expect(listFiles(folder)).toEqual([]);
});

test("a held claim is touched", () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const file = newFile();
  claimPath(file);
  age(file, 3600);
  const before = statSync(file).mtimeMs;
  vi.advanceTimersByTime(5000);
  expect(statSync(file).mtimeMs).toBeGreaterThan(before + 3_000_000);
});

test("the claim of a worker thread that has ended does not last as long as its process", async () => {
  const file = newFile();
  await once(new Worker(await script(`claims.claimPath(${JSON.stringify(file)});`)), "exit");
  age(file, 31);
  expect(tryClaim(file)?.isHeld()).toBe(true);
});

test("of many threads that race for a dead owner's claim, exactly one wins, every time", async () => {
  const folder = tempFolder();
  const [racers, rounds] = [8, 80];
  for (let round = 0; round < rounds; round++) writeFileSync(join(folder, `${round}`), deadOwner(`${round}`));
  const racer = await script(`
    const { folder, arrived, wins } = require("node:worker_threads").workerData;
    for (let round = 0; round < ${rounds}; round++) {
      Atomics.add(arrived, round, 1);
      Atomics.notify(arrived, round);
      for (let count; (count = Atomics.load(arrived, round)) < ${racers}; ) Atomics.wait(arrived, round, count);
      if (claims.tryClaim(folder + "/" + round)) Atomics.add(wins, round, 1);
    }`);
  const [arrived, wins] = [0, 1].map(() => new Int32Array(new SharedArrayBuffer(4 * rounds)));
  const workerData = { folder, arrived, wins };
  await Promise.all(Array.from({ length: racers }, () => once(new Worker(racer, { workerData }), "exit")));
  expect([...wins]).toEqual(Array(rounds).fill(1));
  expect(listFiles(folder)).toHaveLength(rounds);
});

test("a crash in the middle of a take-over neither blocks the next nor leaves anything behind", async () => {
  const folder = tempFolder();
  const file = join(folder, "a.claim");
  writeFileSync(file, deadOwner());
  const crasher = await script(`
    require("node:fs").renameSync = () => process.kill(process.pid, "SIGKILL");
    claims.claimPath(process.argv[2]);`);
  for (const _ of [1, 2]) await runProcess([process.execPath, crasher, file]);
  expect(listFiles(folder).map((name) => name.length - "a.claim".length)).toEqual([0, 17, 17]);
  claimPath(file).release();
  expect(listFiles(folder)).toEqual([]);
});

test("a claim is handed to a child with no gap, and only its token takes it", async () => {
  const file = newFile();
  const claim = claimPath(file);
  const heir = await script(`
    process.on("SIGUSR2", () => console.log(claims.claimPath(process.argv[2], { token: process.argv[3] }).isHeld()));
    console.log("ready");
    setInterval(() => {}, 1000);`);
  const { child, output } = startProcess([process.execPath, heir, file, claim.token]);
  claim.handTo(childIdentity(child.pid));
  claim.release();
  expect(JSON.parse(readFileSync(file, "utf8")).pid).toBe(child.pid);
  expect(tryClaim(file, { token: "another" })).toBeUndefined();
  await waitFor(() => output.stdout.includes("ready"));
  child.kill("SIGUSR2");
  await waitFor(() => output.stdout.includes("true"));
  expect(liveOwner(file)?.pid).toBe(child.pid);
});

test("a claim can be waited for, until a time is up or a signal aborts", async () => {
  const file = join(tempFolder(), "lock");
  const first = claimPath(file);
  expect(await waitForClaim(file, { timeoutMs: 10 }).catch(isInUse)).toBe(true);
  expect(() => waitForClaimSync(file, { timeoutMs: 10 })).toThrow("in use");
  await expect(waitForClaim(file, { signal: AbortSignal.timeout(10) })).rejects.toThrow("timeout");
  const second = waitForClaim(file);
  first.release();
  expect((await second).isHeld()).toBe(true);
  (await second).release();
});

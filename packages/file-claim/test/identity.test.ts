import childProcess from "node:child_process";
import { hostname } from "node:os";
import { canVerifyProcessIdentity, childIdentity, killProcessTree, livenessOf, ownIdentity } from "@dl/file-claim";
import { cleanUp, hasPrograms, startProcess, waitFor } from "@dl/test-origin";
import { afterEach, expect, test, vi } from "vitest";

const platform = process.platform;
const pretend = (value) => Object.defineProperty(process, "platform", { value });
const answer = (stdout) => vi.spyOn(childProcess, "spawnSync").mockReturnValue({ stdout });
const livenessAt = (startedAtMs) => livenessOf({ pid: process.pid, startedAtMs }, { fresh: true });

afterEach(() => {
  pretend(platform);
  vi.restoreAllMocks();
  return cleanUp();
});

test("a process is alive only under its own start time", () => {
  expect(canVerifyProcessIdentity()).toBe(true);
  expect(livenessOf(ownIdentity())).toBe("alive");
  expect(livenessAt(ownIdentity().startedAtMs)).toBe("alive");
  expect(livenessAt(ownIdentity().startedAtMs - 60_000)).toBe("dead");
  expect(livenessAt(ownIdentity().startedAtMs + 60_000)).toBe("unknown");
  expect(livenessOf({ ...ownIdentity(), pidScope: "another machine" })).toBe("unknown");
  for (const pid of [0, -1, 1.5, 2 ** 40]) expect(livenessOf({ pid, startedAtMs: Date.now() })).toBe("dead");
});

test.runIf(platform === "linux")("on Linux, setting the clock does not make a process look dead", () => {
  expect(livenessOf({ ...ownIdentity(), startedAtMs: 1 })).toBe("alive");
});

test("a process that has ended is dead before its parent has noticed", async () => {
  const { output } = startProcess(["sh", "-c", "sleep 600 & echo $!; exec sleep 600"]);
  const identity = childIdentity(await waitFor(() => Number(output.stdout)));
  expect(livenessOf(identity)).toBe("alive");
  killProcessTree(identity.pid);
  await waitFor(() => livenessOf(identity, { fresh: true }) === "dead");
});

test.skipIf(!hasPrograms("ps"))("the macOS branch reads the real ps", () => {
  const { startedAtMs } = ownIdentity();
  pretend("darwin");
  expect(livenessAt(startedAtMs - 500)).toBe("alive");
  expect(livenessAt(startedAtMs - 60_000)).toBe("dead");
});

const STARTED = Date.UTC(2027, 0, 1, 21, 21, 14);
test.each([
  ["darwin", "S Fri Jan  1 21:21:14 2027\n", "alive"],
  ["darwin", "Ss+  Fri Jan  1 21:21:14 2027    \n", "alive"],
  ["darwin", "Z+   Fri Jan  1 21:21:14 2027    \n", "dead"],
  ["darwin", "S    Mon Jan 11 08:00:00 2027    \n", "dead"],
  ["darwin", "", "unknown"],
  ["win32", "2027-01-01T21:21:14.4703125Z\r\n", "alive"],
  ["win32", "2027-01-01T21:25:00.0000000Z\r\n", "dead"],
  ["win32", "", "unknown"],
  ["win32", null, "unknown"],
])("on %s, the answer %j means %s", (system, stdout, liveness) => {
  pretend(system);
  answer(stdout);
  expect(livenessAt(STARTED)).toBe(liveness);
  expect(canVerifyProcessIdentity()).toBe(liveness !== "unknown");
});

test("polling runs the system's program once, not each time", () => {
  pretend("darwin");
  const spawnSync = answer("S Fri Jan  1 21:21:14 2027\n");
  vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const identity = { pid: process.pid, startedAtMs: STARTED + 1 };
  for (let poll = 0; poll < 10; poll++) expect(livenessOf(identity)).toBe("alive");
  expect(spawnSync).toHaveBeenCalledTimes(1);
});

test("on macOS a poll comes to see a zombie, whose pid still exists", () => {
  pretend("darwin");
  const identity = { pid: process.pid, startedAtMs: STARTED + 2 };
  answer("S Fri Jan  1 21:21:14 2027\n");
  expect(livenessOf(identity)).toBe("alive");
  answer("Z Fri Jan  1 21:21:14 2027\n");
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 1500);
  expect(livenessOf(identity)).toBe("dead");
});

test("an identity that names a Mac by a host name is this Mac's once one of its processes is found here", () => {
  pretend("darwin");
  answer("S Fri Jan  1 21:21:14 2027\n");
  const ended = { pid: 2 ** 30, startedAtMs: STARTED, pidScope: "darwin mac.home" };
  expect(livenessOf(ended)).toBe("unknown");
  expect(livenessOf({ ...ended, pid: process.pid, startedAtMs: STARTED - 60_000 })).toBe("unknown");
  expect(livenessOf({ ...ended, pid: process.pid }, { fresh: true })).toBe("alive");
  expect(livenessOf(ended)).toBe("dead");
  expect(livenessOf({ ...ended, pidScope: `darwin ${hostname()}` })).toBe("dead");
});

test("on Windows a tree is killed with taskkill, by its full path", () => {
  pretend("win32");
  const spawnSync = answer("");
  killProcessTree(4242);
  expect(spawnSync.mock.calls[0].slice(0, 2)).toEqual([
    "C:\\Windows\\System32\\taskkill.exe",
    ["/PID", "4242", "/T", "/F"],
  ]);
});

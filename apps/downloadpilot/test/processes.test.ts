import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, listFiles, MiB, runProcess, sha256At, startOrigin, testFile, waitFor } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { BIN, HOLD_STILL, scene } from "./cli.js";

afterEach(cleanUp);

const onPosix = test.skipIf(process.platform === "win32");
const untilHalfSaved = (pilot) => waitFor(async () => (await pilot("status")).stdout.includes("50% of 4"));

test("twenty adds at once during a run lose nothing, and the run picks them up", async () => {
  const { start, pilot, write, held, small, items, text } = await scene();
  const { url, release } = held("big", await startOrigin());
  write([{ url, out: "big" }]);
  const running = start("run", "--queue", "q.json", ...HOLD_STILL);
  await waitFor(() => items()[0].status === "downloading");
  expect(await pilot("run")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`process ${running.child.pid}`),
  });
  expect(await pilot("stop")).toMatchObject({ code: 1, stderr: expect.stringContaining("Ctrl-C") });
  const names = Array.from({ length: 20 }, (_, index) => `f${index}`);
  await Promise.all(names.map((name) => pilot("add", small(name), "--out", name)));
  await waitFor(() => items().filter(({ status }) => status === "done").length === 20);
  release();
  expect((await running.result).code).toBe(0);
  expect(items().map(({ id }) => Number(id))).toEqual(Array.from({ length: 21 }, (_, index) => index + 1));
  expect(names.map(text)).toEqual(names);
});

onPosix.each(["SIGINT", "SIGTERM", "SIGKILL"])("after %s the next run continues the file", async (signal) => {
  const { origin, dir, start, pilot, write, held, items } = await scene();
  const { url, content } = held("big");
  write([{ url, out: "big" }]);
  const running = start("run", "--queue", "q.json", ...HOLD_STILL);
  await untilHalfSaved(pilot);
  running.child.kill(signal);
  expect((await running.result).code).not.toBe(0);
  expect(items()[0].status).toBe(signal === "SIGKILL" ? "downloading" : "queued");
  expect((await pilot("run")).code).toBe(0);
  for (const { range } of origin.requests.slice(1)) expect(range.start).toBeGreaterThan(1.9 * MiB);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
  expect(listFiles(dir)).toEqual(["big", "q.json"]);
});

test.each(["live", "killed"])("remove deletes the partial of a %s run", async (state) => {
  const { dir, start, pilot, write, held } = await scene();
  write([{ url: held("big").url, out: "big" }]);
  const running = start("run", "--queue", "q.json", ...HOLD_STILL);
  await untilHalfSaved(pilot);
  if (state === "killed") await (running.child.kill("SIGKILL") && running.result);
  await pilot("remove", "1");
  await running.result;
  expect(listFiles(dir).filter((name) => name.startsWith("big"))).toEqual([]);
});

onPosix("an item that runs out of room stays queued, and keeps none behind it waiting", async () => {
  const { origin, dir, pilot, write, items } = await scene();
  const content = testFile(8 * MiB);
  write([
    { url: origin.serve("/big", content), out: "big" },
    { url: origin.serve("/next", content), out: "next" },
    { url: origin.serve("/small", testFile("small")), out: "small" },
  ]);
  const limited = ["sh", "-c", 'ulimit -f 4096; exec "$@"', "sh", ...BIN];
  const flags = ["--workers", "1", "--per-host-concurrency", "1"];
  const full = await runProcess([...limited, "run", "--queue", "q.json", ...flags], { cwd: dir });
  expect(full).toMatchObject({ code: 1, stderr: expect.stringContaining("still queued") });
  expect(items().map(({ status }) => status)).toEqual(["queued", "queued", "done"]);
  expect(existsSync(join(dir, "big.part"))).toBe(true);
  expect((await pilot("run")).code).toBe(0);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
});

test("an item added to a run does not inherit its credential", async () => {
  const { origin, start, pilot, write, held, items } = await scene();
  const other = await startOrigin();
  const { url, release } = held("big");
  write([{ url, out: "big" }]);
  const running = start("run", "--queue", "q.json", "--user", "a:b", ...HOLD_STILL);
  await waitFor(() => items()[0].status === "downloading");
  await pilot("add", other.serve("/a", testFile("a")), "--out", "a");
  release();
  await running.result;
  expect([origin, other].map(({ requests }) => requests[0].headers.authorization)).toEqual(["Basic YTpi", undefined]);
});

test("a detached run outlives its command, shows no secret, stops when told, and can be continued", async () => {
  const { origin, dir, pilot, write, held, items, text } = await scene();
  const { url, content } = held("big");
  write([{ url, out: "big" }]);
  const detached = await pilot("run", "--detach", "--json", "--header", "X-Token: SECRET", ...HOLD_STILL);
  const { pid } = JSON.parse(detached.stdout);
  await untilHalfSaved(pilot);
  expect(origin.requests[0].headers["x-token"]).toBe("SECRET");
  const open =
    process.platform === "linux" ? ["cmdline", "environ"].map((name) => readFileSync(`/proc/${pid}/${name}`)) : [];
  expect([...open, text("q.json.detached/run.json"), text("q.json")].join()).not.toMatch(/x-token/i);
  expect((await pilot("status")).stdout).toContain(`process ${pid}`);
  expect(await pilot("run", "--detach")).toMatchObject({ code: 1, stderr: expect.stringContaining(`process ${pid}`) });

  expect((await pilot("stop")).stdout).toContain(`Stopped process ${pid}`);
  expect(items()[0].status).toBe("queued");
  expect(await pilot("stop")).toMatchObject({ code: 0, stdout: expect.stringContaining("Nothing") });
  await pilot("run", "--detach");
  await waitFor(() => items()[0].status === "done");
  await pilot("stop");
  expect(origin.requests[1].range.start).toBeGreaterThan(MiB);
  expect(await sha256At(join(dir, "big"))).toBe(content.sha256());
});

test("a detached run that cannot start says why", async () => {
  const { pilot, write } = await scene();
  write([]);
  const refused = await pilot("run", "--detach", "--write-checksums", "q.json");
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("the queue itself") });
});

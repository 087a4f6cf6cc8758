import { dirname, join } from "node:path";
import { cleanUp, gate, listFiles, sha256At, testFile, waitFor, writeInto } from "@dl/test-origin";
import { listStatuses } from "raycast-downloader";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isolate, scene } from "./harness.js";
import { startRaycast } from "./hosts/index.js";

beforeAll(isolate);
afterAll(cleanUp);

describe.skipIf(process.platform === "win32")("in an imitation of Raycast", () => {
  test("downloads outlive the unloading of their command, and then the killing of its process group", async () => {
    const { origin, file, out, outputPath, statusDir, wait } = await scene();
    const { opened, open } = gate();
    const url = origin.serve("/held.bin", file, { hold: { afterBytes: 1, until: opened } });
    const batch = [{ url }, { url: origin.serve("/waiting.txt", testFile("hi")) }];
    const { command, quit } = await startRaycast(statusDir);
    await command((api, options) => api.startDownload(options), { url, outputPath });
    await command((api, { batch, out }) => api.startDownloads(batch, { outputDir: out, concurrency: 1 }), {
      batch,
      out,
    });
    await waitFor(() => origin.requests.length >= 2);
    expect(await command((api) => api.listStatuses().map((status) => api.isAlive(status)))).toEqual([true, true, true]);
    await quit();

    open();
    await Promise.all(listStatuses(statusDir).map(({ id }) => wait(id)));
    expect(listFiles(out)).toEqual(["a.bin", "held.bin", "waiting.txt"]);
    expect(await sha256At(outputPath)).toBe(file.sha256());
    expect(listFiles(join(dirname(statusDir), "runners"))).toHaveLength(1);
  });

  test("a watcher that renews its lease at every change still hears that the runner has died", async () => {
    const { statusDir, startHeld } = await scene();
    const ticket = await startHeld();
    const { command } = await startRaycast(statusDir);
    const watch = (api, { id, pid }) =>
      new Promise((resolve) => {
        let now = Date.now();
        const onChange = () => api.acquireLease(id, { ownerId: "me", now: now++ });
        api.watchStatus(id, { onChange, onAbandoned: (status) => resolve(api.reconcile(status)) }, { intervalMs: 10 });
        process.kill(pid, "SIGKILL");
      });
    expect(await command(watch, ticket)).toMatchObject({ error: { code: "interrupted" }, ownerId: "me" });
  });

  test.each([
    ["answers", undefined],
    ["has to be killed", "setInterval(() => {}, 1000)"],
  ])("cancelling at once gives back a reserved name, when the runner %s", async (_, stuckRunner) => {
    const { origin, out, statusDir } = await scene();
    const { command } = await startRaycast(statusDir);
    const options = {
      url: origin.route("/a", () => {}),
      runnerPath: stuckRunner && writeInto(dirname(statusDir), "stuck.cjs", stuckRunner),
    };
    const cancel = async (api, { options, out }) => {
      const ticket = await api.startDownload({
        ...options,
        outputPath: api.uniquePath(out, "a.bin", { reserve: true }),
      });
      await api.killDownload(ticket, { graceMs: options.runnerPath ? 0 : 30_000 });
      return [api.readStatus(ticket.id).state, api.uniquePath(out, "a.bin")];
    };
    expect(await command(cancel, { options, out })).toEqual(["cancelled", join(out, "a.bin")]);
    expect(listFiles(out)).toEqual([]);
  });

  test("a command can keep files of its own in the status folder, under a lock that nests", async () => {
    const statusDir = join((await scene()).out, "downloads");
    const { command } = await startRaycast(statusDir);
    const lockTwice = (api) =>
      api.withStatusLock("mine", undefined, () =>
        api.withStatusLock("mine", undefined, () => {
          const folder = api.statusDir();
          return [folder, process.getBuiltinModule("node:fs").readdirSync(folder)];
        }),
      );
    expect(await command(lockTwice)).toEqual([statusDir, ["mine.lock"]]);
    expect(listFiles(statusDir)).toEqual([]);
  });
});

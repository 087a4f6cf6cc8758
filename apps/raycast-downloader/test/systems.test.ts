import { readFileSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, hasPrograms, listFiles, MiB, sha256At, testFile, waitFor, writeInto } from "@dl/test-origin";
import { startDownloads } from "raycast-downloader";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isolate, scene } from "./harness.js";
import { imitate, startRaycast } from "./hosts/index.js";

beforeAll(isolate);
afterAll(cleanUp);

// The imitations are built on /proc and on Linux's ps.
const onLinux = process.platform === "linux";

describe.runIf(onLinux && hasPrograms("ps")).each(["macOS", "windows"])("on an imitation of %s", (name) => {
  test("a stuck runner is cancelled and started again, after the host name has changed", async () => {
    const { origin, file, out, statusDir, read } = await scene();
    const system = imitate(name);
    const { command } = await startRaycast(statusDir, system);
    const url = origin.route("/a", (exchange) => exchange.index > 0 && exchange.send(file));
    const options = { id: "a", url, outputPath: join(out, "Übung.bin"), runnerPath: system.runnerPath };
    const ticket = await command((api, options) => api.startDownload(options), options);
    await waitFor(() => origin.requests.length > 0);
    process.kill(ticket.pid, "SIGSTOP");
    writeInto(system.folder, "hostname", "mac.office");
    const restart = async (api, { ticket, options }) => {
      const stopped = await api.killDownload(ticket, { graceMs: 0 });
      await api.waitForDownload((await api.startDownload(options)).id);
      return stopped;
    };
    expect(await command(restart, { ticket, options })).toBe(true);
    expect([read("a").sha256, listFiles(out)]).toEqual([file.sha256(), ["Übung.bin"]]);
  });
});

describe.runIf(onLinux)("on an imitation of", () => {
  test("macOS, raycastDeeplink shows the notice through Raycast only when it is true", async () => {
    const { origin, run } = await scene();
    const { runnerPath, notices } = imitate("macOS");
    const url = origin.serve("/a", testFile("hi"));
    await run({ url, runnerPath, notifyOnFinish: { title: "A&B", raycastDeeplink: true } });
    const [[program, , link]] = await notices(1);
    expect([program, new URL(link).searchParams.get("arguments")]).toEqual([
      "/usr/bin/open",
      '{"title":"A&B: Downloaded a.bin"}',
    ]);
    await run({ url, runnerPath, notifyOnFinish: { title: "A&B", raycastDeeplink: false } });
    expect((await notices(2))[1][0]).toBe("/usr/bin/osascript");
  });

  test("Windows, a virus scanner holds up only its own file, and the notices show", async () => {
    const { origin, file, out, statusDir, read, wait } = await scene();
    const { folder, runnerPath, notices } = imitate("windows");
    const scan = writeInto(folder, "scanning/held.exe", "");
    const refused = () => waitFor(() => readFileSync(join(folder, "refused")).length);
    const other = origin.route("/other.bin", (exchange) => refused().then(() => exchange.send(file)));
    const items = [{ url: origin.serve("/held.exe", file) }, { url: other }];
    const [held, free] = await startDownloads(items, {
      outputDir: out,
      statusDir,
      runnerPath,
      notifyOnFinish: { title: "T" },
    });
    await wait(free.id);
    await notices(1);
    await waitFor(() => read(held.id).heartbeatAt > read(held.id).lastByteAt + 1200);
    expect(read(held.id).state).toBe("finalizing");
    unlinkSync(scan);
    expect(await sha256At((await wait(held.id)).outputPath)).toBe(file.sha256());
    expect((await notices(2)).map(([, body]) => body)).toEqual(["Downloaded other.bin", "Downloaded held.exe"]);
  });

  test("Windows, an outcome is recorded once a scanner lets go of the status file", async () => {
    const { origin, outputPath, start, wait } = await scene();
    const { folder, runnerPath } = imitate("windows");
    const scan = writeInto(folder, "scanning/a.json", "");
    await start({ id: "a", url: origin.serve("/a", testFile("hi")), runnerPath });
    await waitFor(() => readFileSync(outputPath, "utf8"));
    unlinkSync(scan);
    expect((await wait("a")).bytesDownloaded).toBe(2);
  });

  test("FAT, a file of 4 GiB is refused before its bytes come", async () => {
    const { origin, out, run } = await scene();
    const status = await run({ url: origin.serve("/a", testFile(4096 * MiB)), runnerPath: imitate("fat").runnerPath });
    expect([status.error.message, listFiles(out)]).toEqual([expect.stringContaining("FAT"), []]);
  });

  test("FAT, a time that was rounded down is no reason to download again", async () => {
    const { origin, run } = await scene();
    const url = origin.serve("/a", testFile(4 * MiB, { lastModified: "Thu, 01 Jan 2026 00:00:01 GMT" }));
    const options = { url, ifExists: "update", runnerPath: imitate("fat").runnerPath };
    expect([(await run(options)).skipped, (await run(options)).skipped]).toEqual([undefined, true]);
  });

  test("a full disk, a batch ends with that cause, although no new status file can be made", async () => {
    const { origin, file, out, statusDir, settled } = await scene();
    const items = [{ url: origin.serve("/a", file) }, { url: origin.serve("/b", file) }];
    items.push({ url: origin.route("/silent", () => {}), userAgent: "another" });
    const options = { outputDir: out, statusDir, concurrency: 1, runnerPath: imitate("fullDisk").runnerPath };
    const statuses = await Promise.all((await startDownloads(items, options)).map(({ id }) => settled(id)));
    expect(statuses.map(({ state, error }) => `${state} ${error.code}`)).toEqual(Array(3).fill("failed disk_full"));
  });
});

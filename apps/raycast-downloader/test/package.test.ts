import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cleanUp, listFiles, runProcess, tempFolder, writeInto } from "@dl/test-origin";
import { runnerPath } from "raycast-downloader";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DIST, isolate, scene } from "./harness.js";

beforeAll(isolate);
afterAll(cleanUp);

const EXPORTS = {
  paths: "expandHome isContained releaseReservation resolveDirectory sanitizeFilename uniquePath",
  errors: "DownloadError classifyHttpStatus isDownloadError",
  progress: "createThrottle formatBytes formatEta formatProgressLine formatSpeed",
  history: "createDownloadHistory reconcileHistory",
  status:
    "acquireLease clearStatus isAlive isStalled isTerminal listStatuses pruneStatuses readStatus releaseLease statusDir statusPath watchStatus withStatusLock writeStatus",
  detach: "canVerifyProcessIdentity killDownload reconcile runnerPath startDownload startDownloads waitForDownload",
  curl: "buildCurlConfig classifyCurlFailure hasCurl parseCurlMeter parseWriteOut",
};

test.each(["await import", "require"])(
  "with %s, each subpath has its part of the root, and no engine loads",
  async (load) => {
    const script = `(async () => {
    const root = ${load}("raycast-downloader"), found = {};
    for (const name of ${JSON.stringify(Object.keys(EXPORTS))}) {
      const part = ${load}("raycast-downloader/" + name);
      found[name] = Object.keys(part).filter((key) => part[key] && part[key] === root[key]).sort().join(" ");
    }
    console.log(JSON.stringify([found, process.moduleLoadList.includes("NativeModule tls")]));
  })()`;
    const { stdout } = await runProcess([process.execPath, "-e", script], { cwd: DIST });
    expect(JSON.parse(stdout)).toEqual([EXPORTS, false]);
  },
);

test("the types import nothing from outside the package", () => {
  const types = listFiles(DIST).filter((name) => /\.d\.c?ts$/.test(name));
  expect(types).toContain("detach.d.cts");
  expect(
    types.filter((name) => /^(import|export .* from) .*['"][^.'"]*['"];/m.test(readFileSync(join(DIST, name), "utf8"))),
  ).toEqual([]);
});

test("the runner carries neither FTP nor BitTorrent", () => {
  const notices = readFileSync(join(DIST, "THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toMatch(/^undici /m);
  expect(notices).not.toMatch(/^(basic-ftp|webtorrent) /m);
});

test("the runner is written once, privately, and again only if it is damaged", () => {
  const path = runnerPath();
  const { ino } = statSync(path);
  expect([statSync(runnerPath()).ino, statSync(dirname(path)).mode & 0o777]).toEqual([ino, 0o700]);
  writeFileSync(path, "");
  expect(readFileSync(runnerPath()).equals(readFileSync(join(DIST, "runner.bundle.js")))).toBe(true);
});

test.each(["commonjs", "module"])("a copy of runner.bundle.js runs in a package of type %s", async (type) => {
  const { origin, file, run } = await scene();
  const assets = dirname(writeInto(tempFolder(), "package.json", JSON.stringify({ type })));
  const copy = writeInto(assets, "runner.js", readFileSync(join(DIST, "runner.bundle.js")));
  expect((await run({ url: origin.serve("/a", file), runnerPath: copy })).sha256).toBe(file.sha256());
});

import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { killProcessTree, livenessOf, ownIdentity } from "@dl/file-claim";
import { gate, MiB, onCleanUp, startOrigin, tempFolder, testFile, waitFor, writeInto } from "@dl/test-origin";
import { listStatuses, readStatus, startDownload, waitForDownload, watchStatus } from "raycast-downloader";

export const DIST = dirname(createRequire(import.meta.url).resolve("raycast-downloader/detach"));
export const DEAD = { startedAtMs: 1, startTicks: 1 };

/** Keeps this test file, and the runners that it starts, away from the user's home folder and proxies. */
export function isolate() {
  process.env.HOME = tempFolder();
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
}

/** A server, a 4 MiB file, and folders whose runners end with the tests. */
export async function scene(originOptions = {}) {
  const [origin, file, out] = [await startOrigin(originOptions), testFile(4 * MiB), tempFolder()];
  const statusDir = join(tempFolder(), "downloads");
  mkdirSync(statusDir);
  onCleanUp(() => {
    for (const status of listStatuses(statusDir)) {
      if (status.pid !== process.pid && livenessOf(status) === "alive") killProcessTree(status.pid);
    }
  });
  const outputPath = join(out, "a.bin");
  const start = (options) => startDownload({ outputPath, statusDir, ...options });
  const read = (id) => readStatus(id, statusDir);
  const settled = (id) =>
    new Promise((onSettled, onAbandoned) =>
      watchStatus(id, { onSettled, onAbandoned }, { dir: statusDir, intervalMs: 20 }),
    );
  return {
    ...{ origin, file, out, statusDir, outputPath, start, read, settled },
    wait: (id) => waitForDownload(id, { statusDir }),
    run: async (options) => settled((await start(options)).id),

    /** Starts a download that the server holds at 2 MiB until `release`, and resolves once it has got there. */
    async startHeld({ query = "", ...options } = {}) {
      const { opened, open } = gate();
      const url = origin.route("/a.bin", (exchange) =>
        exchange.send(file, exchange.index === 0 ? { hold: { afterBytes: 2 * MiB, until: opened } } : {}),
      );
      const ticket = await start({ url: url + query, connections: 1, ...options });
      await waitFor(() => read(ticket.id).bytesDownloaded >= 2 * MiB);
      return { ...ticket, url, release: open };
    },
  };
}

/** The real runner, after a script that sabotages `fs`. */
export function sabotagedRunner(sabotage) {
  const runner = JSON.stringify(join(DIST, "runner.bundle.js"));
  return writeInto(tempFolder(), "runner.cjs", `const fs = require("node:fs"); ${sabotage}; import(${runner});`);
}

export const statusOf = (fields) => ({
  ...{ schema: 1, id: "a", ...ownIdentity(), state: "downloading", startedAt: Date.now(), heartbeatAt: Date.now() },
  ...{ filename: "a.bin", outputPath: "", partPath: "", bytesDownloaded: 0 },
  ...fields,
});

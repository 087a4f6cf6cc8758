import { join } from "node:path";
import { gate, listFiles, MiB, sha256At, startOrigin, tempFolder } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { expect } from "vitest";

/** Large enough to be split. */
export const LARGE = 3 * MiB;
/** With a number of connections given, a file is split at once, however soon it would have ended. */
export const SPLITTING = { connectionsPerHost: 4 };

/** Runs jobs (or bare URLs) on one downloader, into a new folder. In real time the number of connections is fixed. */
export async function runAll(jobs, { folder = tempFolder(), platform = undefined, ...options } = {}) {
  const events = [];
  const downloader = createDownloader(
    { proxy: false, onEvent: (event) => events.push(event), ...(!platform && SPLITTING), ...options },
    platform,
  );
  const transfers = jobs.map((each, index) => {
    const { name = `${index}.bin`, ...job } = typeof each === "string" ? { url: each } : each;
    return downloader.add({ to: join(folder, name), ...job });
  });
  await downloader.close();
  const outcomes = await Promise.all(transfers.map((transfer) => transfer.outcome));
  return outcomes.map((outcome) => ({ ...outcome, folder, events }));
}

export async function runOne(job, options) {
  return (await runAll([job], options))[0];
}

/** The download succeeded, is one of these files whole, says so, and left no sidecar. */
export async function expectFile(result, ...files) {
  expect(result.error).toBeUndefined();
  const digest = await sha256At(result.path);
  expect(files.map((file) => file.sha256())).toContain(digest);
  expect(result).toMatchObject({ status: "downloaded", sha256: digest });
  expect(listFiles(result.folder).filter((name) => /\.part(\.|$)/.test(name))).toEqual([]);
}

/** The download failed with this code, and nothing took the final name. Returns the message and the hint. */
export function expectFailure(result, code) {
  expect({ status: result.status, code: result.error?.code }).toEqual({ status: "failed", code });
  expect(listFiles(result.folder).map((name) => join(result.folder, name))).not.toContain(result.path);
  return `${result.error.message} ${result.error.hint ?? ""}`;
}

/**
 * The three ways in which a file comes to need a second request. Each serves the start of `file`, has `later`
 * answer every other request, and returns the download's result with its origin.
 */
export const SECOND_REQUESTS = {
  async split(file, later, job = {}) {
    const origin = await startOrigin();
    const secondRequest = gate();
    // A file that may not be split gets no second request, so the hold also ends by itself.
    const until = Promise.race([secondRequest.opened, new Promise((resolve) => setTimeout(resolve, 300))]);
    const url = origin.route("/a.bin", (exchange) => {
      if (exchange.index === 0)
        return exchange.send(file, { hold: { afterBytes: 1000, until }, bytesPerSecond: 20 * MiB });
      secondRequest.open();
      return later(exchange);
    });
    return { origin, ...(await runOne({ url, ...job })) };
  },

  async "resumed after a drop"(file, later, job = {}) {
    const origin = await startOrigin();
    return { origin, ...(await runOne({ url: droppedOnce(origin, file, later), ...job }, { connectionsPerHost: 1 })) };
  },

  async "resumed by a later run"(file, later, job = {}) {
    const origin = await startOrigin();
    const url = droppedOnce(origin, file, later);
    const { folder, status } = await runOne({ url, ...job }, { connectionsPerHost: 1, retries: 0 });
    expect(status).toBe("failed");
    return { origin, ...(await runOne({ url, ...job }, { folder })) };
  },
};

function droppedOnce(origin, file, later) {
  return origin.route("/a.bin", (exchange) =>
    exchange.index === 0 ? exchange.send(file, { dropAfterBytes: file.size / 2 }) : later(exchange),
  );
}

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { type JobRequest, readStatus, startJobs, type Ticket } from "@dl/detach-runner";
import { isCredentialHeader, parseHttpUrl, sidecarsOf, toDownloadError } from "@dl/paths-errors";
import type { DownloadStatus } from "../download-status.js";
import { adoptReservation } from "../reservations.js";
import type { RunnerJob } from "../runner-job.js";
import { statusFolder } from "../status-folder.js";
import { checked, invalid } from "./check-options.js";
import type { BatchItem, BatchOptions, StartDownloadOptions } from "./options.js";
import { destinationFor, firstNamesFor, jobFor } from "./plan.js";
import { chooseRunner, runnerEnvironment } from "./runner-file.js";
import { settingsFor } from "./settings.js";

export type DownloadTicket = Ticket;

/**
 * Starts a download in a process of its own, and resolves once its first status is on disk.
 * Throws a `DownloadError` for whatever goes wrong before then: `validation` for a bad option, `conflict` when the id
 * or the destination has a live download, `runner_failed` when the process cannot be started.
 */
export async function startDownload(options: StartDownloadOptions): Promise<DownloadTicket> {
  const { statusDir, runnerPath } = options ?? {};
  const [ticket] = await startDownloads([options], { statusDir, runnerPath, concurrency: 1 });
  return ticket as DownloadTicket;
}

/**
 * Starts several downloads in one process, so that those which wait their turn outlive the caller too.
 * `options` are defaults for the items. Each has its own status and ticket. If any is refused, none starts.
 */
export async function startDownloads(
  items: readonly BatchItem[],
  options: BatchOptions = {},
): Promise<DownloadTicket[]> {
  try {
    const batch = checked(options);
    // Items are often made as they would be for `startDownload`.
    const first: BatchOptions = items[0] ?? {};
    const folder = statusFolder(batch.statusDir ?? first.statusDir);
    const { concurrency = 4 } = batch;
    const sharedSettings = JSON.stringify(settingsFor(batch, concurrency));

    const requests = items.map((given): JobRequest<DownloadStatus> & { payload: RunnerJob } => {
      const item = withDefaults(checked(given), batch);
      const earlier = item.id === undefined ? undefined : readStatus(folder, item.id);
      const job = jobFor(item);
      const destination = destinationFor(item, earlier);
      if (earlier?.outputPath === destination) job.isSameFile = true;
      const settings = settingsFor(item, concurrency);
      const sharesSettings = JSON.stringify(settings) === sharedSettings;
      const meta = item.meta as DownloadStatus["meta"];
      return {
        id: item.id,
        payload: { job, destination, settings, sharesSettings, notification: item.notifyOnFinish },
        fields: { ...firstNamesFor(item, destination), bytesDownloaded: 0, totalBytes: item.expectedBytes, meta },
        claim:
          typeof destination === "string" ? { file: sidecarsOf(destination).claim, subject: destination } : undefined,
      };
    });
    if (requests.length === 0) return [];
    refuseToSpreadCredentials(batch, items);
    const runner = chooseRunner(batch.runnerPath ?? first.runnerPath);
    for (const { payload } of requests) {
      const { destination } = payload;
      mkdirSync(typeof destination === "string" ? dirname(destination) : destination.dir, { recursive: true });
      if (typeof destination === "string") adoptReservation(destination);
    }
    const env = runnerEnvironment();
    return await startJobs(folder, { command: [process.execPath, runner], cwd: folder.dir, env }, requests);
  } catch (error) {
    throw toDownloadError(error);
  }
}

function withDefaults(item: BatchItem, batch: BatchOptions): BatchItem {
  if (item.outputPath !== undefined && item.outputDir !== undefined) {
    throw invalid("Both outputPath and outputDir are given.", "Give one of them.");
  }
  const own = new Set(Object.keys(item.headers ?? {}).map((name) => name.toLowerCase()));
  const inherited = Object.entries(batch.headers ?? {}).filter(([name]) => !own.has(name.toLowerCase()));
  return { ...batch, ...item, headers: { ...Object.fromEntries(inherited), ...item.headers } };
}

function refuseToSpreadCredentials({ user, headers = {} }: BatchOptions, items: readonly BatchItem[]): void {
  if (!user && !Object.keys(headers).some(isCredentialHeader)) return;
  if (new Set(items.map(({ url }) => parseHttpUrl(url).origin)).size === 1) return;
  throw invalid("The batch's credentials would go to more than one server.", "Give them on the items that need them.");
}

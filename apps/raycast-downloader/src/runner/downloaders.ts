import { readFileSync } from "node:fs";
import { decodeText } from "@dl/manifest";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";
import { createDownloader, type Downloader, type Job, type Transfer, type TransferEvent } from "@dl/transfer";
import type { RunnerJob, RunnerSettings } from "../runner-job.js";

export interface ObservedJob extends Job {
  context: (event: TransferEvent<ObservedJob>) => void;
}

const downloaders = new Map<string, Downloader<ObservedJob>>();
const halt = new AbortController();
let diskFull: DownloadError | undefined;

/** Orders with the same settings share a downloader, and so its limits. */
export function addJob({ settings, sharesSettings }: RunnerJob, job: ObservedJob): Transfer<ObservedJob> {
  const { totalRate, ...engine } = settings.engine;
  // An item's own rate is for it alone.
  const ownsRate = !sharesSettings && typeof totalRate === "number";
  const common = ownsRate ? { ...settings, engine } : settings;
  const key = JSON.stringify(common);
  const downloader = downloaders.get(key) ?? open(common);
  downloaders.set(key, downloader);
  return downloader.add(ownsRate ? { ...job, rate: totalRate } : job);
}

/** The error with which a full disk has ended the batch, if it has. */
export function batchStoppedBy(): DownloadError | undefined {
  return diskFull;
}

// A downloader stops its own transfers, but a batch may have several.
function onEvent(event: TransferEvent<ObservedJob>): void {
  event.transfer.job.context(event);
  if (event.type !== "end" || !("error" in event.outcome) || !event.outcome.diskIsFull) return;
  diskFull ??= event.outcome.error;
  halt.abort();
}

function open({ engine, files }: RunnerSettings): Downloader<ObservedJob> {
  return createDownloader<ObservedJob>({
    ...engine,
    netrc: readText(files.netrc, "netrc"),
    cookies: readText(files.cookies, "cookie"),
    ca: readText(files.ca, "certificate"),
    stopsOnFullDisk: true,
    signal: halt.signal,
    onEvent,
  });
}

function readText(path: string | undefined, kind: string): string | undefined {
  try {
    return path && decodeText(readFileSync(path));
  } catch (error) {
    throw new DownloadError("validation", printable(`The ${kind} file ${path} cannot be read (${errnoOf(error)}).`), {
      hint: "Check its path and permissions.",
    });
  }
}

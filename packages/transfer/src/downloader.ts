import { setMaxListeners } from "node:events";
import { useThreads } from "@dl/part-writer";
import type { DownloadError } from "@dl/paths-errors";
import type { TokenBucket } from "@dl/token-bucket";
import { createAccess } from "./access/access.js";
import { Connections } from "./budget/connections.js";
import { Hosts } from "./budget/host.js";
import { isJobField } from "./check-job.js";
import { Clock } from "./clock.js";
import { DiskSpace } from "./download/disk-space.js";
import { RecentFiles } from "./download/recent-files.js";
import { Handle, type HandleContext } from "./handle.js";
import type { Destination, Job, Success, Transfer } from "./job.js";
import type { DownloaderOptions, Limits } from "./options.js";
import { nodePlatform, type Platform } from "./platform.js";
import {
  cancellation,
  type ListOptions,
  type RangeOptions,
  type RangeResult,
  type ReadOptions,
  type ReadResult,
  Reads,
} from "./read.js";
import { Scheduler } from "./scheduling/scheduler.js";
import { limitsFrom, OPTION_NAMES, settingsFrom, shareOfLimits, withLimits } from "./settings.js";
import type { FolderEntry } from "./transport.js";
import { Transports } from "./transports.js";
import { unknownOption } from "./unknown-option.js";

/** A downloader's overall limits, for traffic that does not go through it, such as a torrent's. */
export interface SharedBudget {
  /** The bucket of `totalRate`, at the rate for this time of day. */
  bucket(): TokenBucket;
  /**
   * Sets aside connections out of `maxConnections`, in place of the last call's, and returns how many: up to half
   * while the downloader has work, and otherwise up to all.
   */
  lend(wanted: number): number;
  /** The downloader's own reads, for a torrent's web seeds. */
  reader: Pick<Downloader, "read" | "readRange">;
}

/** Runs any number of jobs within one set of budgets, with shared connections and cookies. */
export interface Downloader<J extends Job = Job> {
  /** Never throws, and emits no event before it returns: a bad job ends as a `validation` failure. */
  add(job: J): Transfer<J>;
  /** Reads a listing or a checksum file into memory, ahead of waiting files. A final 3xx or 4xx is returned. */
  read(url: string, options: ReadOptions): Promise<ReadResult>;
  /** Reads a part of a file into memory. Throws if the server does not serve ranges. */
  readRange(url: string, options: RangeOptions): Promise<RangeResult>;
  /** Lists a folder, where the protocol has folders. */
  list(url: string, options?: ListOptions): Promise<FolderEntry[]>;
  /** Applies to transfers under way too. Throws a `validation` error for a bad value. */
  setLimits(changes: Limits): void;
  readonly budget: SharedBudget;
  /** Waits for every transfer to end, then closes the connections. Rejects only if a listener threw on an `end` event. */
  close(): Promise<void>;
}

/** Throws a `validation` error for a bad or unknown option. */
export function createDownloader<J extends Job = Job>(
  options: DownloaderOptions<J> = {},
  platform: Platform = nodePlatform,
): Downloader<J> {
  const { signal, onEvent } = options;
  const settings = settingsFrom(options);
  const clock = new Clock(platform, (sinceLastMs) => scheduler.tick(sinceLastMs));
  const hosts = new Hosts(settings, platform);
  const connections: Connections = new Connections(settings, hosts, clock);
  const transports = new Transports({
    settings,
    clock,
    hosts,
    connections,
    access: createAccess(options, platform.connect),
  });
  const scheduler: Scheduler = new Scheduler({ settings, clock, hosts, connections, transports }, options);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const engine = {
    settings,
    clock,
    hosts,
    transports,
    schedule: scheduler,
    diskSpace: new DiskSpace(),
    recentFiles: new RecentFiles(),
    signal: stop.signal,
  };
  const reads = new Reads(engine, scheduler);

  const unfinished = new Set<Handle<J>>();
  const listenerErrors: unknown[] = [];
  const onIdle: Array<() => void> = [];
  /** One error for all: capturing a stack for each of a million jobs would take seconds. */
  let stopError: DownloadError | undefined;
  let limits = limitsFrom(options);
  let share = shareOfLimits(limits, settings.shards);
  let lent = 0;
  let added = 0;
  let busy = 0;
  // From the start, since a caller may hash files before it has a job to add.
  let releaseThreads = claimThreads();

  function claimThreads(): (() => void) | undefined {
    return settings.threads === undefined ? undefined : useThreads(settings.threads);
  }

  function cancelAll(): void {
    if (stopError) return;
    stopError = cancellation();
    for (const handle of unfinished) handle.abort(stopError);
    reads.abortAll(stopError);
    stop.abort();
  }

  function beginWork(): void {
    if (busy++ > 0) return;
    clock.start();
    releaseThreads ??= claimThreads();
    if (signal?.aborted) cancelAll();
    else signal?.addEventListener("abort", cancelAll);
  }

  function endWork(): void {
    if (--busy > 0) return;
    clock.stop();
    scheduler.stop();
    signal?.removeEventListener("abort", cancelAll);
    for (const wake of onIdle.splice(0)) wake();
  }

  async function asWork<T>(run: () => Promise<T>): Promise<T> {
    beginWork();
    try {
      if (stopError) throw stopError;
      return await run();
    } finally {
      endWork();
    }
  }

  function applyLimits(): void {
    Object.assign(settings, share, { maxConnections: Math.max(1, share.maxConnections - lent) });
    hosts.applyLimits();
    scheduler.pumpSoon();
  }

  const context: HandleContext<J> = {
    engine,
    scheduler,
    unfinished,
    onEvent,
    onEnd(transfer, outcome) {
      unfinished.delete(transfer);
      if (options.stopsOnFullDisk && "error" in outcome && outcome.diskIsFull) cancelAll();
      try {
        try {
          transfer.reportEnd();
        } finally {
          onEvent?.({ type: "end", outcome, transfer });
        }
      } catch (error) {
        listenerErrors.push(error);
      }
      endWork();
    },
  };

  const reader: SharedBudget["reader"] = {
    read: (url, given) => asWork(() => reads.read(url, given)),
    readRange: (url, given) => asWork(() => reads.readRange(url, given)),
  };

  return {
    add(job) {
      beginWork();
      const handle = new Handle(job, added++, context);
      unfinished.add(handle);
      if (stopError) handle.abort(stopError);
      return handle;
    },
    ...reader,
    list: (url, given = {}) => asWork(() => reads.list(url, given)),
    setLimits(changes) {
      limits = withLimits(limits, changes);
      share = shareOfLimits(limits, settings.shards);
      applyLimits();
    },
    budget: {
      reader,
      bucket() {
        hosts.applyLimits([]);
        return hosts.totalBucket;
      },
      lend(wanted) {
        lent = Math.min(wanted, busy > 0 ? Math.floor(share.maxConnections / 2) : share.maxConnections);
        applyLimits();
        return lent;
      },
    },
    async close() {
      while (busy > 0) await new Promise<void>((resolve) => onIdle.push(resolve));
      connections.closeIdle();
      releaseThreads?.();
      releaseThreads = undefined;
      if (listenerErrors.length > 0) throw listenerErrors.splice(0)[0];
    },
  };
}

export type DownloadOptions = Omit<Job, "url" | "to" | "rate"> & DownloaderOptions;

/** Downloads one file. Rejects with a `DownloadError`. */
export async function download(url: string | URL, to: Destination, options: DownloadOptions = {}): Promise<Success> {
  // A name that both know, such as `rate`, is the downloader's, where it may be a timetable.
  const given = Object.entries(options);
  const fields = given.filter(([name]) => !OPTION_NAMES.includes(name));
  const unknown = fields.find(([name]) => !isJobField(name));
  if (unknown) throw unknownOption(unknown[0], OPTION_NAMES);
  const downloader = createDownloader(Object.fromEntries(given.filter(([name]) => OPTION_NAMES.includes(name))));
  const { outcome } = downloader.add({ ...Object.fromEntries(fields), url, to });
  await downloader.close();
  const result = await outcome;
  if ("error" in result) throw result.error;
  return result;
}

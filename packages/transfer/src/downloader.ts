import { createAccess } from "./access/access.js";
import { Hosts } from "./budget/host.js";
import { Clock } from "./clock.js";
import { Pool } from "./http/pool.js";
import type { Destination, Job, Success, Transfer } from "./job.js";
import type { DownloaderOptions, Limits } from "./options.js";
import { type ReadOptions, type ReadResult, read } from "./read.js";
import { Scheduler } from "./scheduling/scheduler.js";
import { settingsFrom, withLimits } from "./settings.js";
import { cancellation, type Office, Ticket } from "./ticket.js";

/** Runs any number of jobs within one set of budgets, with shared connections and cookies. */
export interface Downloader<J extends Job = Job> {
  /** Never throws, and emits no event before it returns: a bad job ends as a `validation` failure. */
  add(job: J): Transfer<J>;
  /** Reads a listing or a checksum file into memory, ahead of waiting files. A final 3xx or 4xx is returned. */
  read(url: string, options: ReadOptions): Promise<ReadResult>;
  /** Applies to transfers under way too. Throws a `validation` error for a bad value. */
  setLimits(changes: Limits): void;
  /** Waits for every transfer to end, then closes the connections. Rejects only if a listener threw on an `end` event. */
  close(): Promise<void>;
}

/** Throws a `validation` error for a bad option. */
export function createDownloader<J extends Job = Job>(options: DownloaderOptions<J> = {}): Downloader<J> {
  const { signal, onEvent } = options;
  const settings = settingsFrom(options);
  const access = createAccess(options);
  const clock = new Clock((sinceLastMs) => scheduler.tick(sinceLastMs));
  const hosts = new Hosts(settings);
  const pool = new Pool(settings, hosts, access, clock);
  const network = { settings, access, clock, hosts, pool };
  const scheduler: Scheduler = new Scheduler(network);

  const unfinished = new Set<Ticket<J>>();
  const listenerErrors: unknown[] = [];
  const onIdle: Array<() => void> = [];
  let added = 0;
  let reads = 0;

  function cancelAll(): void {
    // One error for all: capturing a stack for each of a million jobs would take seconds.
    const error = cancellation();
    for (const ticket of unfinished) ticket.abort(error);
  }

  const office: Office<J> = {
    network,
    scheduler,
    onEvent,
    onEnd(transfer, outcome) {
      try {
        onEvent?.({ type: "end", outcome, transfer });
      } catch (error) {
        listenerErrors.push(error);
      }
      unfinished.delete(transfer);
      if (unfinished.size > 0) return;
      if (reads === 0) clock.stop();
      signal?.removeEventListener("abort", cancelAll);
      for (const wake of onIdle.splice(0)) wake();
    },
  };

  return {
    add(job) {
      if (unfinished.size === 0) signal?.addEventListener("abort", cancelAll);
      clock.start();
      const ticket = new Ticket(job, added++, office);
      unfinished.add(ticket);
      if (signal?.aborted) ticket.cancel();
      return ticket;
    },
    read(url, given) {
      reads++;
      clock.start();
      return read(network, url, given).finally(() => --reads + unfinished.size === 0 && clock.stop());
    },
    setLimits(changes) {
      Object.assign(settings, withLimits(settings, changes));
      hosts.applyLimits();
      scheduler.reconsider();
    },
    async close() {
      while (unfinished.size > 0) await new Promise<void>((resolve) => onIdle.push(resolve));
      pool.closeIdle();
      if (listenerErrors.length > 0) throw listenerErrors.splice(0)[0];
    },
  };
}

export type DownloadOptions = Omit<Job, "url" | "to" | "rate"> & DownloaderOptions;

/** Downloads one file. Rejects with a `DownloadError`. */
export async function download(url: string, to: Destination, options: DownloadOptions = {}): Promise<Success> {
  const downloader = createDownloader(options);
  // `rate` is the downloader's here, where it may be a timetable.
  const { outcome } = downloader.add({ ...options, rate: undefined, url, to });
  await downloader.close();
  const result = await outcome;
  if ("error" in result) throw result.error;
  return result;
}

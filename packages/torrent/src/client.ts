import { DownloadError } from "@dl/paths-errors";
import { KeyedBuckets } from "@dl/token-bucket";
import { createDownloader, DiskSpace, type Downloader } from "@dl/transfer";
import { type Shared, TorrentDownload } from "./torrent-download.js";
import type { TorrentClient, TorrentJob, TorrentLimits, TorrentOptions } from "./types.js";

const TICK_MS = 250;
/** A longer gap between ticks is time when the machine was asleep. */
const MAX_TICK_MS = 2000;

/** Throws a `validation` error for a bad option. */
export function createTorrentClient<J extends TorrentJob = TorrentJob>(
  options: TorrentOptions<J> = {},
): TorrentClient<J> {
  const { budget, signal } = options;
  let limits = withLimits({ totalRate: 0, uploadRate: 0, maxConnections: 64 }, options);
  const buckets = new KeyedBuckets<"totalRate" | "uploadRate">((name) => limits[name]);
  const running = new Map<TorrentDownload<J>, { connections: number }>();
  const listenerErrors: unknown[] = [];
  let timer: NodeJS.Timeout | undefined;
  let tickedAtMs = 0;
  let ownDownloader: Downloader | undefined;

  function downloader(): Downloader {
    const { ca, userAgent, proxy } = options;
    ownDownloader ??= createDownloader({ ca, userAgent, proxy });
    return ownDownloader;
  }

  /** Equal shares, except that a torrent with few peers leaves the rest of its share to the others. */
  function shareConnections(): void {
    const demands = [...running]
      .map(([{ session }, share]) => ({ swarm: session.swarm, share, wanted: session.swarm?.wantedConnections ?? 0 }))
      .sort((a, b) => a.wanted - b.wanted);
    let left = budget?.lend(demands.reduce((sum, { wanted }) => sum + wanted, 0)) ?? limits.maxConnections;
    for (const [index, { swarm, share, wanted }] of demands.entries()) {
      share.connections = Math.min(wanted, Math.ceil(left / (demands.length - index)));
      left -= share.connections;
      swarm?.setConnectionLimit(share.connections);
    }
  }

  function tick(): void {
    const elapsedMs = Math.min(MAX_TICK_MS, performance.now() - tickedAtMs);
    tickedAtMs = performance.now();
    shareConnections();
    for (const [{ session }, { connections }] of running) session.tick(elapsedMs, connections > 0);
  }

  function cancelAll(): void {
    for (const download of running.keys()) download.cancel();
  }

  function forget(download: TorrentDownload<J>): void {
    running.delete(download);
    shareConnections();
    if (running.size > 0) return;
    clearInterval(timer);
    signal?.removeEventListener("abort", cancelAll);
  }

  const shared: Shared<J> = {
    options,
    downloadBucket: () => budget?.bucket() ?? buckets.get("totalRate"),
    uploadBucket: () => buckets.get("uploadRate"),
    reader: () => budget?.reader ?? downloader(),
    diskSpace: new DiskSpace(),
    shareConnections,
    onListenerError: (error) => listenerErrors.push(error),
  };

  return {
    add(job) {
      if (running.size === 0) {
        tickedAtMs = performance.now();
        timer = setInterval(tick, TICK_MS);
        signal?.addEventListener("abort", cancelAll);
      }
      const download = new TorrentDownload(job, shared);
      running.set(download, { connections: 0 });
      download.closed.then(() => forget(download));
      if (signal?.aborted) download.cancel();
      return download;
    },
    setLimits(changes) {
      limits = withLimits(limits, changes);
    },
    async close() {
      for (const download of running.keys()) await download.closed;
      await ownDownloader?.close();
      if (listenerErrors.length > 0) throw listenerErrors.splice(0)[0];
    },
  };
}

function withLimits(current: Required<TorrentLimits>, changes: TorrentLimits): Required<TorrentLimits> {
  const { totalRate = current.totalRate, uploadRate = current.uploadRate } = changes;
  const { maxConnections = current.maxConnections } = changes;
  const isRate = (rate: unknown): boolean => Array.isArray(rate) || (Number.isFinite(rate) && Number(rate) >= 0);
  if (!isRate(totalRate) || !isRate(uploadRate)) {
    throw new DownloadError("validation", "A rate must be a number of bytes a second, 0 or more, or a timetable.");
  }
  if (!(maxConnections >= 1)) throw new DownloadError("validation", "maxConnections must be 1 or more.");
  return { totalRate, uploadRate, maxConnections: Math.floor(maxConnections) };
}

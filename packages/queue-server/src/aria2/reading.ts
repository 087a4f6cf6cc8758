import { randomBytes } from "node:crypto";
import { redactUrl } from "@dl/paths-errors";
import { isTorrent, type QueueItem, type QueueRunner } from "@dl/queue-runner/internal";
import * as z from "zod/mini";
import { type Method, type Methods, method } from "../rpc/method.js";
import { RpcError } from "../rpc/rpc-error.js";
import { type Downloads, isStopped } from "./downloads.js";
import { statusOf, urisOf } from "./status.js";
import { peersOf } from "./torrents.js";

/** The release of aria2 whose protocol this follows. Clients compare it to decide which calls they may make. */
const PROTOCOL_VERSION = "1.36.0";
const FEATURES = ["BitTorrent", "GZip", "HTTPS", "Message Digest", "Metalink"];

const gid = z.string();
const keys = z.optional(
  z.pipe(
    z.array(z.string()),
    z.transform((names) => [...new Set(names)]),
  ),
);

/** The calls that change nothing. */
export function readingMethods(runner: QueueRunner, downloads: Downloads): Methods {
  const sessionId = randomBytes(20).toString("hex");

  const statuses = (items: QueueItem[], wanted?: string[]): unknown[] =>
    items.map((item) => statusOf(runner, downloads.of(item), wanted));
  const listing = (items: () => QueueItem[]): Method =>
    method([z.int(), z.int().check(z.gte(0)), keys], (offset, count, wanted) =>
      statuses(windowOf(items(), offset, count), wanted),
    );

  /** The engine measures a file, not each of its connections, so they are reported as one: the latest. */
  function serversOf(id: string): unknown {
    const download = downloads.find(id);
    if (download.state !== "active") throw new RpcError(`No active download for GID#${id}`);
    const { item } = download;
    const last = downloads.lastRequestOf(item);
    const given = urisOf(download).find(({ uri }) => redactUrl(uri) === last)?.uri;
    const downloadSpeed = String(Math.round(runner.progressOf(item).bytesPerSecond));
    return [
      { index: "1", servers: last ? [{ uri: given ?? item.url, currentUri: given ?? last, downloadSpeed }] : [] },
    ];
  }

  return {
    "aria2.tellStatus": method([gid, keys], (id, wanted) => statusOf(runner, downloads.find(id), wanted)),
    "aria2.tellActive": method([keys], (wanted) => statuses(runner.active(), wanted)),
    "aria2.tellWaiting": listing(() => runner.waiting()),
    "aria2.tellStopped": listing(downloads.stopped),
    "aria2.getFiles": method([gid], (id) => statusOf(runner, downloads.find(id)).files),
    "aria2.getUris": method([gid], (id) => {
      const download = downloads.find(id);
      if (isStopped(download)) throw new RpcError(`No URI data is available for GID#${id}`);
      return urisOf(download);
    }),
    "aria2.getServers": method([gid], serversOf),
    "aria2.getPeers": method([gid], (id) => {
      const download = downloads.find(id);
      const torrent = runner.torrentOf(download.item);
      if (isStopped(download) && !torrent?.isSeeding) throw new RpcError(`No peer data is available for GID#${id}`);
      return torrent ? peersOf(torrent) : [];
    }),
    "aria2.getGlobalStat": () => ({
      downloadSpeed: String(totalSpeed(runner)),
      uploadSpeed: String(totalUploadSpeed(runner)),
      numActive: String(runner.active().length),
      numWaiting: String(runner.waiting().length),
      numStopped: String(downloads.stopped().length),
      numStoppedTotal: String(downloads.stoppedTotal()),
    }),
    "aria2.getVersion": () => ({ version: PROTOCOL_VERSION, enabledFeatures: FEATURES }),
    "aria2.getSessionInfo": () => ({ sessionId }),
  };
}

/** In whole bytes a second. */
export function totalSpeed(runner: QueueRunner): number {
  return Math.round(runner.active().reduce((sum, item) => sum + runner.progressOf(item).bytesPerSecond, 0));
}

/** A torrent that seeds is done, and no longer active. */
function totalUploadSpeed(runner: QueueRunner): number {
  const torrents = runner.items().filter(isTorrent);
  return Math.round(torrents.reduce((sum, item) => sum + (runner.torrentOf(item)?.uploadSpeed ?? 0), 0));
}

/** A negative offset counts from the end, and the list is then read backwards. */
function windowOf<Item>(items: readonly Item[], offset: number, count: number): Item[] {
  if (offset >= 0) return items.slice(offset, offset + count);
  const end = Math.max(0, items.length + offset + 1);
  return items.slice(Math.max(0, end - count), end).reverse();
}

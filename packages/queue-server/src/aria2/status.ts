import { dirname, join } from "node:path";
import type { DownloadErrorCode } from "@dl/paths-errors";
import type { QueueItem, QueueRunner } from "@dl/queue-runner";
import { explain } from "../rpc/rpc-error.js";
import { type Aria2Download, isStopped } from "./downloads.js";
import { gidOf } from "./gids.js";
import { piecesOf } from "./pieces.js";
import { torrentFields } from "./torrents.js";

const STATUS_NAMES = {
  waiting: "waiting",
  active: "active",
  paused: "paused",
  done: "complete",
  failed: "error",
  removed: "removed",
} as const;

/** From the "Exit status" section of aria2's manual. Anything else is 1, an unknown error. */
const ERROR_CODES = new Map<string, number>([
  ["timeout", 2],
  ["not_found", 3],
  ["url_expired", 3],
  ["stalled", 5],
  ["network", 6],
  ["tls", 6],
  ["disk_full", 9],
  ["conflict", 13],
  ["permission", 16],
  ["dns", 19],
  ["forbidden", 22],
  ["http_client", 22],
  ["auth", 24],
  ["http_server", 29],
  ["rate_limited", 29],
  ["integrity", 32],
] satisfies [DownloadErrorCode, number][]);
const REMOVED_CODE = 31;

export function urisOf({ item, state }: Aria2Download): { uri: string; status: string }[] {
  const hasStarted = state !== "waiting" && state !== "paused";
  return [item.url, ...(item.mirrors ?? [])].map((uri, index) => ({
    uri,
    status: hasStarted && index === 0 ? "used" : "waiting",
  }));
}

/** The folder that holds the file, or will. */
export function folderOf(runner: QueueRunner, item: QueueItem): string {
  const path = runner.pathOf(item);
  return path ? dirname(path) : runner.dirOf(item);
}

/** The reply to `tellStatus`, cut down to `keys` if there are any. */
export function statusOf(
  runner: QueueRunner,
  download: Aria2Download,
  keys: readonly string[] = [],
): Record<string, unknown> {
  const { item, state } = download;
  const progress = runner.progressOf(item);
  const { numPieces, pieceLength, bitfield } = piecesOf(progress);
  const length = String(progress.size ?? 0);
  const completedLength = String(progress.bytes);
  const path = runner.pathOf(item) ?? "";
  const torrent = runner.torrentOf(item);
  const status = {
    gid: gidOf(item),
    status: STATUS_NAMES[state],
    totalLength: length,
    completedLength,
    uploadLength: "0",
    downloadSpeed: String(Math.round(progress.bytesPerSecond)),
    uploadSpeed: "0",
    connections: String(progress.connections),
    numPieces: String(numPieces),
    pieceLength: String(pieceLength),
    ...(bitfield && { bitfield }),
    ...(isStopped(download) && resultOf(download)),
    dir: folderOf(runner, item),
    files: [{ index: "1", path, length, completedLength, selected: "true", uris: urisOf(download) }],
    ...(torrent && torrentFields(torrent, path || join(runner.dirOf(item), torrent.info?.name ?? ""))),
  };
  return keys.length === 0 ? status : Object.fromEntries(Object.entries(status).filter(([key]) => keys.includes(key)));
}

function resultOf({ item: { error }, state }: Aria2Download): { errorCode: string; errorMessage: string } {
  if (state !== "failed") return { errorCode: String(state === "removed" ? REMOVED_CODE : 0), errorMessage: "" };
  return { errorCode: String(ERROR_CODES.get(error?.code ?? "") ?? 1), errorMessage: error ? explain(error) : "" };
}

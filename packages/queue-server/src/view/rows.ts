import { basename } from "node:path";
import { type DownloadErrorCode, errnoOf, filenameFromUrl, isMagnet, printable } from "@dl/paths-errors";
import { etaSeconds, formatBytes, formatEta, formatProgressLine, formatSpeed } from "@dl/progress";
import type { Progress, QueueItem, QueueRunner, Trouble } from "@dl/queue-runner";
import { gidOf } from "../aria2/gids.js";
import { folderOf } from "../aria2/status.js";
import { explain } from "../rpc/rpc-error.js";
import { actionsFor, heldBytes } from "./actions.js";
import { countByState, statesShown } from "./selection.js";
import { type Filter, plural, type Row, type RowState } from "./types.js";

const TROUBLES: Partial<Record<DownloadErrorCode, string>> = {
  network: "Connection lost",
  dns: "Host not found",
  tls: "TLS failed",
  timeout: "No answer",
  stalled: "Stalled",
};

/** `next` is the item that will start next. */
export function fileRow(runner: QueueRunner, item: QueueItem, next: QueueItem | undefined): Row {
  const state = runner.stateOf(item);
  const progress = runner.progressOf(item);
  const torrent = runner.torrentOf(item);
  const url = URL.parse(item.url);
  const { bytes, size, ranges } = progress;
  const fallbackName = isMagnet(item.url)
    ? (torrent?.info?.name ?? url?.searchParams.get("dn"))
    : url && filenameFromUrl(url);
  const trouble = runner.troubleOf(item);
  const peers = torrent && (state === "active" || torrent.isSeeding) && plural(torrent.peers.length, "peer");
  const flow = state === "active" && !trouble && (paceOf(progress) || "waiting for data");
  return {
    key: gidOf(item),
    isGroup: false,
    state,
    name: printable((item.group ? item.out : basename(item.out)) || fallbackName || item.id),
    host: isMagnet(item.url) ? "BitTorrent" : (url?.host ?? ""),
    detail: printable(detailOf(item, state, progress)),
    pace: facts(
      flow,
      item === next && "starts next",
      trouble && waitOf(trouble),
      torrent?.isSeeding && "seeding",
      peers,
    ),
    trouble: trouble ? troubleOf(trouble) : "",
    bytes,
    size,
    // A torrent's ranges count the files that were not chosen, and its size does not.
    ranges: item.torrent?.files ? [[0, bytes]] : ranges,
    url: item.url,
    isEditable: state !== "done" && !isMagnet(item.url),
    needsCredentials: state === "failed" && ["auth", "forbidden"].includes(item.error?.code ?? ""),
    folder: printable(folderOf(runner, item)),
    actions: actionsFor([state]),
  };
}

/** The files of one address, with their total. Its actions are for those that the filter lets through. */
export function groupRow(
  runner: QueueRunner,
  key: string,
  items: readonly QueueItem[],
  next: QueueItem | undefined,
  filter: Filter,
): Row {
  const first = items[0] as QueueItem;
  const counts = countByState(items.map(runner.stateOf));
  const state = statesShown(counts, "all")[0] as RowState;
  const { bytes, size, isSizeKnown, bytesPerSecond } = totalOf(runner, items);
  const troubles = items.filter((item) => runner.stateOf(item) === "active").map(runner.troubleOf);
  const [trouble] = troubles.every(Boolean) ? troubles : [];
  const eta = isSizeKnown ? etaSeconds(size - bytes, bytesPerSecond) : undefined;
  const amount = formatProgressLine({ bytesDownloaded: bytes, totalBytes: isSizeKnown ? size : undefined });
  const files = plural(items.length, "file");
  return {
    key,
    isGroup: true,
    state,
    name: printable(first.group ?? ""),
    host: "",
    detail:
      state === "done"
        ? facts(files, formatBytes(bytes), items.every(({ verified }) => verified) && "checksums verified")
        : facts(
            `${counts.done.toLocaleString("en")} of ${files}`,
            counts.failed > 0 && `${counts.failed} failed`,
            amount,
          ),
    pace:
      state === "waiting" && next && items.includes(next) ? "starts next" : paceOf({ bytesPerSecond, etaSeconds: eta }),
    trouble: trouble ? troubleOf(trouble) : "",
    // Without every size, the strip counts files.
    bytes: isSizeKnown ? bytes : counts.done,
    size: isSizeKnown ? size : items.length,
    ranges: [[0, isSizeKnown ? bytes : counts.done]],
    url: "",
    isEditable: false,
    needsCredentials: false,
    folder: printable(runner.dirOf(first)),
    actions: actionsFor(statesShown(counts, filter)),
  };
}

function totalOf(
  runner: QueueRunner,
  items: readonly QueueItem[],
): { bytes: number; size: number; isSizeKnown: boolean; bytesPerSecond: number } {
  const total = { bytes: 0, size: 0, isSizeKnown: true, bytesPerSecond: 0 };
  for (const item of items) {
    const live = runner.stateOf(item) === "active" ? runner.progressOf(item) : undefined;
    const size = live?.size ?? item.size ?? item.expectedSize;
    total.bytes += item.status === "done" ? (size ?? 0) : heldBytes(runner, item);
    total.size += size ?? 0;
    total.isSizeKnown &&= size !== undefined;
    total.bytesPerSecond += live?.bytesPerSecond ?? 0;
  }
  return total;
}

function detailOf(item: QueueItem, state: RowState, { bytes, size }: Progress): string {
  if (state === "failed") return item.error ? explain(item.error) : "";
  if (state === "done") return facts(size !== undefined && formatBytes(size), item.verified && "checksum verified");
  if (bytes === 0 && state !== "active") return size === undefined ? "" : formatBytes(size);
  return bytes > 0 || size !== undefined ? formatProgressLine({ bytesDownloaded: bytes, totalBytes: size }) : "";
}

function paceOf({ bytesPerSecond, etaSeconds }: Pick<Progress, "bytesPerSecond" | "etaSeconds">): string {
  return bytesPerSecond > 0 ? facts(formatSpeed(bytesPerSecond), !!etaSeconds && `${formatEta(etaSeconds)} left`) : "";
}

function troubleOf({ error: { code, cause, httpStatus } }: Trouble): string {
  const isRefused = errnoOf(cause) === "ECONNREFUSED";
  const label = isRefused ? "Connection refused" : httpStatus ? `HTTP ${httpStatus}` : TROUBLES[code];
  return `${label ?? "Interrupted"}, retrying`;
}

function waitOf({ retryAtMs }: Trouble): string | false {
  return retryAtMs > Date.now() && `next try in ${formatEta((retryAtMs - Date.now()) / 1000)}`;
}

function facts(...parts: Array<string | false | undefined>): string {
  return parts.filter(Boolean).join(" · ");
}

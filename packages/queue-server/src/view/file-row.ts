import { basename } from "node:path";
import { filenameFromUrl, printable } from "@dl/paths-errors";
import { formatBytes, formatEta, formatProgressLine } from "@dl/progress";
import {
  digestOf,
  isTorrent,
  type Progress,
  type QueueItem,
  type QueueRunner,
  type Trouble,
} from "@dl/queue-runner/internal";
import { gidOf } from "../aria2/gids.js";
import { folderOf } from "../aria2/status.js";
import { explain } from "../rpc/rpc-error.js";
import { actionsFor } from "./actions.js";
import { withoutFlags } from "./advice.js";
import { facts, hindranceOf, paceOf } from "./phrases.js";
import { remarksOnFile } from "./remarks.js";
import { plural, type Row, type RowState } from "./types.js";

/** `next` is the item that will start next. */
export function fileRow(runner: QueueRunner, item: QueueItem, next: QueueItem | undefined): Row {
  const state = runner.stateOf(item);
  const progress = runner.progressOf(item);
  const torrent = runner.torrentOf(item);
  const url = URL.parse(item.url);
  const { bytes, size, ranges } = progress;
  const fallbackName = isTorrent(item)
    ? (torrent?.info?.name ?? url?.searchParams.get("dn"))
    : url && filenameFromUrl(url);
  const isEditable = state !== "done" && !isTorrent(item);
  const trouble = runner.troubleOf(item);
  const peers = torrent && (state === "active" || torrent.isSeeding) && plural(torrent.peers.length, "peer");
  const hindrance = state === "active" ? hindranceOf(runner, [item]) : "";
  const flow = state === "active" && !hindrance && (paceOf(progress) || "waiting for data");
  return {
    key: gidOf(item),
    isGroup: false,
    state,
    name: printable((item.group ? item.out : basename(item.out)) || fallbackName || item.id),
    host: isTorrent(item) ? "BitTorrent" : (url?.host ?? ""),
    detail: printable(detailOf(item, state, progress)),
    remarks: remarksOnFile(item, runner.groupOf(item)),
    pace: facts(
      flow,
      state === "active" &&
        !runner.canResume(item) &&
        !!runner.pausedUntil() &&
        "cannot be resumed, so it is not paused",
      item === next && "starts next",
      trouble && waitOf(trouble),
      torrent?.isSeeding && "seeding",
      peers,
    ),
    trouble: hindrance,
    bytes,
    size,
    // A torrent's ranges count the files that were not chosen, and its size does not.
    ranges: runner.torrentOf(item)?.files.some(({ selected }) => !selected) ? [[0, bytes]] : ranges,
    url: item.url,
    isEditable,
    checksum: isEditable && !item.listedBy && !item.group ? (digestOf(item) ?? "") : undefined,
    needsCredentials: state === "failed" && ["auth", "forbidden"].includes(item.error?.code ?? ""),
    needsEncoding: state === "failed" && !!item.error?.hint?.includes("--name-encoding"),
    folder: printable(folderOf(runner, item)),
    actions: actionsFor([state]),
  };
}

function detailOf(item: QueueItem, state: RowState, { bytes, size }: Progress): string {
  if (state === "failed") return item.error ? withoutFlags(explain(item.error)) : "";
  if (state === "done")
    return facts(
      size !== undefined && formatBytes(size),
      item.verified && "checksum verified",
      item.unpacked && "unpacked",
      item.alreadyHere && "already here",
    );
  return bytes > 0 || size !== undefined ? formatProgressLine({ bytesDownloaded: bytes, totalBytes: size }) : "";
}

function waitOf({ retryAtMs }: Trouble): string | false {
  return retryAtMs > Date.now() && `next try in ${formatEta((retryAtMs - Date.now()) / 1000)}`;
}

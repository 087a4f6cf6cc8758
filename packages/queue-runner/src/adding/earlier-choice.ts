import { join } from "node:path";
import { archiveRecords, digestOf, type Entry, Folder, preview } from "@dl/folder-sync/internal";
import { statOf } from "@dl/paths-errors";
import {
  type AddRequest,
  detailsOf,
  groupFor,
  groupKeyOf,
  type QueueItem,
  type QueueView,
  twinOf,
} from "@dl/queue-store/internal";
import { selectorOf } from "../torrents.js";
import type { Listed, ListedFileState, Review } from "./types.js";

/** What the queue remembers of an address's files, by their paths. */
export interface EarlierChoice {
  items: Map<string, QueueItem>;
  /** Those with an item, and those that were done when theirs was cleared. */
  chosen: Set<string>;
  /** Those whose items were removed before they were done. */
  removed: string[];
  /** Nothing that the address had then was left out. */
  wasAll: boolean;
  /** The chosen ones that it no longer has. Only a listing that is whole can tell. */
  dropped: string[];
}

export function earlierChoiceOf(queue: QueueView, { requests }: Listed): EarlierChoice {
  const first = requests[0] as AddRequest;
  const key = groupKeyOf(groupFor(queue, first));
  const listing = first.entry?.listing;
  // A group's name hides an address's query and server, so its items may be those of another listing.
  const isOwn = (item: QueueItem): boolean =>
    item.group === first.group && groupKeyOf(item) === key && (detailsOf(item)?.listing ?? listing) === listing;
  const items = new Map(queue.items.filter(isOwn).map((item) => [item.out, item]));
  const remains = queue.groupRemains.find((each) => groupKeyOf(each) === key);
  const chosen = new Set([...items.keys(), ...(remains?.cleared ?? []).map(([path]) => path)]);
  const listed = new Set(chosen.size > 0 ? requests.map(({ suggestedOut }) => suggestedOut) : []);
  const removed = (remains?.missing ?? []).map(([path]) => path);
  return {
    items,
    chosen,
    removed,
    wasAll: items.size > 0 && !remains?.leftOut && removed.length === 0 && !remains?.isBroken,
    dropped: first.coverage === "whole" ? [...chosen].filter((path) => !listed.has(path)) : [],
  };
}

/** The item that already has a listed torrent, and the indexes of the files that it takes. */
export function earlierTorrentOf(queue: QueueView, { requests, files }: Listed): { item?: QueueItem; taken: number[] } {
  const item = twinOf(queue, requests[0] as AddRequest);
  // One that is done no longer holds the pins that chose its files.
  const saved = item?.torrent?.saved && new Set(item.torrent.saved);
  const takes = saved ? ({ path }: { path: string }) => saved.has(path) : item && selectorOf(item);
  return { item, taken: files.flatMap(({ path }, index) => (takes?.({ index, path }) ? index : [])) };
}

/** Compares a listing of many files with the queue and the disk. It makes no request, and hashes nothing. */
export function reviewOf(queue: QueueView, listed: Listed): Review {
  const [first] = listed.requests;
  if (!first) return { files: [], gone: [] };
  const { files, gone } = first.torrent ? reviewTorrent(queue, listed) : reviewGroup(queue, listed);
  const isFirstTime = gone.length === 0 && !files.some(({ isChosen, mark }) => isChosen || mark === "unpacked");
  return { files: isFirstTime ? files.map(({ mark }) => ({ mark, isChosen: true })) : files, gone };
}

function reviewTorrent(queue: QueueView, listed: Listed): Review {
  const { item, taken } = earlierTorrentOf(queue, listed);
  const { dir = ".", suggestedOut = listed.name } = listed.requests[0] as AddRequest;
  const root = (item && queue.pathOf(item)) ?? join(dir, suggestedOut);
  const chosen = new Set(taken);
  const files = listed.files.map(({ path, size }, index): ListedFileState => {
    const isChosen = chosen.has(index);
    if (isChosen && item?.status !== "done") return { isChosen, mark: "queued" };
    const isHere = statOf(join(root, path))?.size === size;
    return { isChosen: isChosen || isHere, mark: isHere ? "here" : isChosen ? "missing" : undefined };
  });
  return { files, gone: [] };
}

function reviewGroup(queue: QueueView, listed: Listed): Review {
  const { items, chosen, wasAll, dropped } = earlierChoiceOf(queue, listed);
  const { dir = ".", entry: { listing = "" } = {}, coverage } = listed.requests[0] as AddRequest;
  const folder = statOf(dir) && new Folder(dir, { noReuse: true });
  const unpacked = new Set(archiveRecords(dir).map(({ path }) => path));

  const files = listed.requests.map((request): ListedFileState => {
    const path = request.suggestedOut as string;
    if ((items.get(path)?.status ?? "done") !== "done") return { isChosen: true, mark: "queued" };
    const mark = (folder && markOnDisk(folder, request)) ?? (unpacked.has(path) ? "unpacked" : undefined);
    // To take it without unpacking would fetch the archive again.
    if (mark === "unpacked") return { isChosen: !!request.entry?.unpack, mark };
    const isChosen = chosen.has(path) || folder?.record.get(path)?.size !== undefined;
    if (isChosen) return { isChosen, mark: mark ?? "missing" };
    return { isChosen: wasAll, mark: mark ?? (wasAll ? "new" : undefined) };
  });

  // The folder's record outlasts the queue's items.
  const [gone, paths, id] = [new Set(dropped), new Set(listed.files.map(({ path }) => path)), digestOf(listing)];
  for (const { path, listing: own, archive } of (coverage === "whole" && folder?.record.files()) || []) {
    if (own === id && archive === undefined && !paths.has(path) && folder?.fileAt(path)) gone.add(path);
  }
  return { files, gone: [...gone] };
}

function markOnDisk(folder: Folder, request: AddRequest): ListedFileState["mark"] {
  const { url, suggestedOut: path = "", expectedSize: size, checksum, headers } = request;
  // Judging costs several times as much, and most files of a large address may never have been chosen.
  if (!folder.record.get(path) && !folder.fileAt(path)) return undefined;
  const entry = { ...request.entry, url, path, size, checksum, headers } as Entry;
  const { fate, isForeign } = preview(folder, entry);
  if (fate === "new" || fate === "refused") return undefined;
  return isForeign ? "yours" : fate === "changed" ? "changed" : "here";
}

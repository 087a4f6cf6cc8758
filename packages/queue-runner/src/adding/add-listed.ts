import {
  type Addition,
  type AddRequest,
  addEach,
  digestOf,
  groupFor,
  isTorrent,
  type Queue,
  type QueueItem,
  Remains,
  removeItems,
} from "@dl/queue-store/internal";
import { unlistedFolderOf } from "@dl/resolve/internal";
import { earlierChoiceOf, earlierTorrentOf } from "./earlier-choice.js";
import type { Added, Listed } from "./types.js";

type Check = (request: AddRequest) => void;

/** The contract is that of `QueueRunner.addListed`. `check` may refuse a request by throwing. */
export function addListed(queue: Queue, listed: Listed, indexes: readonly number[] | undefined, check: Check): Added {
  const { requests, files, problems, notes } = listed;
  if (files.length > 0 && requests[0]?.torrent) return addToTorrent(queue, listed, indexes, check);
  if (files.length > 0) return addToGroup(queue, listed, indexes, check);
  return { problems, notes, additions: addLone(queue, requests, check) };
}

/** A finished download that is added again remembers its file, since its link may have expired. */
function addLone(queue: Queue, requests: readonly AddRequest[], check: Check): Addition[] {
  const done = new Map(queue.items.filter(({ status }) => status === "done").map((item) => [item.id, item]));
  return addEach(queue, requests, check).map((addition) => {
    if ("error" in addition || addition.was !== "done" || isTorrent(addition.item)) return addition;
    const earlier = done.get(addition.item.id) as QueueItem;
    const { id, out, size, actualSha256, verified, unpacked } = earlier;
    const lastDone = { out, size, actualSha256, digest: digestOf(earlier), verified, unpacked };
    return { ...addition, item: queue.set(id, { lastDone }) };
  });
}

function addToTorrent(queue: Queue, listed: Listed, indexes: readonly number[] | undefined, check: Check): Added {
  const { requests, files, problems, notes } = listed;
  const request = requests[0] as AddRequest;
  const { taken } = earlierTorrentOf(queue, listed);
  const all = [...new Set([...taken, ...(indexes ?? files.keys())])].sort((a, b) => a - b);
  const choice = indexes && all.length < files.length && { files: all, fileCount: files.length };
  const additions = addEach(queue, [{ ...request, torrent: { ...request.torrent, ...choice } }], check);
  return { problems, notes, additions, isWidened: all.length > taken.length };
}

function addToGroup(queue: Queue, listed: Listed, indexes: readonly number[] | undefined, check: Check): Added {
  const { requests, files, notes } = listed;
  const group = groupFor(queue, requests[0] as AddRequest);
  const { items, chosen, removed, dropped } = earlierChoiceOf(queue, listed);
  const picked = indexes && new Set(indexes);
  const problems = listed.problems.filter(
    (error, index) => !picked || picked.has(files.length + index) || !unlistedFolderOf(error),
  );
  const taken = !picked
    ? requests
    : requests
        .filter((_, index) => picked.has(index))
        .map((request) => withEarlierUnpacking(request, items.get(request.suggestedOut as string)))
        .map((request): AddRequest => ({ ...request, coverage: problems.length > 0 ? "broken" : undefined }));

  // What was removed before and is not chosen now has been left out, and is no longer lacking.
  const stale = new Set([...dropped, ...removed]);
  const additions = addEach(queue, taken, check);
  removeItems(
    queue,
    dropped.flatMap((path) => queue.get(items.get(path)?.id ?? "")?.id ?? []),
  );
  for (const { suggestedOut = "" } of taken) {
    chosen.add(suggestedOut);
    stale.delete(suggestedOut);
  }
  const remains = new Remains(queue);
  remains.amend(group, ({ cleared, missing }) => ({
    cleared: cleared.filter(([path]) => !stale.has(path)),
    missing: missing.filter(([path]) => !stale.has(path)),
    leftOut: files.filter(({ path }) => !chosen.has(path)).length || undefined,
    dropped: dropped.length > 0 ? dropped : undefined,
  }));
  remains.save();
  return { problems, notes, additions, dropped };
}

/** Choosing more files changes nothing about an archive that is waiting to be unpacked. */
function withEarlierUnpacking(request: AddRequest, earlier: QueueItem | undefined): AddRequest {
  const unpack = request.entry?.unpack ?? earlier?.entry?.unpack;
  return unpack ? { ...request, entry: { ...request.entry, unpack } } : request;
}

import { followingOf } from "@dl/folder-sync/internal";
import { DownloadError, isContained } from "@dl/paths-errors";
import { addEach, entryOf, type QueueItem, type QueueStore, removeItems } from "@dl/queue-store";
import type { Downloader, Failure } from "@dl/transfer";
import { listAddress } from "./list-inputs.js";

/**
 * Adds the files that an item's URL lists, if that has answered with a folder's index or a Metalink. Undefined if they
 * have taken its place. Otherwise it gives the item's failure: its own, or else why some of the files are missing.
 */
export async function followStandIn(
  item: QueueItem,
  failure: Failure,
  store: QueueStore,
  downloader: Downloader,
): Promise<Failure | undefined> {
  const following = item.follows ? followingOf(failure.error) : undefined;
  if (!following) return failure;
  const { id, url, out, keepExisting, confined, filter, priority, rate, connections, retries, timeoutSeconds } = item;
  const { headers, checksum, mirrors, unpack } = entryOf(item);
  const place = { dir: store.queue.dirOf(item), out: keepExisting ? undefined : out };
  const terms = { headers, priority, rate, connections, retries, timeoutSeconds, checksum, mirrors, unpack, ...filter };
  // The server chooses the folder's name, which must not take a client's download out by way of a link.
  const checkFolder = (folder: string): void => {
    if (confined && !isContained(folder, place.dir)) throw new DownloadError("permission", "It leads out.");
  };
  const options = { ...place, ...terms, extra: confined ? { confined } : undefined, following, checkFolder };
  const listed = await listAddress(url, { ...options, renews: true }, downloader).catch(() => undefined);
  if (!listed?.requests.length) return failure;
  return store.update((queue) => {
    const current = queue.get(id);
    if (current?.url !== url) return failure;
    removeItems(queue, [id]);
    const paused = item.pausesFollowed && listed.requests.length > 1;
    const requests = paused ? listed.requests.map((request) => ({ ...request, paused })) : listed.requests;
    const refusals = addEach(queue, requests).flatMap((addition) => ("error" in addition ? addition.error : []));
    const [error] = [...listed.problems, ...refusals];
    // It stays, so that the run fails and a retry lists it again.
    if (error) queue.replaceItems([...queue.items, current]);
    return error && { ...failure, error };
  });
}

import { followingOf } from "@dl/folder-sync";
import { DownloadError, isContained } from "@dl/paths-errors";
import { addEach, type QueueItem, type QueueStore, removeItems } from "@dl/queue-store";
import type { Downloader, Failure } from "@dl/transfer";
import { listAddress } from "./list-inputs.js";

/**
 * Replaces an item with the files that its URL lists, if that has answered with a folder's index or a Metalink.
 * Says whether it did. Otherwise the item's own failure stands.
 */
export async function followStandIn(
  item: QueueItem,
  { error }: Failure,
  store: QueueStore,
  downloader: Downloader,
): Promise<boolean> {
  const following = item.follows ? followingOf(error) : undefined;
  if (!following) return false;
  const { id, url, out, keepExisting, headers, priority, rate, confined } = item;
  const place = { dir: store.queue.dirOf(item), out: keepExisting ? undefined : out };
  const options = { ...place, headers, priority, rate, extra: confined ? { confined } : undefined, following };
  // The server chooses the folder's name, which must not take a client's download out by way of a link.
  const checkFolder = (folder: string): void => {
    if (confined && !isContained(folder, place.dir)) throw new DownloadError("permission", "It leads out.");
  };
  const listed = await listAddress(url, { ...options, checkFolder, renews: true }, downloader).catch(() => undefined);
  if (!listed?.requests.length) return false;
  return store.update((queue) => {
    if (queue.get(id)?.url !== url) return false;
    removeItems(queue, [id]);
    addEach(queue, listed.requests);
    return true;
  });
}

import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import { removeItems, requireFailed } from "./commands.js";
import { createPlacer, type Placer, sourceFields } from "./item-fields.js";
import type { Queue } from "./queue.js";
import type { NewItem } from "./requests.js";
import type { QueueItem } from "./schema.js";
import { Twins } from "./twins.js";

export interface AddRequest extends NewItem {
  /** The id of a failed item, which is removed. The new one takes its path, and so its partial. */
  replaces?: string;
}

/** What became of one request. When it is not new, `item` is the one that already stands for that download. */
export type Addition = { item: QueueItem; isNew: boolean } | { error: DownloadError };

/** Adds all of the items or none, whatever the queue already holds. */
export function addItems(queue: Queue, requests: readonly NewItem[]): QueueItem[] {
  const placer = createPlacer(queue);
  return queue.append(requests, (request, id) => itemFor(request, id, placer));
}

/**
 * Judges each request alone, and adds it unless an unfinished item fetches that URL into that folder. A done item
 * counts too against a `suggestedOut`, so that a list or an address can be added again once it has grown.
 * `check` may refuse a request by throwing.
 */
export function addEach(queue: Queue, requests: readonly AddRequest[], check?: (request: NewItem) => void): Addition[] {
  const placer = createPlacer(queue);
  const twins = new Twins(queue, requests, placer);
  return requests.map((request) => {
    try {
      check?.(request);
      if (request.replaces !== undefined) return { item: replaceFailed(queue, request, request.replaces), isNew: true };
      const twin = twins.of(request);
      if (twin) return { item: withChecksum(queue, twin, request), isNew: false };
      const [item] = queue.append([request], (_, id) => itemFor(request, id, placer)) as [QueueItem];
      twins.add(item);
      return { item, isNew: true };
    } catch (error) {
      return { error: toDownloadError(error) };
    }
  });
}

function itemFor(request: NewItem, id: string, placer: Placer): QueueItem {
  const source = sourceFields(request);
  const { out, base } = placer.place(id, request);
  const flags = {
    paused: request.paused || undefined,
    keepExisting: request.keepExisting || !request.out || undefined,
  };
  return { id, url: request.url, out, sha256: "", status: "queued", base, ...source, ...flags };
}

function replaceFailed(queue: Queue, request: NewItem, oldId: string): QueueItem {
  const { url, out, base, size, keepExisting, resumeFrom = url } = requireFailed(queue, oldId);
  const source = sourceFields(request);
  const held = { out, base, size, keepExisting, resumeFrom: resumeFrom === source.url ? undefined : resumeFrom };
  const paused = request.paused || undefined;
  removeItems(queue, [oldId]);
  const build = (_: NewItem, id: string): QueueItem => ({
    id,
    url,
    sha256: "",
    status: "queued",
    ...held,
    ...source,
    paused,
  });
  return queue.append([request], build)[0] as QueueItem;
}

/** A digest that comes with a repeated request must not be lost. */
function withChecksum(queue: Queue, twin: QueueItem, { checksum }: NewItem): QueueItem {
  if (!checksum || twin.status === "done" || twin.sha256 || twin.checksum) return twin;
  return queue.set(twin.id, { ...sourceFields({ checksum }), partialId: undefined });
}

import { basename, resolve } from "node:path";
import { type Unpacking, unpackSettingsOf } from "@dl/manifest/internal";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import { forgetPartials, removeItems, requireFailed } from "./commands.js";
import { groupKeyOf, Remains } from "./groups.js";
import { checkDestination, createPlacer, type ItemPaths, isGroupFile, sourceFields } from "./item-fields.js";
import { detailsOf } from "./listings.js";
import type { Queue } from "./queue.js";
import type { NewItem } from "./requests.js";
import type { ItemFields, QueueItem, RemovedPartial } from "./schema.js";
import { isSameChoice, withEarlierFiles } from "./torrent-choice.js";
import { isRepeatable, Twins } from "./twins.js";

export interface AddRequest extends NewItem {
  /** The id of a failed item, which is removed. The new one takes its path, and so its partial. */
  replaces?: string;
  /** An item that it repeats is queued again whatever became of it, with this request's headers and other fields. */
  renews?: boolean;
  /**
   * What the requests of its `group` that come with it amount to. `whole` is all that the address has, so the group's
   * other items go. `broken` is a listing that failed in part. By default they are a choice among its files.
   */
  coverage?: "whole" | "broken";
}

/**
 * What became of one request. When it is not new, `item` is the one that already stands for that download, and `was`
 * is its status if the request has queued it again.
 */
export type Addition = { item: QueueItem; isNew: boolean; was?: "done" | "failed" } | { error: DownloadError };

const UNKNOWN_CONTENT: ItemFields = { sha256: "", checksum: undefined, expectedSize: undefined, mirrors: undefined };

/** Adds all of the items or none, whatever the queue already holds. */
export function addItems(queue: Queue, requests: readonly NewItem[]): QueueItem[] {
  const placer = createPlacer(queue);
  return queue.append(requests, (request, id) => itemFor(request, id, placer));
}

/**
 * Judges each request alone, and adds it unless an item fetches that URL into that folder. A done one is queued again,
 * to be checked, unless the request is a list's. `check` may refuse a request by throwing.
 */
export function addEach(queue: Queue, requests: readonly AddRequest[], check?: (request: NewItem) => void): Addition[] {
  const adding = new Adding(queue, requests);
  const additions = requests.map((request): Addition => {
    try {
      check?.(request);
      return adding.add(request);
    } catch (error) {
      return { error: toDownloadError(error) };
    }
  });
  adding.finish(additions);
  return additions;
}

/** One call of `addEach`. */
class Adding {
  readonly #placer: ItemPaths;
  readonly #twins: Twins;
  /** Items that another group has taken, as they were. */
  readonly #takenOver: QueueItem[] = [];
  readonly #adoptedPartials = new Set<string>();

  constructor(
    private readonly queue: Queue,
    private readonly requests: readonly AddRequest[],
  ) {
    this.#placer = createPlacer(queue);
    this.#twins = new Twins(queue, requests, this.#placer);
  }

  add(request: AddRequest): Addition {
    const { queue } = this;
    if (request.replaces !== undefined) return { item: replaceFailed(queue, request, request.replaces), isNew: true };
    if (isGroupFile(request)) return this.#addToGroup(request);
    const twin = this.#twins.of(request);
    if (!twin) return this.#append(request, this.#twins.partialFor(request));
    const isDone = twin.status === "done";
    const isNews = isDone ? !isRepeatable(request) : request.torrent && !isSameChoice(request.torrent, twin.torrent);
    const hasFreshLink = twin.status === "failed" && !request.torrent && twin.url !== request.url.trim();
    if (request.renews || request.synced || request.listedBy || isNews || hasFreshLink) {
      return renew(queue, twin, request, isDone ? recheckFields(request) : choiceFields(twin, request));
    }
    // A digest that comes with a repeated request must not be lost.
    const { checksum } = request;
    if (!checksum || isDone || twin.sha256 || twin.checksum) return { item: twin, isNew: false };
    return { item: queue.set(twin.id, { ...sourceFields({ checksum }), partialId: undefined }), isNew: false };
  }

  /** Brings what the queue remembers of each group's set up to date. */
  finish(additions: readonly Addition[]): void {
    const { queue, requests } = this;
    forgetPartials(queue, this.#adoptedPartials);
    const groups = new Map<string, ListedGroup>();
    for (const { group, dir, coverage, entry } of requests.filter(isGroupFile)) {
      const listed = { group, base: this.#placer.baseOf(dir), coverage, listing: entry?.listing };
      groups.set(groupKeyOf(listed), listed);
    }
    if (groups.size === 0) return;
    const listedIds = new Set(additions.map((addition) => "item" in addition && addition.item.id));
    const gone = queue.items.filter(
      (item) => item.group && !listedIds.has(item.id) && speaksFor(groups.get(groupKeyOf(item)), item),
    );
    removeItems(
      queue,
      gone.map(({ id }) => id),
    );

    const remains = new Remains(queue);
    for (const group of groups.values()) {
      if (group.coverage === "whole") remains.forget(group);
      else remains.setBroken(group, group.coverage === "broken");
    }
    remains.noteChosen(additions.flatMap((addition) => ("item" in addition && addition.isNew ? addition.item : [])));
    for (const item of this.#takenOver) remains.note(item, "missing");
    for (const [index, { group, dir, suggestedOut: out = "", expectedSize }] of requests.entries()) {
      if (group === undefined || !("error" in (additions[index] as Addition))) continue;
      remains.note({ group, base: this.#placer.baseOf(dir), out, expectedSize }, "missing");
    }
    remains.save();
  }

  /** A synced folder's files are known by their paths, since a new version may have another URL and digest. */
  #addToGroup(request: AddRequest & { suggestedOut: string }): Addition {
    const { queue } = this;
    const place = { out: request.suggestedOut, base: this.#placer.baseOf(request.dir) };
    const path = resolve(queue.dirOf(place), place.out);
    const owner = queue.get(queue.destinations.rivalFor(path) ?? "");
    const isSameFile = owner && (owner.group === request.group || owner.url === request.url);
    const isThere = owner && queue.pathOf(owner) === path;
    if (!isThere || !(isSameFile || ["done", "failed"].includes(owner.status))) {
      if (isThere && bringsSameFile(owner, request)) return { item: owner, isNew: false };
      checkDestination(queue, path);
      return this.#append(request);
    }
    const isMoved = owner.group !== request.group || owner.base !== place.base;
    const addition = renew(queue, owner, request, {
      ...place,
      ...UNKNOWN_CONTENT,
      listedBy: undefined,
      entry: undefined,
      ...(owner.url !== request.url && { resumeFrom: undefined, headers: undefined }),
    });
    if (isMoved) this.#takenOver.push(owner);
    return addition;
  }

  /** With `partial`, the item carries on where one that was removed left off. */
  #append(request: NewItem, partial?: RemovedPartial): Addition {
    const build = (_: NewItem, id: string): QueueItem => {
      if (!partial) return itemFor(request, id, this.#placer);
      const { out, base, size } = partial;
      return { ...itemFor({ ...request, out: undefined }, id, this.#placer), out, base, size, ...flagsOf(request) };
    };
    const [item] = this.queue.append([request], build) as [QueueItem];
    if (partial) this.#adoptedPartials.add(partial.id);
    this.#twins.add(item);
    return { item, isNew: true };
  }
}

type ListedGroup = Pick<QueueItem, "group" | "base"> & Pick<AddRequest, "coverage"> & { listing: string | undefined };

/** A group's name hides an address's query and server, so its items may be those of another listing. */
function speaksFor(listed: ListedGroup | undefined, item: QueueItem): boolean {
  return listed?.coverage === "whole" && (detailsOf(item)?.listing ?? listed.listing) === listed.listing;
}

/** Two addresses may want the same bytes at one path, as models in one store do. */
function bringsSameFile(item: QueueItem, { checksum, entry }: NewItem): boolean {
  return checksum?.algorithm === "sha256" && checksum.hex === item.sha256 && !entry?.unpack && !item.entry?.unpack;
}

function itemFor(request: NewItem, id: string, placer: ItemPaths): QueueItem {
  const source = sourceFields(request);
  const { out, base } = placer.place(id, request);
  return { id, url: request.url, out, sha256: "", status: "queued", base, ...source, ...flagsOf(request) };
}

function flagsOf({ paused, keepExisting, out, synced }: NewItem): ItemFields {
  return { paused: paused || undefined, keepExisting: (!synced && (keepExisting || !out)) || undefined };
}

/** An unfinished download is unpacked and filtered as the latest request says, which may be not at all. */
function choiceFields({ entry, group }: QueueItem, request: NewItem): ItemFields {
  if (!entry?.unpack || group !== undefined) return { filter: undefined };
  return { filter: undefined, entry: undefined, synced: undefined, keepExisting: flagsOf(request).keepExisting };
}

/** A file that proves to have changed is named and verified as the request says, and not as the earlier one was. */
function recheckFields(request: NewItem): ItemFields {
  const { keepExisting } = flagsOf(request);
  return {
    ...UNKNOWN_CONTENT,
    entry: undefined,
    synced: undefined,
    unpacked: undefined,
    keepExisting,
    freshName: keepExisting ? basename(request.out || request.suggestedOut || "") : undefined,
  };
}

/** Queues an item again for a request that repeats it. What the request leaves out stays, but for `reset`. */
function renew(queue: Queue, item: QueueItem, request: NewItem, reset: ItemFields): Addition {
  const given = Object.entries(sourceFields(request)).filter(([, value]) => value !== undefined);
  const fields: ItemFields = { ...reset, ...Object.fromEntries(given), partialId: undefined };
  if (fields.synced) fields.keepExisting = undefined;
  if (fields.torrent) fields.torrent = { ...fields.torrent, data: fields.torrent.data ?? item.torrent?.data };
  const { id, status: was } = item;
  if (fields.torrent && was !== "done") fields.torrent = withEarlierFiles(fields.torrent, item.torrent);
  if (was !== "done" && was !== "failed") {
    if (fields.entry?.unpack) fields.entry = { ...fields.entry, unpack: withEarlierChoice(fields.entry.unpack, item) };
    return { item: queue.set(id, fields), isNew: false };
  }
  const facts = {
    size: undefined,
    actualSha256: undefined,
    verified: undefined,
    alreadyHere: undefined,
    remarks: undefined,
  };
  const requeued: ItemFields = { status: "queued", paused: request.paused || undefined, error: undefined };
  return { item: queue.set(id, { ...fields, ...requeued, ...(was === "done" && facts) }), isNew: false, was };
}

/** An archive that has yet to be unpacked gives the members of every request for it. */
function withEarlierChoice(unpack: Unpacking, { id, entry }: QueueItem): Unpacking {
  const earlier = entry?.unpack;
  if (!earlier || earlier.pinned || unpack.pinned) return unpack;
  // Only the globs that take members add up.
  const termsOf = ({ members, keepArchive, ...rest }: Unpacking): string =>
    JSON.stringify(unpackSettingsOf({ ...rest, members: members?.filter((glob) => glob.startsWith("!")) }));
  if (termsOf(earlier) !== termsOf(unpack)) {
    throw new DownloadError("conflict", `Item ${printable(id)} is waiting to unpack it there in another way.`, {
      hint: "Let it finish first, remove it, or choose another folder.",
    });
  }
  const takesAll = [earlier, unpack].find(({ members = [] }) => members.every((glob) => glob.startsWith("!")));
  const members = takesAll ? takesAll.members : [...new Set([earlier, unpack].flatMap((each) => each.members ?? []))];
  return { ...unpack, members, keepArchive: unpack.keepArchive || earlier.keepArchive };
}

function replaceFailed(queue: Queue, request: NewItem, oldId: string): QueueItem {
  const old = requireFailed(queue, oldId);
  const { url, out, base, size, keepExisting, resumeFrom = url, group, listedBy, entry, synced } = old;
  const source = sourceFields(request);
  const held = { out, base, size, keepExisting, resumeFrom: resumeFrom === source.url ? undefined : resumeFrom };
  // Its digest and its place in a set came from a listing, which the request knows nothing of.
  const { sha256, checksum, expectedSize } = old;
  const listed = source.url === url &&
    (entry || listedBy) && { group, listedBy, entry, synced, sha256, checksum, expectedSize };
  const paused = request.paused || undefined;
  queue.replaceItems(queue.items.filter((item) => item !== old));
  const build = (_: NewItem, id: string): QueueItem => ({
    id,
    url,
    sha256: "",
    status: "queued",
    ...held,
    ...listed,
    ...source,
    paused,
  });
  return queue.append([request], build)[0] as QueueItem;
}

import { dirname, resolve } from "node:path";
import { splitExtension } from "@dl/paths-errors";
import { createPlacer, type ItemPaths, isTorrent, loneKeyOf } from "./item-fields.js";
import type { QueueView } from "./queue.js";
import type { NewItem } from "./requests.js";
import type { QueueItem, RemovedPartial } from "./schema.js";

type ItemIdentity = Pick<QueueItem, "id" | "url" | "out" | "base">;

/** Whether the request is a list's, which is added again for what is new in it. */
export function isRepeatable({ suggestedOut, isListed, torrent }: NewItem): boolean {
  return isListed === true || (suggestedOut !== undefined && !torrent);
}

/** The item that a request would repeat, if any. */
export function twinOf(queue: QueueView, request: NewItem): QueueItem | undefined {
  return new Twins(queue, [request], createPlacer(queue)).of(request);
}

/** Finds the item that a request repeats. */
export class Twins {
  readonly #items = new Map<string, QueueItem[]>();
  readonly #byLoneKey = new Map<string, QueueItem[]>();
  readonly #partials = new Map<string, RemovedPartial[]>();
  /** The URLs and paths that the requests suggest. An item at one of them answers for that request, and for no other. */
  #suggested: Set<string> | undefined;

  constructor(
    private readonly queue: QueueView,
    private readonly requests: readonly NewItem[],
    private readonly placer: ItemPaths,
  ) {
    for (const item of queue.items) this.add(item);
    for (const partial of queue.removedPartials) file(this.#partials, partial);
  }

  add(item: QueueItem): void {
    file(this.#items, item);
    const key = loneKeyOf(item);
    if (key !== undefined) file(this.#byLoneKey, item, key);
  }

  of(request: NewItem & { renews?: boolean }): QueueItem | undefined {
    const { queue } = this;
    const { url, suggestedOut, checksum } = request;
    const digest = checksum && `${checksum.algorithm}:${checksum.hex}`.toLowerCase();
    const path = this.#pathFor(request);
    const owner = path === undefined ? undefined : queue.get(queue.destinations.rivalFor(path) ?? "");
    const counts = (item: QueueItem): boolean => {
      // To give a failed download another digest is to correct it.
      const held = item.status === "failed" && request.renews ? undefined : digestOf(item);
      return !(digest && held && held !== digest && held.startsWith(`${checksum.algorithm}:`));
    };
    // A listing may give the same file a new URL, as a new commit of a model does.
    const isSameFile = owner && (owner.url === url.trim() || (suggestedOut && digest && digestOf(owner) === digest));
    if (isSameFile && counts(owner) && queue.pathOf(owner) === path) return owner;
    // An address of one file does so too, and the path that the user gives it is to be replaced.
    if (owner?.status === "done" && request.listedBy && request.out && !request.keepExisting) {
      if (queue.pathOf(owner) === path) return owner;
    }
    // A feed gives an episode a new tracking query each time.
    const versions = request.listedBy || !checksum ? this.#byLoneKey.get(loneKeyOf(request) ?? "") : undefined;
    const twin =
      versions?.findLast((item) => this.#serves(item, request)) ??
      this.#items.get(identityOf(request))?.findLast((item) => counts(item) && this.#serves(item, request));
    return twin && queue.get(twin.id);
  }

  /** What a removed item of the same download has left, at a path that is still free. */
  partialFor(request: NewItem): RemovedPartial | undefined {
    const { queue } = this;
    return this.#partials.get(identityOf(request))?.findLast((partial) => {
      const path = queue.pathOf(partial) as string;
      const isWanted = path === this.#pathFor(request) || this.#serves(partial, request);
      return isWanted && queue.destinations.rivalFor(path) === undefined;
    });
  }

  /** Whether the place of another download of the same thing will do for the request. */
  #serves(placed: ItemIdentity, request: NewItem): boolean {
    const [path, other] = [this.#pathFor(request), this.queue.pathOf(placed)];
    const folder = path === undefined ? this.placer.folderOf(request.dir) : dirname(path);
    if ((other === undefined ? this.queue.dirOf(placed) : dirname(other)) !== folder) return false;
    if (path === undefined || path === other) return true;
    if (other !== undefined && isNumberedFrom(other, path)) return !request.out || request.keepExisting === true;
    return !request.out && !this.#isSuggested(request.url, other);
  }

  #isSuggested(url: string, path: string | undefined): boolean {
    this.#suggested ??= new Set(this.requests.map((request) => `${request.url} ${this.#pathFor(request)}`));
    return path !== undefined && this.#suggested.has(`${url} ${path}`);
  }

  #pathFor({ out, suggestedOut, dir }: NewItem): string | undefined {
    const name = out || suggestedOut;
    return name ? resolve(this.placer.folderOf(dir), name) : undefined;
  }
}

function file<T extends ItemIdentity>(byIdentity: Map<string, T[]>, placed: T, identity = identityOf(placed)): void {
  const others = byIdentity.get(identity);
  if (others) others.push(placed);
  else byIdentity.set(identity, [placed]);
}

/** A torrent is its hash, whatever name and trackers come with it. */
function identityOf(source: Pick<NewItem, "url" | "torrent">): string {
  const url = source.url.trim();
  if (!isTorrent({ url })) return url;
  return source.torrent?.infoHash ?? /urn:btih:(\w+)/i.exec(url)?.[1]?.toLowerCase() ?? url;
}

function isNumberedFrom(numbered: string, path: string): boolean {
  const [stem, extension] = splitExtension(path);
  return numbered.startsWith(stem) && numbered.slice(stem.length).replace(/^-\d+/, "") === extension;
}

/** As `algorithm:hex`. */
export function digestOf({ sha256, checksum }: Pick<QueueItem, "sha256" | "checksum">): string | undefined {
  return (sha256 ? `sha256:${sha256}` : checksum)?.toLowerCase();
}

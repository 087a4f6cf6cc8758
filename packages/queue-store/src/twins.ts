import { dirname, resolve } from "node:path";
import { splitExtension } from "@dl/paths-errors";
import type { Placer } from "./item-fields.js";
import type { Queue } from "./queue.js";
import type { NewItem } from "./requests.js";
import type { QueueItem } from "./schema.js";

/** Finds the item that a request repeats. */
export class Twins {
  readonly #byUrl = new Map<string, QueueItem[]>();
  /** The URLs and paths that the requests suggest. An item at one of them answers for that request, and for no other. */
  #suggested: Set<string> | undefined;

  constructor(
    private readonly queue: Queue,
    private readonly requests: readonly NewItem[],
    private readonly placer: Placer,
  ) {
    for (const item of queue.items) this.add(item);
  }

  add(item: QueueItem): void {
    const others = this.#byUrl.get(item.url);
    if (others) others.push(item);
    else this.#byUrl.set(item.url, [item]);
  }

  of(request: NewItem): QueueItem | undefined {
    const { queue } = this;
    const { url, out, suggestedOut, checksum } = request;
    const digest = checksum && `${checksum.algorithm}:${checksum.hex}`.toLowerCase();
    const path = this.#pathFor(request);
    const owner = path === undefined ? undefined : queue.get(queue.destinations.rivalFor(path) ?? "");
    const counts = (item: QueueItem): boolean => {
      const held = digestOf(item);
      const isOtherFile = digest && held && held !== digest && held.startsWith(`${checksum.algorithm}:`);
      return !isOtherFile && (suggestedOut !== undefined || request.isListed || item.status !== "done");
    };
    // A listing may give the same file a new URL, as a new commit of a model does.
    const isSameFile = owner && (owner.url === url.trim() || (suggestedOut && digest && digestOf(owner) === digest));
    if (isSameFile && counts(owner) && queue.pathOf(owner) === path) return owner;

    const folder = path === undefined ? this.placer.folderOf(request.dir) : dirname(path);
    const twin = this.#byUrl.get(url.trim())?.find((item) => {
      const other = queue.pathOf(item);
      if ((other === undefined ? queue.dirOf(item) : dirname(other)) !== folder || !counts(item)) return false;
      if (path === undefined) return true;
      if (other !== undefined && isNumberedFrom(other, path)) return !out || request.keepExisting;
      return !out && !this.#isSuggested(url, other);
    });
    return twin && queue.get(twin.id);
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

function isNumberedFrom(numbered: string, path: string): boolean {
  const [stem, extension] = splitExtension(path);
  return numbered.startsWith(stem) && numbered.slice(stem.length).replace(/^-\d+/, "") === extension;
}

function digestOf({ sha256, checksum }: Pick<QueueItem, "sha256" | "checksum">): string | undefined {
  return (sha256 ? `sha256:${sha256}` : checksum)?.toLowerCase();
}

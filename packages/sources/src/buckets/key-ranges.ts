// A bucket lists its keys in order, a page at a time. Listing each folder apart would cost a request a folder, so a
// long listing is instead cut into a few ranges of keys, which are paged through side by side.
import type { Filter } from "../filter.js";
import { unreadable } from "../requests.js";
import type { ListedEntry } from "../source.js";
import type { Found, WalkStep } from "../walk.js";

/** An entry whose `key` is still the bucket's own. */
export type StoredObject = Omit<ListedEntry, "path">;

export interface PageQuery {
  prefix: string;
  /** Keys up to this one are not wanted. */
  after?: string | undefined;
  token?: string | undefined;
  /** Give the folders just below the prefix in place of their keys. */
  isShallow?: boolean;
}

export interface ObjectPage {
  objects: StoredObject[];
  folders: string[];
  /** Present when there is more. */
  token: string | undefined;
}

export type ListPage = (query: PageQuery) => Promise<ObjectPage>;

interface Keys {
  id: string;
  prefix: string;
  listPage: ListPage;
  filter: Filter;
  isPagedOnly?: boolean;
  entriesOf(objects: StoredObject[]): ListedEntry[];
}

/** The keys above `after`, up to and including `until`. */
interface Range {
  after?: string | undefined;
  until?: string | undefined;
}

const RANGES = 16;
/** Each range wastes part of a page, so a short listing is left whole. */
const PAGES_BEFORE_CUTTING = 3;
const LEVELS_TO_SEARCH = 3;
const HIGHEST_CHARACTER = "\u{10FFFF}";

export function listKeys({ id, prefix, listPage, filter, isPagedOnly, entriesOf }: Keys, first: ObjectPage): Found {
  // S3's directory buckets and some other stores keep no order, and can only be paged through.
  let isOrdered = !isPagedOnly && first.objects.length > 1;
  let pages = 0;

  const start =
    (range: Range): WalkStep =>
    async () =>
      follow(range, await listPage({ prefix, after: range.after }), new Set());

  function follow(range: Range, { objects, token }: ObjectPage, tokens: Set<string>): Found {
    const { after, until } = range;
    const hasPassed = (key: string): boolean => until !== undefined && compare(key, until) > 0;
    const entries = entriesOf(
      objects.filter(({ key }) => (after === undefined || compare(key, after) > 0) && !hasPassed(key)),
    );
    const last = objects.at(-1)?.key;
    if (token === undefined || (last !== undefined && hasPassed(last))) return { entries, next: [] };
    if (tokens.has(token)) throw unreadable(id + prefix);

    if (++pages <= PAGES_BEFORE_CUTTING) isOrdered &&= isAscending(objects);
    // A store that ignores `after` starts from the top again, and must be left to page its way here.
    if (isOrdered && last !== undefined && (after === undefined || compare(last, after) > 0)) {
      const skipped = unwantedFolderOf(last);
      const rest = {
        after: skipped && compare(skipped + HIGHEST_CHARACTER, last) > 0 ? skipped + HIGHEST_CHARACTER : last,
        until,
      };
      if (pages === PAGES_BEFORE_CUTTING) return { entries, next: [() => cut(rest.after)] };
      if (skipped) return { entries, next: [start(rest)] };
    }
    return { entries, next: [async () => follow(range, await listPage({ prefix, after, token }), tokens.add(token))] };
  }

  function unwantedFolderOf(key: string): string | undefined {
    for (let end = key.indexOf("/", prefix.length); end >= 0; end = key.indexOf("/", end + 1)) {
      if (!filter.entersFolder(key.slice(prefix.length, end))) return key.slice(0, end + 1);
    }
    return undefined;
  }

  /** Cuts what is left where folders begin. */
  async function cut(after: string): Promise<Found> {
    let folders = [prefix];
    for (let level = 0; level < LEVELS_TO_SEARCH && folders.length === 1; level++) {
      ({ folders } = await listPage({ prefix: folders[0] as string, isShallow: true }));
    }
    const ahead = folders.filter((folder) => compare(folder, after) > 0 && !unwantedFolderOf(folder)).sort(compare);
    const cuts = ahead.filter((_, index) => index % Math.ceil(ahead.length / RANGES) === 0);
    return { entries: [], next: [after, ...cuts].map((from, index) => start({ after: from, until: cuts[index] })) };
  }

  return follow({}, first, new Set());
}

function isAscending(objects: readonly StoredObject[]): boolean {
  return objects.every(({ key }, index) => index === 0 || compare((objects[index - 1] as StoredObject).key, key) < 0);
}

/** Buckets order keys by their UTF-8 bytes, which differs from JavaScript's order only beyond U+D7FF. */
function compare(left: string, right: string): number {
  if (/[\ud800-\uffff]/.test(left) && /[\ud800-\uffff]/.test(right))
    return Buffer.compare(Buffer.from(left), Buffer.from(right));
  return left < right ? -1 : Number(left > right);
}

// Many publishers put a file's digest in another beside it, such as NAME.md5.
import type { ListedEntry } from "./source.js";

/** Best first. SHA-256 costs nothing, since it is computed for every file anyway. */
const ENDINGS = ["sha256", "sha512", "sha1", "md5"].flatMap((name) => [`.${name}`, `.${name}sum`]);
const ENDING = new RegExp(`(${ENDINGS.map((ending) => `\\${ending}`).join("|")})$`);
/** A longer one is a list of other files' digests, such as those of an archive's members. */
const MAX_BYTES = 64 * 1024;

export const isSidecar = (path: string): boolean => ENDING.test(path);

/** Gives an entry that has no digest the best of its folder's sidecars, which are known by their paths. */
export function withSidecar<E extends ListedEntry>(entry: E, sidecars: ReadonlyMap<string, ListedEntry>): E {
  if (sidecars.size === 0 || entry.checksum) return entry;
  const found = ENDINGS.map((ending) => sidecars.get(entry.path + ending)).find(
    (each) => each && (each.size ?? each.sizeHint ?? 0) <= MAX_BYTES,
  );
  if (found) entry.sidecar = { url: found.url, version: found.version };
  return entry;
}

export function sidecarsAmong(entries: readonly ListedEntry[]): Map<string, ListedEntry> {
  return new Map(entries.filter(({ path }) => isSidecar(path)).map((entry) => [entry.path, entry]));
}

/**
 * The same for pages of sorted keys, where a file may end one page and its sidecar be on another. Only a file whose path
 * starts the page's last can be parted from it, so only those wait: for the next page if pages come in order, and
 * otherwise for the last.
 */
export async function* withSidecarsOfPages(
  pages: AsyncIterable<ListedEntry[]>,
  isInOrder = false,
): AsyncIterable<ListedEntry[]> {
  const atEdges = new Map<string, ListedEntry>();
  const waiting: ListedEntry[] = [];
  for await (const next of pages) {
    const page = isInOrder ? [...waiting.splice(0), ...next] : next;
    const [first = "", last = ""] = [page[0]?.path, page.at(-1)?.path];
    const sidecars = sidecarsAmong(page);
    if (isInOrder) atEdges.clear();
    for (const [path, sidecar] of sidecars) {
      const owner = path.replace(ENDING, "");
      if (first.startsWith(owner) || last.startsWith(owner) || isInOrder) atEdges.set(path, sidecar);
    }
    const ready: ListedEntry[] = [];
    for (const entry of page) {
      const waits = (!entry.checksum && last.startsWith(entry.path)) || (isInOrder && waiting.length > 0);
      if (waits) waiting.push(entry);
      else ready.push(withSidecar(entry, sidecars));
    }
    yield ready;
  }
  yield waiting.map((entry) => withSidecar(entry, atEdges));
}

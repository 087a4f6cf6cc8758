// An address may have half a million files, so what they have in common is held once, in memory and in the file.
import type { EntryDetails, ListedBy, QueueItem } from "./schema.js";

type Details = Pick<QueueItem, "entry" | "listedBy">;

/** The listings that have been made from each given one, by their text. */
const variants = new WeakMap<ListedBy, Map<string, ListedBy>>();

/** Moves to an item's listing what its other files are likely to share, and what follows from the path `out`. */
export function foldDetails(given: ListedBy, whole: EntryDetails, out: string): Details {
  const { listing, pace, etagIsMd5, isVersionRough, key, address, ...own } = whole;
  const rootOf = (text: string | undefined): string | undefined =>
    text?.endsWith(out) ? text.slice(0, -out.length) : undefined;
  const [keyRoot, addressRoot] = [rootOf(key), rootOf(address)];
  const shared = { entry: { listing, pace, etagIsMd5, isVersionRough }, keyRoot, addressRoot };
  const known = variants.get(given) ?? new Map<string, ListedBy>();
  const text = JSON.stringify(shared);
  const listedBy = known.get(text) ?? { ...given, ...shared };
  variants.set(given, known.set(text, listedBy));
  const rest = { ...own, key: keyRoot === undefined && key, address: addressRoot === undefined && address };
  const kept = Object.entries(rest).filter(([, value]) => value !== undefined && value !== false);
  return { listedBy, entry: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}

/** The reverse. */
export function detailsOf({ entry, listedBy, out }: QueueItem): EntryDetails | undefined {
  if (!listedBy) return entry;
  const { keyRoot, addressRoot } = listedBy;
  const rooted = (root: string | undefined): string | undefined => (root === undefined ? undefined : root + out);
  return Object.assign({ key: rooted(keyRoot), address: rooted(addressRoot) }, listedBy.entry, entry);
}

/** Gives each listing the number by which items name it in the file. Equal ones share a number. */
export class ListingNumbers {
  readonly #byListing = new WeakMap<ListedBy, number>();
  readonly #byText = new Map<string, number>();

  of(listing: ListedBy): number {
    const known = this.#byListing.get(listing);
    if (known !== undefined) return known;
    const text = JSON.stringify(listing);
    const number = this.#byText.get(text) ?? this.#byText.size + 1;
    this.#byText.set(text, number);
    this.#byListing.set(listing, number);
    return number;
  }
}

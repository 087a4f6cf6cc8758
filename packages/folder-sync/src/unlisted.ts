import { lstatSync } from "node:fs";
import type { Folder } from "./folder.js";
import { statOf } from "./paths.js";
import { digestOf } from "./record/keys.js";

/** What a run has seen of its listings. */
export interface Census {
  /** The ids of those that were read to the end with no fault. */
  completeListings: Iterable<string>;
  /** The path of every entry, those of other shards included. */
  paths: ReadonlySet<string>;
  /** Whether the listings would have shown a path of theirs, or a filter hid it. */
  takes: (listedPath: string) => boolean;
}

/** A file that came from a listing which no longer has it. */
export interface Unlisted {
  path: string;
  /** Undefined if there is only its record left to remove. */
  size: number | undefined;
}

const fold = (path: string): string => path.normalize("NFC").toLowerCase();

export function findUnlisted(folder: Folder, { completeListings, paths, takes }: Census): Unlisted[] {
  const listings = new Set(Array.from(completeListings, digestOf));
  const gone: string[] = [];
  for (const { path, listing = "", listedAs = path } of folder.record.files()) {
    if (listings.has(listing) && !paths.has(path) && takes(listedAs)) gone.push(path);
  }
  if (gone.length === 0) return [];

  // A listed file may go by the old path too: through a link, or on a disk that ignores a change of case.
  const inodeOf = (path: string): number | undefined => statOf(folder.absolute(path), lstatSync)?.ino;
  const folded = new Set(gone.map(fold));
  const twins = new Set<string>();
  for (const path of paths) if (folded.has(fold(path))) twins.add(`${inodeOf(path)} ${fold(path)}`);
  return gone.sort().map((path) => {
    const isAlias = folder.routes.of(path) !== "direct" || twins.has(`${inodeOf(path)} ${fold(path)}`);
    return { path, size: isAlias ? undefined : folder.fileAt(path)?.size };
  });
}

// What is remembered for the user, outside any folder. docs/reuse.md describes it. It holds no bytes and no URL, and is
// only a hint, so that losing any of it costs nothing but time.
import { hash } from "node:crypto";
import { accessSync, appendFileSync, constants, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { replaceFileSync } from "@dl/file-claim";
import { type Checksum, expandOptionalHome, statOf } from "@dl/paths-errors/internal";
import { listFolder } from "../paths.js";
import type { Stamp } from "../record/lines.js";

/** About 300 places in each of 256 files. The older half of a full one goes. */
const MAX_PAGE_BYTES = 64 * 1024;
const MAX_FOLDERS = 256;

/** Where a file with a known digest lay, and what it had then. */
export interface KnownCopy extends Stamp {
  /** As `algorithm:hex`. */
  digest: string;
  path: string;
}

export const digestText = ({ algorithm, hex }: Checksum): string => `${algorithm}:${hex}`;

/** The folder for this program's own cache. */
export function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return join(XDG_CACHE_HOME || LOCALAPPDATA || expandOptionalHome("~/.cache"), "dropdeck");
}

const indexFolder = (part: string): string => join(cacheFolder(), "index-v1", part);

/** A place for the record of a folder that must hold nothing hidden. Undefined if the cache cannot be written. */
export function recordFolderFor(root: string, mayWrite: boolean): string | undefined {
  const parent = indexFolder("folders");
  const folder = join(parent, hash("sha256", root).slice(0, 32));
  try {
    if (mayWrite && mkdirSync(folder, { recursive: true, mode: 0o700 })) forgetOldest(parent);
    accessSync(folder, constants.W_OK);
    return folder;
  } catch {
    return undefined;
  }
}

function forgetOldest(parent: string): void {
  const folders = listFolder(parent).map((name) => join(parent, name));
  if (folders.length <= MAX_FOLDERS) return;
  const usedAt = (folder: string): number => (statOf(join(folder, "record")) ?? statOf(folder))?.mtimeMs ?? 0;
  const newestFirst = folders.map((folder) => ({ folder, at: usedAt(folder) })).sort((a, b) => b.at - a.at);
  for (const { folder } of newestFirst.slice(MAX_FOLDERS)) rmSync(folder, { recursive: true, force: true });
}

/** Where large files lie, by digest. Runs append whole lines, and one that tidies a page may drop another's newest. */
export class PlaceIndex {
  readonly #folder = indexFolder("places");
  readonly #pages = new Map<string, { stamp: string; places: KnownCopy[] }>();

  /** Newest first. With `isFresh`, it takes in what other runs have added since the page was read. */
  find(digest: string, isFresh: boolean): KnownCopy[] {
    return this.#page(this.#fileOf(digest), isFresh)
      .filter((place) => place.digest === digest)
      .reverse();
  }

  /** Never throws. */
  add(place: KnownCopy): void {
    const isSame = ({ path, size, mtimeMs }: KnownCopy): boolean =>
      path === place.path && size === place.size && mtimeMs === place.mtimeMs;
    if (this.find(place.digest, true).some(isSame)) return;
    const file = this.#fileOf(place.digest);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      appendFileSync(file, lineOf(place));
      const places = this.#page(file, true);
      if (statSync(file).size > MAX_PAGE_BYTES)
        replaceFileSync(
          file,
          places
            .slice(places.length / 2)
            .map(lineOf)
            .join(""),
        );
    } catch {
      // It is only a hint.
    }
  }

  #fileOf(digest: string): string {
    const start = digest.indexOf(":") + 1;
    return join(this.#folder, `${digest.slice(start, start + 2)}.jsonl`);
  }

  #page(file: string, isFresh: boolean): KnownCopy[] {
    const known = this.#pages.get(file);
    if (known && !isFresh) return known.places;
    const stats = statOf(file);
    const stamp = `${stats?.size} ${stats?.mtimeMs}`;
    if (known?.stamp === stamp) return known.places;
    const places = stats ? readPlaces(file) : [];
    this.#pages.set(file, { stamp, places });
    return places;
  }
}

/** The newline comes first, so that a line which a crash cut short spoils no other. */
const lineOf = (place: KnownCopy): string => `\n${JSON.stringify(place)}`;

function readPlaces(file: string): KnownCopy[] {
  const parsed = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  const lines = parsed(() => readFileSync(file, "utf8").split("\n"));
  return lines.flatMap((line) => parsed(() => [JSON.parse(line)])).filter((place) => typeof place?.path === "string");
}

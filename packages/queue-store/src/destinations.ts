import { basename, dirname, join } from "node:path";
import { lstatOf, numberedName, ownerOfSidecar, sidecarsOf } from "@dl/paths-errors";
import { realPathOf } from "./queue-file.js";

const FOLDS_CASE = process.platform === "darwin" || process.platform === "win32";

/** Who writes where. A destination also takes the names of its sidecars, so `a.bin` and `a.bin.part` collide. */
export class Destinations {
  #owners = new Map<string, string>();
  /** By the destination whose sidecar they would overwrite. Few names look like a sidecar, so this stays small. */
  #sidecarOwners = new Map<string, string>();
  /** Where numbering left off, so that a thousand files of one name do not each count from 2. */
  #lastNumbers = new Map<string, number>();
  /** Folders with their symbolic links followed, so that two spellings of one file collide. */
  #realFolders = new Map<string, string>();

  /** Of two that collide, the first keeps its path. */
  add(path: string, owner: string): void {
    const key = this.#keyOf(path);
    if (this.#ownerOf(key) !== undefined) return;
    this.#owners.set(key, owner);
    const shadowed = ownerOfSidecar(key);
    if (shadowed) this.#sidecarOwners.set(shadowed, owner);
  }

  copy(): Destinations {
    const copy = new Destinations();
    copy.#owners = new Map(this.#owners);
    copy.#sidecarOwners = new Map(this.#sidecarOwners);
    copy.#lastNumbers = new Map(this.#lastNumbers);
    copy.#realFolders = this.#realFolders;
    return copy;
  }

  /** Who, other than `self`, has this path or one that collides with it. */
  rivalFor(path: string, self?: string): string | undefined {
    const owner = this.#ownerOf(this.#keyOf(path));
    return owner === self ? undefined : owner;
  }

  /** `path`, or the first of `name-2.ext`, `name-3.ext` and so on that is neither on disk nor another's. */
  free(path: string, self: string, isReserved?: (path: string) => boolean): string {
    const isFree = (each: string): boolean => {
      if (this.rivalFor(each, self) !== undefined || isReserved?.(each) || isOnDisk(each)) return false;
      // A `.part` file beside a name that is not yet ours is some other program's download.
      return this.#owners.get(this.#keyOf(each)) === self || !Object.values(sidecarsOf(each)).some(isOnDisk);
    };
    if (isFree(path)) return path;
    for (let number = (this.#lastNumbers.get(path) ?? 1) + 1; ; number++) {
      const numbered = join(dirname(path), numberedName(basename(path), number));
      this.#lastNumbers.set(path, number);
      if (isFree(numbered)) return numbered;
    }
  }

  #ownerOf(key: string): string | undefined {
    return this.#owners.get(key) ?? this.#sidecarOwners.get(key) ?? this.#owners.get(ownerOfSidecar(key) ?? "");
  }

  #keyOf(path: string): string {
    const folder = dirname(path);
    const real = this.#realFolder(folder);
    const key = real === folder ? path : join(real, basename(path));
    return FOLDS_CASE ? key.normalize().toLowerCase() : key;
  }

  // One look at the disk for each folder, since a list can give every item its own.
  #realFolder(folder: string): string {
    let real = this.#realFolders.get(folder);
    if (real === undefined) {
      const parent = dirname(folder);
      const isPlain = parent !== folder && !lstatOf(folder)?.isSymbolicLink();
      real = isPlain ? join(this.#realFolder(parent), basename(folder)) : realPathOf(folder);
      this.#realFolders.set(folder, real);
    }
    return real;
  }
}

function isOnDisk(path: string): boolean {
  return lstatOf(path) !== undefined;
}

import { posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { hasPartial } from "@dl/part-writer/internal";
import { numberedName, sanitizeFilename, statOf } from "@dl/paths-errors";
import type { Folder } from "./folder.js";
import { folderOf, isSafePath } from "./paths.js";

/**
 * What happens when a file's name holds something other than our own untouched download from the same address.
 * - `set-aside` moves that into the record's folder.
 * - `number-old` keeps it beside the new file, as `name-2.ext`.
 * - `number-new` leaves it, and the new file takes the number. `number-always` does so for our own download too.
 * - `refuse` leaves it, and fails.
 * - `replace` discards it.
 */
export type IfTaken = "set-aside" | "number-old" | "number-new" | "number-always" | "refuse" | "replace";

export function takesNumber(ifTaken: IfTaken): boolean {
  return ifTaken === "number-new" || ifTaken === "number-always";
}

/** Chooses the paths that are not known when an entry is added: a server's name, or a number for one that is taken. */
export class LateNames {
  /** Where numbering left off, so that a thousand files of one name do not each count from 2. */
  readonly #lastNumbers = new Map<string, number>();

  constructor(private readonly folder: Folder) {}

  /** The entry under the name that it gets for its server's offer. Writes to disk. */
  offered<E extends Entry>(entry: E, filename: string, ifTaken: IfTaken): E {
    const { names, options, wanted, pathGuard } = this.folder;
    const asked = folderOf(entry.path) + sanitizeFilename(filename);
    const avoidsForeign = ifTaken === "set-aside" && !options.skipExisting;
    const isBarred = (path: string): boolean =>
      !isSafePath(path) ||
      (avoidsForeign && !!names?.isForeign(entry, path)) ||
      (takesNumber(ifTaken) && this.#isBusy(entry, path));
    let path = names?.areKept ? names.assign(entry, asked, isBarred) : (this.#numberedBefore(entry, asked) ?? asked);
    if (!names?.areKept && (wanted.hasFile(path, entry) || isBarred(path)))
      path = this.numbered(entry, asked, isBarred);
    pathGuard.check(path);
    return this.#named(entry, path, asked);
  }

  /** The entry under the next number. What is there has yet to be judged. */
  renumbered<E extends Entry>(entry: E): E {
    const { takenPath = entry.path } = entry;
    const isBarred = (path: string): boolean => path === entry.path || this.#isBusy(entry, path);
    return this.#named(entry, this.numbered(entry, takenPath, isBarred), takenPath);
  }

  /** The next of `name-2.ext`, `name-3.ext` and so on that no other entry wants. */
  numbered(entry: Entry, path: string, isBarred: (path: string) => boolean): string {
    for (let number = (this.#lastNumbers.get(path) ?? 1) + 1; ; number++) {
      const numbered = folderOf(path) + numberedName(posix.basename(path), number);
      this.#lastNumbers.set(path, number);
      if (!this.folder.wanted.hasFile(numbered, entry) && !isBarred(numbered)) return numbered;
    }
  }

  /** Its earlier download, if that took a number and is still there. */
  #numberedBefore(entry: Entry, asked: string): string | undefined {
    const path = this.folder.names?.recall(entry, asked);
    return path !== undefined && path !== asked && this.folder.fileAt(path) ? path : undefined;
  }

  #named<E extends Entry>(entry: E, path: string, asked: string): E {
    const { names, keepsRecord, options } = this.folder;
    if (names?.areKept === false && keepsRecord) names.note(entry, path, asked);
    options.wants?.onNamed?.(path, entry);
    const named = this.folder.withName(entry, path);
    if (path !== asked) named.takenPath = asked;
    return named;
  }

  /** Whether no download can go there, or another is on its way. */
  #isBusy(entry: Entry, path: string): boolean {
    const absolute = this.folder.absolute(path);
    if (statOf(absolute)?.isFile() === false) return true;
    return path !== entry.path && hasPartial(absolute) && this.folder.names?.recall(entry) !== path;
  }
}

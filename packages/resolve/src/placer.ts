import { type Entry, Namer } from "@dl/manifest";
import { type DiskNames, diskNamesOf } from "./disk-names.js";

interface PlacerOptions {
  folder: string;
  mayWrite: boolean;
  hasServerNames: boolean;
  /** The entries of the first list, which keep the paths that it gave them. */
  firstList: () => Iterable<Entry>;
}

/** Gives the files of several lists and listings paths of their own. A run of one list never needs it. */
export class Placer {
  readonly disk: DiskNames;
  readonly namer: Namer;
  readonly #requests = new Set<string>();

  constructor({ folder, mayWrite, hasServerNames, firstList }: PlacerOptions) {
    this.disk = diskNamesOf(folder, mayWrite);
    this.namer = new Namer({ isExact: this.disk.isExact && !hasServerNames });
    for (const entry of firstList()) {
      this.isRepeat(entry);
      if (entry.isNamed || !hasServerNames) this.namer.claim(entry.path);
    }
  }

  /** Whether the same file has been asked for at the same path, as by two addresses that overlap. */
  isRepeat({ path, key, url }: Pick<Entry, "path" | "key" | "url">): boolean {
    const { size } = this.#requests;
    return this.#requests.add(`${path}\n${key ?? url}`).size === size;
  }
}

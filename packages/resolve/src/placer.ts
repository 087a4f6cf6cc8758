import { type Entry, Namer } from "@dl/manifest";
import { type DiskNames, diskNamesOf } from "./disk-names.js";

type Demands = Pick<Entry, "checksum" | "size" | "executable">;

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
  readonly #requests = new Map<string, Demands | undefined>();

  constructor({ folder, mayWrite, hasServerNames, firstList }: PlacerOptions) {
    this.disk = diskNamesOf(folder, mayWrite);
    this.namer = new Namer({ isExact: this.disk.isExact && !hasServerNames });
    for (const entry of firstList()) {
      this.isRepeat(entry);
      if (entry.isNamed || !hasServerNames) this.namer.claim(entry.path);
    }
  }

  /**
   * Whether the same file has been asked for at the same path, as by two addresses that overlap. With `isUsers`, its
   * digest and size are the user's, and it repeats only an entry that will be held to them.
   */
  isRepeat({ path, key, url, checksum, size, executable }: Entry, isUsers = false): boolean {
    const request = `${path}\n${key ?? url}`;
    if (!this.#requests.has(request)) {
      this.#requests.set(
        request,
        (checksum ?? size ?? executable) === undefined ? undefined : { checksum, size, executable },
      );
      return false;
    }
    const first = this.#requests.get(request) ?? {};
    const mustMatch = isUsers || checksum?.algorithm === first.checksum?.algorithm;
    if ((checksum && mustMatch && checksum.hex !== first.checksum?.hex) || (executable && !first.executable))
      return false;
    return !isUsers || !!checksum || (size ?? first.size) === first.size;
  }
}

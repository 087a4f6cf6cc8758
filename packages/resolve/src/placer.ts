import { isDeepStrictEqual } from "node:util";
import { type Entry, Namer, unpackSettingsOf } from "@dl/manifest/internal";
import { isToUnpack } from "./archive-names.js";
import { type DiskNames, diskNamesOf } from "./disk-names.js";

type Demands = Pick<Entry, "checksum" | "size" | "executable" | "unpack">;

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
  isRepeat(entry: Entry, isUsers = false): boolean {
    const { path, key, url, checksum, size, executable } = entry;
    const unpack = isToUnpack(entry) ? entry.unpack : undefined;
    const request = `${path}\n${key ?? url}`;
    if (!this.#requests.has(request)) {
      this.#requests.set(
        request,
        (checksum ?? size ?? executable ?? unpack) === undefined ? undefined : { checksum, size, executable, unpack },
      );
      return false;
    }
    const first = this.#requests.get(request) ?? {};
    const mustMatch = isUsers || checksum?.algorithm === first.checksum?.algorithm;
    if ((checksum && mustMatch && checksum.hex !== first.checksum?.hex) || (executable && !first.executable))
      return false;
    if (unpack ? !givesAlike(first, entry) : entry.staysPacked && first.unpack && !first.unpack.keepArchive)
      return false;
    return !isUsers || !!checksum || (size ?? first.size) === first.size;
  }
}

/** Whether the first request for an archive gives the members that a later one asks for. */
function givesAlike({ unpack: first }: Demands, { unpack: later, checksum }: Demands): boolean {
  if (!first || !isDeepStrictEqual(unpackSettingsOf(first), unpackSettingsOf(later))) return false;
  if (!later?.pinned) return true;
  if (!first.pinned) return checksum !== undefined;
  return isDeepStrictEqual([first.pinned, first.pinnedLinks ?? []], [later.pinned, later.pinnedLinks ?? []]);
}

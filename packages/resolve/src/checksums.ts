import { type ChecksumFile, type ChecksumLookup, createChecksumLookup, type Entry, type List } from "@dl/manifest";
import { usageError } from "@dl/options";
import type { Checksum, DownloadError } from "@dl/paths-errors";

type Sought = Pick<Entry, "url" | "path" | "checksum" | "line">;

/** Applies `--checksums` to files that one list cannot see to by itself: several lists', listings' and servers' names. */
export class Checksums {
  /** Whether there are checksum files, and nothing has matched them so far. */
  areUnused: boolean;
  #forLists: ChecksumLookup | undefined;
  #forTrees: ChecksumLookup | undefined;
  readonly #onUse = (): void => {
    this.areUnused = false;
  };

  /** @param areApplied The one list has taken its checksums from the files itself. */
  constructor(
    private readonly files: readonly ChecksumFile[],
    private readonly lists: readonly List[],
    private readonly areApplied: boolean,
  ) {
    this.areUnused = files.length > 0 && !areApplied;
  }

  /** What to throw if they are still unused when every file is known. */
  noneMatched(): DownloadError {
    return usageError("No checksum matches a file of this run, so none of them was used.", "Check --checksums.");
  }

  ofListed(entry: Sought, path = entry.path): Checksum | undefined {
    if (this.files.length === 0 || this.areApplied) return entry.checksum;
    const { lists } = this;
    function* located(): Iterator<{ url: string }> {
      for (const list of lists) for (const url of list.urls()) yield { url };
    }
    this.#forLists ??= createChecksumLookup({ [Symbol.iterator]: located }, this.files, this.#onUse);
    return this.#forLists({ line: 0, ...entry }, path);
  }

  /** The user's digest comes before the service's, which is only the server's own word. */
  ofFound({ url, path, checksum }: Sought, isAlone: boolean): Checksum | undefined {
    if (this.files.length === 0) return checksum;
    // Two files stand for the many, of which none can claim a digest that has no name.
    this.#forTrees ??= createChecksumLookup([{ url }, { url }], this.files, this.#onUse, { byPathOnly: true });
    const lookUp = isAlone ? createChecksumLookup([{ url }], this.files, this.#onUse) : this.#forTrees;
    return lookUp({ line: 0, url, path }) ?? checksum;
  }
}

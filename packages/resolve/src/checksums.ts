import { type ChecksumFile, type ChecksumLookup, createChecksumLookup, type Entry, type List } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import { type Checksum, DownloadError, printable } from "@dl/paths-errors";
import type { ResolveRequest } from "./request.js";

type Sought = Pick<Entry, "url" | "path" | "checksum" | "line">;

/** Applies `--checksums` to files that one list cannot see to by itself: several lists', listings' and servers' names. */
export class Checksums {
  /** Whether there are checksum files, and nothing has matched them so far. */
  #areUnused: boolean;
  #forLists: ChecksumLookup | undefined;
  #forTrees: ChecksumLookup | undefined;
  readonly #onUse = (): void => {
    this.#areUnused = false;
  };

  /** @param areApplied The one list has taken its checksums from the files itself. */
  constructor(
    private readonly files: readonly ChecksumFile[],
    private readonly lists: readonly List[],
    private readonly areApplied: boolean,
    private readonly request: ResolveRequest,
  ) {
    this.#areUnused = files.length > 0 && !areApplied;
  }

  /** A sidecar counts only for a file that has no other digest. */
  settleSidecar(entry: Entry): void {
    if (entry.sidecar && (entry.checksum || this.request.noSidecars)) entry.sidecar = undefined;
  }

  /** Call when every file is known. */
  checkUsed(): void {
    if (!this.#areUnused) return;
    throw usageError("No checksum matches a file of this run, so none of them was used.", "Check --checksums.");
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

  /**
   * Under `--signed-by`, why an entry is not to be fetched: its digest does not come from a signed file. Call it once
   * for an entry, since it takes off the mark that says so.
   */
  refusalOf(entry: Entry, isUnnamed = false): DownloadError | undefined {
    if (this.request.signedBy.length === 0) return undefined;
    if (isUnnamed) entry.checksum = this.ofListed(entry);
    const files = entry.unpack?.parts ?? [entry];
    const unsigned = files.find(({ checksum }) => !checksum || !("isSigned" in checksum));
    for (const file of files) file.checksum &&= { algorithm: file.checksum.algorithm, hex: file.checksum.hex };
    if (!unsigned) return undefined;
    return new DownloadError(
      "integrity",
      printable(`No signed checksum is for ${unsigned.path}, so it is not fetched.`),
      {
        hint: "Leave it out with --exclude, or fetch it in a run without --signed-by.",
      },
    );
  }

  /** Throws unless the files bear out what a lock says of an entry, if they name it. */
  applyToLocked(entry: Entry): void {
    if (this.files.length === 0) return;
    const { unpack } = entry;
    for (const file of unpack?.parts ?? [entry]) {
      const url = file.host ? file.url : `torrent:///${encodeURIComponent(file.path)}`;
      const stated = this.ofListed({ ...file, url, checksum: undefined });
      if (!stated) continue;
      if (file.checksum && file.checksum.hex !== stated.hex) {
        const reason =
          stated.algorithm === "sha256"
            ? "another SHA-256"
            : `a ${stated.algorithm}, which a lock's SHA-256 cannot be compared with`;
        throw usageError(
          printable(`The checksums give the locked ${file.path} ${reason}.`),
          "Give --checksums when you write the lock.",
        );
      }
      // A zip that is locked by its members alone.
      if (unpack && !file.checksum) entry.unpack = { ...unpack, isWhole: true };
      file.checksum = stated;
    }
  }

  /** The user's digests come before the service's, which is only the server's own word. */
  ofFound(
    { url, path, checksum: listed }: Sought,
    isAlone: boolean,
    { checksum: own, sidecar }: Pick<Entry, "checksum" | "sidecar"> = {},
  ): Checksum | undefined {
    const given = this.files.length === 0 ? own : this.#lookUpFor(url, isAlone)({ line: 0, url, path, checksum: own });
    // A lock may be written with no download, which would have shown this.
    if (this.request.pins && given && given.algorithm === listed?.algorithm && given.hex !== listed.hex) {
      const message = `${path} has the ${listed.algorithm} ${listed.hex} at its source, not ${given.hex}.`;
      throw new DownloadError("integrity", printable(message), { hint: "Check the digest that you gave." });
    }
    return given ?? (sidecar && !this.request.noSidecars ? undefined : listed);
  }

  #lookUpFor(url: string, isAlone: boolean): ChecksumLookup {
    if (isAlone) return createChecksumLookup([{ url }], this.files, this.#onUse);
    // Two files stand for the many, of which none can claim a digest that has no name.
    this.#forTrees ??= createChecksumLookup([{ url }, { url }], this.files, this.#onUse, { byPathOnly: true });
    return this.#forTrees;
  }
}

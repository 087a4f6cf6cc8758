import { DownloadError } from "@dl/paths-errors";
import type { Expected } from "./digests.js";
import type { Pour } from "./pour.js";
import { RangeSet } from "./range-set.js";

/** How many bytes neighbouring pieces should share. */
export const OVERLAP_BYTES = 4096;

/** Which version of which file the bytes belong to. */
export interface Content {
  size: number | undefined;
  /** Gives the caller's evidence for recognising that version later. Without it, nothing can be resumed. */
  provenance: (() => Record<string, string>) | undefined;
}

/** What a file had on the disk when it was published. */
export interface Written {
  size: number;
  mtimeMs: number;
}

export interface Published {
  size: number;
  sha256: string;
  /** Absent for a stream. */
  written?: Written;
  /** The final name already held the same bytes, and was left untouched. */
  kept?: boolean;
  /** Present if `beforeReplace` gave it another name. */
  path?: string;
}

/** A file as it was seen. Any edit or swap changes one of these. */
export interface Seen extends Written {
  ctimeMs: number;
}

/** Something other than the new file's bytes, at the name that those are about to get. */
export interface OldFile {
  path: string;
  /** Whether the new file begins with all of its bytes, so that replacing it loses nothing. */
  isPrefix(): Promise<boolean>;
  /** Leaves it alone, and has the new file try this path in the same folder. */
  useInstead(path: string): void;
}

/** A file that is whole, verified and flushed, but still at `partPath`. */
export interface VerifiedFile {
  path: string;
  partPath: string;
  size: number;
  sha256: string;
}

export interface PublishOptions {
  /** The file's modification time. */
  modified?: Date;
  /** Whether a different file at the path may be replaced. Default true. */
  replace?: boolean;
  /** Leave a file with the same bytes untouched, and call no hook. Default: unless any file may be replaced unseen. */
  keepEqual?: boolean;
  /** Ends a wait for hashing, for another writer or for a virus scanner. */
  signal?: AbortSignal;
  /** Awaited once the bytes are verified and flushed. If it throws, nothing is published. */
  beforePublish?: (file: VerifiedFile) => void | Promise<void>;
  /** Called after that, once. If it throws, nothing is published. */
  onVerified?: (file: Published) => void;
  /** Awaited just before the rename, if something has the name. It may move that away; if it throws, that stays. */
  beforeReplace?: (old: OldFile) => void | Promise<void>;
  /** A file at the path that is still like this is replaced with no `beforeReplace`, which is quicker. */
  replaceable?: Seen;
}

export interface Leftover {
  keptBytes: number;
  /** The partial should have gone but could not be removed. */
  unsafe: boolean;
}

/** Two pieces disagree about bytes that they share, so one of them is not from this file. */
export class SeamError extends DownloadError {
  constructor(offset: number) {
    super("integrity", `The pieces that meet at byte ${offset} do not match.`);
  }
}

/**
 * Takes a file's bytes in any order, and checks that the pieces belong together.
 *
 * A piece that starts at `offset` first hands the bytes before `offset` to `join`. They are compared with its left
 * neighbour's, at once or when that neighbour arrives, and always before the two count as one run. So everything in
 * `held.prefix` has been proved, and is safe to hash or to send on.
 */
export abstract class Writer {
  held = new RangeSet();
  content: Content = { size: undefined, provenance: undefined };
  protected checksums: readonly Expected[] = [];
  /** Overlaps that wait for their left neighbour, by the offset at which they end. */
  readonly #seams = new Map<number, Buffer>();
  /** Those that are open, and how far each counts as held. */
  readonly #pours = new Map<Pour, number>();

  /** Offsets from here on should not be fetched yet. */
  get horizon(): number {
    return Infinity;
  }

  /** Present while the destination cannot take more; resolves when it can. */
  get congestion(): Promise<void> | undefined {
    return undefined;
  }

  /** Whether the bytes are in a partial already, rather than only in memory. */
  get hasPartial(): boolean {
    return false;
  }

  /** Whether `begin` is still possible. */
  get canStartOver(): boolean {
    return true;
  }

  /** Starts from nothing. `checksums` are what `publish` will demand. */
  begin(content: Content, checksums: Expected | readonly Expected[] = []): void {
    this.keepPrefix(0);
    this.content = content;
    this.checksums = [checksums].flat();
  }

  /** Demands one more checksum, which may come to light only after some bytes are held. */
  expect(checksum: Expected): void {
    this.checksums = [...this.checksums, checksum];
  }

  /** Forgets every byte from `length` on. */
  keepPrefix(length: number): void {
    this.endPours();
    this.forget(length);
    this.held.truncate(length);
    this.#seams.clear();
  }

  /** Throws `SeamError` if `overlap`, the bytes that end at `offset`, contradicts what is held. */
  join(offset: number, overlap: Buffer): void {
    const left = this.held.rangeAt(offset - 1);
    if (left) this.#compare(offset, overlap, left[0]);
    else this.#seams.set(offset, overlap);
  }

  /** Adds bytes that are not held yet, and may keep `bytes` itself. Throws `SeamError` if they contradict a join;
   * call `keepPrefix` or `begin` before writing again. */
  write(offset: number, bytes: Buffer): void {
    const end = offset + bytes.length;
    this.store(offset, bytes);
    for (const [seam, overlap] of this.#seams) {
      if (seam <= offset || seam > end) continue;
      this.#compare(seam, overlap, this.held.rangeAt(offset - 1)?.[0] ?? offset);
      this.#seams.delete(seam);
    }
    this.held.add(offset, end);
    this.advanced();
  }

  /**
   * Lets any thread write the bytes from `offset` on, which nothing else may write until `endPour`. It stops a byte
   * short of `end` and of any seam, so a piece's end always comes through `write`. Undefined if there is no file.
   */
  openPour(offset: number, end: number): Pour | undefined {
    const limit = Math.min(end, ...[...this.#seams.keys()].filter((seam) => seam > offset)) - 1;
    const pour = limit > offset ? this.startPour(offset, limit) : undefined;
    if (pour) this.#pours.set(pour, offset);
    return pour;
  }

  /** Counts what has been poured as held, and returns where that ends. A pour lapses without a call every second. */
  collect(pour: Pour): number {
    const position = this.#hold(pour);
    this.checkPours();
    pour.vouch();
    this.advanced();
    return position;
  }

  /** The same, for the last time. Never throws. */
  endPour(pour: Pour): number {
    pour.stop();
    const position = this.#hold(pour);
    this.#pours.delete(pour);
    return position;
  }

  /** Checks length and checksum, and only then hands the file over. */
  abstract publish(options?: PublishOptions): Promise<Published>;

  /** Makes a `publish` that is still hashing or waiting throw. */
  interrupt(): void {}

  /** Ends without publishing. Never throws. */
  abstract close(options: { keep: boolean }): Promise<Leftover>;

  protected abstract store(offset: number, bytes: Buffer): void;
  protected abstract load(start: number, end: number): Buffer;
  protected abstract forget(from: number): void;
  /** Called after `held` has grown. */
  protected abstract advanced(): void;

  protected startPour(_offset: number, _limit: number): Pour | undefined {
    return undefined;
  }

  protected sawPoured(_bytes: number): void {}

  /** Throws if pouring must not go on. */
  protected checkPours(): void {}

  protected endPours(): void {
    for (const pour of this.#pours.keys()) this.endPour(pour);
  }

  /** The file's length, if every byte is here. */
  protected wholeSize(): number {
    const { prefix, total } = this.held;
    const size = this.content.size ?? total;
    if (prefix === size && total === size) return size;
    throw new DownloadError("integrity", `Got ${total} bytes of a file of ${size}.`);
  }

  #hold(pour: Pour): number {
    const { position } = pour;
    const from = this.#pours.get(pour) ?? position;
    if (from === position) return position;
    this.#pours.set(pour, position);
    this.held.add(from, position);
    this.sawPoured(position - from);
    return position;
  }

  #compare(offset: number, overlap: Buffer, knownFrom: number): void {
    const start = Math.max(knownFrom, offset - overlap.length);
    if (!this.load(start, offset).equals(overlap.subarray(overlap.length - (offset - start)))) {
      throw new SeamError(offset);
    }
  }
}

import fs from "node:fs";
import { dirname } from "node:path";
import { isFlushUnsupported, removeFile } from "@dl/file-claim/internal";
import { errnoOf } from "@dl/paths-errors";
import { lengthOf } from "./digests.js";
import type { Seen, Written } from "./writer.js";

export function makeFolderOf(path: string): void {
  fs.mkdirSync(dirname(path), { recursive: true });
}

/** Where a small file is for the moment between its write and its rename. It has no checkpoint and no claim. */
export const briefName = (part: string): string => `${part}.dl-new`;

/** Tells a file from one that has taken its name, and from itself once edited. */
export function markOf(stats: fs.Stats | undefined): string | undefined {
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

export function isAsSeen(stats: fs.Stats, seen: Seen | undefined): boolean {
  return (
    stats.isFile() && stats.ctimeMs === seen?.ctimeMs && stats.mtimeMs === seen.mtimeMs && stats.size === seen.size
  );
}

/** Runs `create`, and once more after making the folder if that was missing. */
export function inFolderOf<T>(path: string, create: () => T): T {
  try {
    return create();
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
    makeFolderOf(path);
    return create();
  }
}

/**
 * An open file that was never reached through a symlink.
 *
 * Writes are synchronous on purpose. They land in the page cache, which is quicker than a trip to the thread pool,
 * and when the disk is slower than the network they hold the readers back instead of queueing in memory.
 */
export class PartFile {
  #flushing: Promise<unknown> | undefined;
  #closedSize: number | undefined;

  private constructor(
    readonly path: string,
    readonly descriptor: number,
  ) {}

  /** Fails with EEXIST if anything has the name, a dangling symlink included. */
  static create(path: string, mode?: number): PartFile {
    return new PartFile(
      path,
      inFolderOf(path, () => fs.openSync(path, "wx+", mode)),
    );
  }

  /** For a caller that owns the name. */
  static replace(path: string, mode?: number): PartFile {
    removeFile(path);
    return PartFile.create(path, mode);
  }

  /** Undefined unless a plain file of at least `length` bytes is there, with no other name. */
  static reopen(path: string, length: number): PartFile | undefined {
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.nlink > 1 || stats.size < length) return undefined;
    return new PartFile(path, fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW));
  }

  /** For reading only. Undefined unless a plain file is there that can be read. */
  static inspect(path: string): PartFile | undefined {
    try {
      return fs.lstatSync(path).isFile() ? new PartFile(path, fs.openSync(path, "r")) : undefined;
    } catch {
      return undefined;
    }
  }

  write(offset: number, chunks: readonly Buffer[]): void {
    const length = lengthOf(chunks);
    const written = length === 0 ? 0 : fs.writevSync(this.descriptor, chunks, offset);
    // A write that fills the disk is short, and only the next one reports why.
    if (written < length) this.write(offset + written, [Buffer.concat(chunks).subarray(written)]);
  }

  read(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, fs.readSync(this.descriptor, bytes, 0, bytes.length, start));
  }

  truncate(length: number): void {
    fs.ftruncateSync(this.descriptor, length);
  }

  /** Best effort: some mounts refuse it, and the bytes matter more. */
  setModified(time: Date): void {
    try {
      fs.futimesSync(this.descriptor, Date.now() / 1000, time);
    } catch {}
  }

  /** Once a flush has failed, all later ones do: Linux reports a lost write once, then calls the pages clean. */
  flush(): Promise<unknown> {
    const flushed = new Promise<void>((resolve, reject) => {
      fs.fdatasync(this.descriptor, (error) => (error && !isFlushUnsupported(error) ? reject(error) : resolve()));
    });
    this.#flushing = this.#flushing ? Promise.all([this.#flushing, flushed]) : flushed;
    return this.#flushing;
  }

  /** Resolves when no flush is using the descriptor. */
  async idle(): Promise<void> {
    await this.#flushing?.catch(() => {});
  }

  written(): Written {
    const { size, mtimeMs } = fs.fstatSync(this.descriptor);
    return { size, mtimeMs };
  }

  /** Whether the name still leads to this file. FAT and FUSE may renumber a closed one, so then its size must do. */
  hasItsName(): boolean {
    const found = fs.lstatSync(this.path, { throwIfNoEntry: false });
    if (!found?.isFile()) return false;
    return this.isOpen ? found.ino === fs.fstatSync(this.descriptor).ino : found.size === this.#closedSize;
  }

  get isOpen(): boolean {
    return this.#closedSize === undefined;
  }

  close(): void {
    if (!this.isOpen) return;
    this.#closedSize = this.written().size;
    fs.closeSync(this.descriptor);
  }
}

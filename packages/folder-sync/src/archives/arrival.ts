import { closeSync, openSync, readSync, statSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { DownloadError, errnoOf } from "@dl/paths-errors";
import { type ArchiveBytes, chunksOf } from "@dl/unpack/internal";

/** What is on disk of one file. */
interface ArrivingFile {
  path?: string;
  /** How much of its start may be read. */
  length: number;
  isWhole: boolean;
}

/** The files that make up an archive, joined, while they are being downloaded. A read waits for its first byte. */
export class Arrival implements ArchiveBytes {
  readonly #parts: ArrivingFile[];
  #waiting: Array<() => void> = [];
  #isBroken = false;

  constructor(count: number) {
    this.#parts = Array.from({ length: count }, () => ({ length: 0, isWhole: false }));
  }

  static of(paths: readonly string[]): Arrival {
    const arrival = new Arrival(paths.length);
    for (const [index, path] of paths.entries()) arrival.complete(index, path);
    return arrival;
  }

  /** Whether it has stopped giving bytes, and what it gave before is worth nothing. */
  get isBroken(): boolean {
    return this.#isBroken;
  }

  /** So far. */
  get size(): number {
    return this.#parts.reduce((sum, { length }) => sum + length, 0);
  }

  /** Where each file begins, once all are whole. */
  get starts(): number[] {
    let end = 0;
    return this.#parts.map(({ length }) => {
      end += length;
      return end - length;
    });
  }

  chunks(): AsyncIterable<Buffer> {
    return chunksOf(this);
  }

  /** For a job's `onPrefix`. */
  grow(index: number, path: string, length: number): void {
    this.#set(index, { path, length, isWhole: false });
  }

  complete(index: number, path: string): void {
    this.#set(index, { path, length: statSync(path).size, isWhole: true });
  }

  break(): void {
    this.#isBroken = true;
    this.#wake();
  }

  async read(start: number, length: number): Promise<Buffer> {
    // The read itself is from the page cache, and would never let the sockets have their turn.
    await nextTurn();
    while (!this.#isBroken) {
      const bytes = this.#readNow(start, length);
      if (bytes) return bytes;
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    throw new DownloadError("cancelled", "The archive's download has stopped or started over.");
  }

  #readNow(start: number, most: number): Buffer | undefined {
    let position = start;
    for (const { path = "", length, isWhole } of this.#parts) {
      if (position < length) return readFrom(path, position, Math.min(most, length - position), isWhole);
      if (!isWhole) return undefined;
      position -= length;
    }
    return Buffer.alloc(0);
  }

  #set(index: number, part: ArrivingFile): void {
    if (part.length < (this.#parts[index] as ArrivingFile).length) this.#isBroken = true;
    this.#parts[index] = part;
    this.#wake();
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}

/** Opens the file each time, so that it may be renamed at any other. Undefined for a partial that just has been. */
function readFrom(path: string, position: number, length: number, isWhole: boolean): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } catch (error) {
    if (isWhole || errnoOf(error) !== "ENOENT") throw error;
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

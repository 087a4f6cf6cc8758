import { freeMemory } from "./free-memory.js";
import type { PartFile } from "./part-file.js";
import { type ByteRange, RangeSet } from "./range-set.js";

/** TLS delivers 16 KiB at a time, and a system call for each costs a fifth of a fast download. */
const RUN_BYTES = 256 * 1024;
const RUN_CHUNKS = 256;

interface Run {
  start: number;
  chunks: Buffer[];
}

/** Gathers consecutive chunks into larger writes. A run that cannot be written stays pending. */
export class WriteBuffer {
  readonly #runsByEnd = new Map<number, Run>();
  #furthest = 0;
  #written: Buffer[] = [];

  constructor(
    private readonly file: PartFile,
    private readonly ownsBuffers: boolean,
  ) {}

  add(offset: number, bytes: Buffer): void {
    // Not sooner, since the caller may still have been looking at the last of them. After a failed seam check it may
    // also be writing one of them again.
    if (this.#written.length > 0) freeMemory(this.#written.splice(0).filter(({ buffer }) => buffer !== bytes.buffer));
    // Some disks fill a gap with zeros inside the write, so a far piece must not overtake nearer ones that wait here.
    if (offset > this.#furthest) this.drain();
    this.#furthest = Math.max(this.#furthest, offset + bytes.length);
    const run = this.#runsByEnd.get(offset) ?? { start: offset, chunks: [] };
    const end = offset + bytes.length;
    this.#runsByEnd.delete(offset);
    run.chunks.push(bytes);
    this.#runsByEnd.set(end, run);
    if (end - run.start >= RUN_BYTES || run.chunks.length >= RUN_CHUNKS) this.#write(end, run);
  }

  /** Writes every run that has bytes before `offset`. */
  drain(offset = Infinity): void {
    for (const [end, run] of this.#runsByEnd) if (run.start < offset) this.#write(end, run);
  }

  /** `ranges` without what has not reached the file. */
  written(ranges: readonly ByteRange[]): ByteRange[] {
    const missing = new RangeSet(new RangeSet(ranges).gaps(Infinity));
    for (const [end, { start }] of this.#runsByEnd) missing.add(start, end);
    return missing.gaps(Infinity);
  }

  #write(end: number, { start, chunks }: Run): void {
    this.file.write(start, chunks);
    this.#runsByEnd.delete(end);
    if (this.ownsBuffers) this.#written.push(...chunks);
  }
}

import { freeMemory } from "./free-memory.js";
import type { PartFile } from "./part-file.js";
import { type ByteRange, RangeSet } from "./range-set.js";

/** TLS delivers 16 KiB at a time, and a system call for each costs a fifth of a fast download. */
const SPAN_BYTES = 256 * 1024;
const SPAN_CHUNKS = 256;

interface PendingWrite {
  start: number;
  chunks: Buffer[];
}

/** Gathers consecutive chunks into larger writes. A span that cannot be written stays pending. */
export class WriteBuffer {
  readonly #spansByEnd = new Map<number, PendingWrite>();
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
    const span = this.#spansByEnd.get(offset) ?? { start: offset, chunks: [] };
    const end = offset + bytes.length;
    this.#spansByEnd.delete(offset);
    span.chunks.push(bytes);
    this.#spansByEnd.set(end, span);
    if (end - span.start >= SPAN_BYTES || span.chunks.length >= SPAN_CHUNKS) this.#write(end, span);
  }

  /** Writes every span that has bytes before `offset`. */
  drain(offset = Infinity): void {
    for (const [end, span] of this.#spansByEnd) if (span.start < offset) this.#write(end, span);
  }

  /** `ranges` without what has not reached the file. */
  written(ranges: readonly ByteRange[]): ByteRange[] {
    const missing = new RangeSet(new RangeSet(ranges).gaps(Infinity));
    for (const [end, { start }] of this.#spansByEnd) missing.add(start, end);
    return missing.gaps(Infinity);
  }

  #write(end: number, { start, chunks }: PendingWrite): void {
    this.file.write(start, chunks);
    this.#spansByEnd.delete(end);
    if (this.ownsBuffers) this.#written.push(...chunks);
  }
}

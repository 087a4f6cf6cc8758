import { cutShort } from "./errors.js";
import type { ArchiveBytes } from "./member.js";

export const CHUNK_BYTES = 1024 * 1024;
const SIP_BYTES = 8 * 1024;

/** A source's bytes from `start`, up to `end` or its own. */
export async function* chunksOf(source: ArchiveBytes, start = 0, end = Infinity): AsyncGenerator<Buffer> {
  for (let position = start; position < end; ) {
    const chunk = await source.read(position, Math.min(CHUNK_BYTES, end - position));
    if (chunk.length === 0 && end === Infinity) return;
    if (chunk.length === 0) throw cutShort();
    position += chunk.length;
    yield chunk;
  }
}

export function bytesAt(source: ArchiveBytes, start: number, length: number): Promise<Buffer> {
  return new ByteReader(chunksOf(source, start, start + length)).exactly(length);
}

/** For a reader that wants only the first few bytes, and would waste a decoder's work on the rest of a large chunk. */
export function sipsOf(source: ArchiveBytes): AsyncGenerator<Buffer> {
  return chunksOf({ read: (start, length) => source.read(start, Math.min(length, SIP_BYTES)) });
}

/** Hands out a stream of chunks in the lengths that a parser asks for. */
export class ByteReader {
  position = 0;
  #chunk: Buffer = Buffer.alloc(0);
  #offset = 0;

  constructor(private readonly chunks: AsyncIterator<Buffer>) {}

  /** Shorter only at the end. */
  async upTo(length: number): Promise<Buffer> {
    if (this.#chunk.length - this.#offset >= length) return this.#cut(length);
    const pieces: Buffer[] = [];
    for (const end = this.position + length; this.position < end && (await this.#fill()); ) {
      pieces.push(this.#cut(end - this.position));
    }
    return Buffer.concat(pieces);
  }

  /** As `upTo`, but the bytes are still to be read. */
  async peek(length: number): Promise<Buffer> {
    const bytes = await this.upTo(length);
    if (this.#offset >= bytes.length) this.#offset -= bytes.length;
    else [this.#chunk, this.#offset] = [Buffer.concat([bytes, this.#chunk.subarray(this.#offset)]), 0];
    this.position -= bytes.length;
    return bytes;
  }

  /** All that is left, with no copying. */
  async *rest(): AsyncGenerator<Buffer> {
    try {
      while (await this.#fill()) yield this.#cut(Infinity);
    } finally {
      await this.close();
    }
  }

  async exactly(length: number): Promise<Buffer> {
    const bytes = await this.upTo(length);
    if (bytes.length < length) throw cutShort();
    return bytes;
  }

  /** The next `length` bytes, with no copying. */
  async *stream(length: number): AsyncGenerator<Buffer> {
    for (const end = this.position + length; this.position < end; ) {
      if (!(await this.#fill())) throw cutShort();
      yield this.#cut(end - this.position);
    }
  }

  async skipTo(position: number): Promise<void> {
    while (this.position < position) {
      if (!(await this.#fill())) throw cutShort();
      this.#cut(position - this.position);
    }
  }

  async close(): Promise<void> {
    await this.chunks.return?.();
  }

  async #fill(): Promise<boolean> {
    while (this.#offset === this.#chunk.length) {
      const next = await this.chunks.next();
      if (next.done) return false;
      [this.#chunk, this.#offset] = [next.value, 0];
    }
    return true;
  }

  #cut(most: number): Buffer {
    const piece = this.#chunk.subarray(this.#offset, this.#offset + most);
    this.#offset += piece.length;
    this.position += piece.length;
    return piece;
  }
}

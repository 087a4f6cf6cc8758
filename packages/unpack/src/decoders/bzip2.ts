import { setImmediate as nextTurn } from "node:timers/promises";
import bitsOf from "unbzip2-stream/lib/bit_iterator.js";
import bzip2 from "unbzip2-stream/lib/bzip2.js";
import { CHUNK_BYTES } from "../byte-reader.js";
import { cutShort } from "../errors.js";

/** The most that one block of bzip2 takes, compressed or before its runs are expanded. */
const BZIP2_BLOCK_BYTES = 1_000_000;

/** A block at a time, where the library's own stream would decode all that it holds at once. */
export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const work = new Int32Array(BZIP2_BLOCK_BYTES);
  const waiting: Buffer[] = [];
  let bits: ReturnType<typeof bitsOf> | undefined;
  let received = 0;
  /** Null between streams. */
  let crc: number | null = null;
  let level = 0;
  /** bsdtar pads what it writes to a pipe. */
  let trailingZeros = 0;

  async function* decodeDownTo(spareBytes: number): AsyncGenerator<Buffer> {
    while (received - (bits?.bytesRead ?? 0) > spareBytes) {
      bits ??= bitsOf(() => waiting.shift());
      if (crc === null && received - bits.bytesRead <= trailingZeros) return;
      if (crc === null) level = bzip2.header(bits);
      const full: Buffer[] = [];
      let [chunk, length] = [Buffer.allocUnsafe(CHUNK_BYTES), 0];
      const put = (byte: number): void => {
        chunk[length++] = byte;
        if (length < CHUNK_BYTES) return;
        full.push(chunk);
        [chunk, length] = [Buffer.allocUnsafe(CHUNK_BYTES), 0];
      };
      crc = bzip2.decompress(bits, put, work, level * 100_000, crc ?? 0);
      yield* [...full, chunk.subarray(0, length)];
      await nextTurn();
    }
  }

  for await (const chunk of input) {
    waiting.push(chunk);
    received += chunk.length;
    const content = chunk.findLastIndex((byte) => byte !== 0) + 1;
    trailingZeros = chunk.length - content + (content > 0 ? 0 : trailingZeros);
    yield* decodeDownTo(BZIP2_BLOCK_BYTES);
  }
  try {
    yield* decodeDownTo(0);
  } catch (error) {
    // What reading past the end throws.
    throw error instanceof TypeError ? cutShort() : error;
  }
  if (crc !== null) throw cutShort();
}

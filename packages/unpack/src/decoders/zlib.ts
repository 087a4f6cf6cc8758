import { on } from "node:events";
import { pipeline, type Transform } from "node:stream";
import { createGunzip, type Gunzip } from "node:zlib";
import { CHUNK_BYTES } from "../byte-reader.js";
import { bytesAfterGzip } from "../errors.js";

/** zlib works on the thread pool, and may run this far ahead of its reader. */
const CHUNKS_AHEAD = 4;

/** By events, since a stream's own iterator copies all the chunks that are waiting into one. */
export async function* throughZlib(
  input: AsyncIterable<Buffer>,
  create: (options: object) => Transform,
): AsyncGenerator<Buffer> {
  const stream = create({ chunkSize: CHUNK_BYTES });
  pipeline(input, stream, () => {});
  try {
    for await (const [chunk] of on(stream, "data", { close: ["end"], highWaterMark: CHUNKS_AHEAD })) yield chunk;
  } finally {
    stream.destroy();
  }
}

/** zlib stops at a zero after a stream, and would drop in silence whatever follows such padding. */
export async function* gunzip(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [length, unpadded] = [0, 0];
  async function* measuring(): AsyncGenerator<Buffer> {
    for await (const chunk of input) {
      const last = chunk.findLastIndex((byte) => byte !== 0);
      if (last >= 0) unpadded = length + last + 1;
      length += chunk.length;
      yield chunk;
    }
  }
  const chunks = measuring();
  // With no `return`, so that the rest can be read once zlib has let go.
  const lent = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
  let stream!: Gunzip;
  try {
    yield* throughZlib(lent, (options) => (stream = createGunzip(options)));
    while (unpadded <= stream.bytesWritten) if ((await chunks.next()).done) break;
    if (unpadded > stream.bytesWritten) throw bytesAfterGzip();
  } finally {
    chunks.return(undefined).catch(() => {});
  }
}

import { on } from "node:events";
import { pipeline, type Transform } from "node:stream";
import { CHUNK_BYTES } from "../byte-reader.js";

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

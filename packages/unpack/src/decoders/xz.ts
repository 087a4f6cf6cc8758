import { setImmediate as nextTurn } from "node:timers/promises";
import xz from "xz-decompress";

export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of new xz.XzReadableStream(ReadableStream.from(input))) {
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    await nextTurn();
  }
}

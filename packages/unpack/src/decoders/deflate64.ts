// @ts-nocheck: The library exports its decoder only inside a zip reader of its own, so these files have no types.
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  DecompressionStreamZlib,
  initModule,
} from "../../node_modules/@zip.js/zip.js/lib/core/streams/zlib-wasm/zlib-streams-loader.js";
import { configureZlibModule } from "../../node_modules/@zip.js/zip.js/lib/core/zlib-streams-inline.js";

/** It expands all of a piece at once, at worst some 20,000 times. */
const PIECE_BYTES = 8 * 1024;

let loading: Promise<void> | undefined;

export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  loading ??= new Promise((resolve) => configureZlibModule(({ wasmURI }) => resolve(initModule(wasmURI(), {}))));
  await loading;
  async function* pieces(): AsyncGenerator<Buffer> {
    for await (const chunk of input) {
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield chunk.subarray(at, at + PIECE_BYTES);
      await nextTurn();
    }
  }
  for await (const chunk of ReadableStream.from(pieces()).pipeThrough(new DecompressionStreamZlib("deflate64-raw"))) {
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  }
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { DownloadError } from "@dl/paths-errors";
import xz from "xz-decompress";

/** The library's codes for a dictionary over 64 MiB, and for a filter or a check that it lacks. */
const UNSUPPORTED = /error code [2346]$/;

export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of new xz.XzReadableStream(ReadableStream.from(input))) {
      yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      await nextTurn();
    }
  } catch (error) {
    if (!(error instanceof Error && UNSUPPORTED.test(error.message))) throw error;
    throw new DownloadError("validation", "The archive uses settings of xz that only the xz program can unpack.", {
      hint: "Install it, and run again.",
    });
  }
}

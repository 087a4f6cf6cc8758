import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { DownloadError } from "@dl/paths-errors";
import { throughProgram } from "./program.js";
import { throughZlib } from "./zlib.js";
import { framesOf } from "./zstd-frames.js";

/** Large datasets are packed with a window of 2 GiB. 100 is `ZSTD_d_windowLogMax`. */
const LONGEST_WINDOW = { option: "--long=31", params: { 100: 31 } };

export function decode(input: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  async function* frames(): AsyncGenerator<Buffer> {
    for await (const frame of framesOf(input)) yield* frame;
  }
  return throughProgram(["zstd", LONGEST_WINDOW.option], frames(), () => decodeInNode(input));
}

async function* decodeInNode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Transform };
  if (!createZstdDecompress) {
    throw new DownloadError("validation", "Unpacking zstd takes the zstd program, or Node 22.15 or later.", {
      hint: "Install either, and run again.",
    });
  }
  const { params } = LONGEST_WINDOW;
  for await (const frame of framesOf(input)) {
    yield* throughZlib(frame, (options) => createZstdDecompress({ ...options, params }));
  }
}

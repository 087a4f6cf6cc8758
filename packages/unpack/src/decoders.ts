import { spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline, Readable, type Transform } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import zlib from "node:zlib";
import { DownloadError } from "@dl/paths-errors";
import bitsOf from "unbzip2-stream/lib/bit_iterator.js";
import bzip2 from "unbzip2-stream/lib/bzip2.js";
import xz from "xz-decompress";
import { CHUNK_BYTES } from "./byte-reader.js";
import { cutShort, damaged } from "./errors.js";

/** Ends without an error only if the format's own checks have passed. Holds little, however far the input expands. */
export type Decoder = (input: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

// The stream works on the thread pool, and may run this far ahead of its reader.
const ZLIB_OPTIONS = { chunkSize: CHUNK_BYTES, highWaterMark: 4 * CHUNK_BYTES };

const through = (input: AsyncIterable<Buffer>, stream: Transform): Transform => pipeline(input, stream, () => {});

export const gunzip: Decoder = (input) => through(input, zlib.createGunzip(ZLIB_OPTIONS));

export const inflate: Decoder = (input) => through(input, zlib.createInflateRaw(ZLIB_OPTIONS));

export async function* unxz(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of new xz.XzReadableStream(ReadableStream.from(input))) {
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    await nextTurn();
  }
}

/** The most that one block of bzip2 takes, compressed or before its runs are expanded. */
const BZIP2_BLOCK_BYTES = 1_000_000;

/** A block at a time, where the library's own stream would decode all that it holds at once. */
export async function* bunzip2(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const work = new Int32Array(BZIP2_BLOCK_BYTES);
  const waiting: Buffer[] = [];
  let bits: ReturnType<typeof bitsOf> | undefined;
  let received = 0;
  /** Null between streams. */
  let crc: number | null = null;
  let level = 0;

  async function* decodeDownTo(spareBytes: number): AsyncGenerator<Buffer> {
    while (received - (bits?.bytesRead ?? 0) > spareBytes) {
      bits ??= bitsOf(() => waiting.shift());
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

/** The system's program comes first: it has a core of its own, and takes the long windows that large datasets use. */
export async function* unzstd(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const child = spawn("zstd", ["--decompress", "--stdout", "--quiet", "--long=31"], { windowsHide: true });
  if (!(await once(child, "spawn").catch(() => undefined))) return yield* unzstdInNode(input);
  const ending = Promise.all([once(child, "close"), text(child.stderr)]);
  const feed = Readable.from(input, { objectMode: false });
  feed.on("error", (error) => child.stdout.destroy(error));
  // It stops reading when it finds damage, which its status then reports.
  feed.pipe(child.stdin).on("error", () => {});
  try {
    yield* child.stdout;
    const [[status], complaint] = await ending;
    if (status !== 0)
      throw damaged(
        `zstd says "${complaint
          .replace(/^.*?: /, "")
          .replace(/\s+/g, " ")
          .trim()}"`,
      );
  } finally {
    feed.destroy();
    child.kill();
  }
}

function unzstdInNode(input: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Transform };
  if (createZstdDecompress) return through(input, createZstdDecompress(ZLIB_OPTIONS));
  throw new DownloadError("validation", "Unpacking zstd takes the zstd program, or Node 22.15 or later.", {
    hint: "Install either, and run again.",
  });
}

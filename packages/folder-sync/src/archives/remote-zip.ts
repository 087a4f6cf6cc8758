import type { Entry } from "@dl/manifest";
import { isDownloadError } from "@dl/paths-errors";
import type { RangeResult, Slices } from "@dl/transfer";
import { type ArchiveBytes, TAIL_BYTES, Zip } from "@dl/unpack/internal";
import type { ReadRange } from "../transfers.js";

/** A long directory comes in pieces of at least this size, side by side. */
const PIECE_BYTES = 128 * 1024;
const MOST_PIECES = 8;
/** What the directory takes of a zip whose members are of about 20 KiB. */
const DIRECTORY_SHARE = 1 / 180;
const LONGEST_READ_BYTES = 32 * 1024 * 1024;
/** What a server that does not serve ranges leads to. Anything else would fail the whole file too. */
const REFUSALS = ["integrity", "http_client", "forbidden", "validation"];

/** One version of a zip on its server. */
export class RemoteZip implements ArchiveBytes {
  #held: { start: number; bytes: Buffer };

  private constructor(
    private readonly readRange: ReadRange,
    start: number,
    readonly first: RangeResult,
  ) {
    this.#held = { start, bytes: first.body };
  }

  /** With one request. Undefined if ranges of it cannot be had, or it is not of the `size` that is expected. */
  static async find(readRange: ReadRange, { size }: Pick<Entry, "size">): Promise<RemoteZip | undefined> {
    const start = Math.max(0, (size ?? 0) - TAIL_BYTES);
    try {
      const first = await readRange({ start, end: size ?? 1 });
      return first.size === (size ?? first.size) ? new RemoteZip(readRange, start, first) : undefined;
    } catch (error) {
      if (isDownloadError(error) && REFUSALS.includes(error.code)) return undefined;
      throw error;
    }
  }

  async open(): Promise<Zip> {
    const { size } = this.first;
    // Where a request for the end is needed anyway, it is likely to bring the whole directory.
    if (this.#held.start + this.#held.bytes.length < size) {
      const start = Math.max(
        0,
        size - Math.max(TAIL_BYTES, Math.min(MOST_PIECES * PIECE_BYTES, Math.floor(size * DIRECTORY_SHARE))),
      );
      this.#held = { start, bytes: await this.read(start, size - start) };
    }
    return Zip.open(this, size);
  }

  async read(start: number, most: number): Promise<Buffer> {
    const { size, version } = this.first;
    const body = this.#held.bytes;
    const length = Math.min(most, size - start, LONGEST_READ_BYTES);
    const offset = start - this.#held.start;
    if (offset >= 0 && offset + length <= body.length) return body.subarray(offset, offset + length);
    const step = Math.max(PIECE_BYTES, Math.ceil(length / MOST_PIECES));
    const pieces = Array.from({ length: Math.ceil(length / step) }, (_, index) =>
      this.readRange({ start: start + index * step, end: start + Math.min(length, (index + 1) * step), version }),
    );
    return Buffer.concat((await Promise.all(pieces)).map((piece) => piece.body));
  }
}

/** Reads a zip's bytes by their own offsets from a file that holds only some ranges of it, joined. */
export function unsliced(joined: ArchiveBytes, ranges: Slices["ranges"]): ArchiveBytes {
  let [index, before] = [0, 0];
  return {
    async read(position, most) {
      // Members are nearly always read in order.
      if (position < (ranges[index]?.[0] ?? Infinity)) [index, before] = [0, 0];
      for (; index < ranges.length; index++) {
        const [start, end] = ranges[index] as [number, number];
        if (position < start) break;
        if (position < end) return joined.read(before + position - start, Math.min(most, end - position));
        before += end - start;
      }
      return Buffer.alloc(0);
    },
  };
}

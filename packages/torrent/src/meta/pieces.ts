import { createHash } from "node:crypto";
import { HASH_BYTES, type Metainfo } from "./metainfo.js";

/** The part of one file that lies in a piece. */
export interface Span {
  file: number;
  /** In the file. */
  position: number;
  /** In the piece. */
  start: number;
  end: number;
}

export function pieceSize({ info, length }: Metainfo, piece: number): number {
  return Math.min(info.content.pieceLength, length - piece * info.content.pieceLength);
}

/** In order. What they leave out of the piece is padding. */
export function spansOf(metainfo: Metainfo, piece: number): Span[] {
  const { offsets } = metainfo;
  const { files, pieceLength } = metainfo.info.content;
  const base = piece * pieceLength;
  const size = pieceSize(metainfo, piece);
  let first = 0;
  for (let after = offsets.length; after - first > 1; ) {
    const middle = (first + after) >>> 1;
    if ((offsets[middle] as number) <= base) first = middle;
    else after = middle;
  }
  const spans: Span[] = [];
  for (let file = first; (offsets[file] ?? Infinity) < base + size; file++) {
    const offset = (offsets[file] as number) - base;
    const start = Math.max(0, offset);
    const end = Math.min(size, offset + (files[file]?.size ?? 0));
    if (start < end) spans.push({ file, position: start - offset, start, end });
  }
  return spans;
}

export const sha1 = (bytes: Uint8Array): Buffer => createHash("sha1").update(bytes).digest();

export function isGenuine({ hashes }: Metainfo, piece: number, bytes: Uint8Array): boolean {
  return sha1(bytes).equals(hashes.subarray(piece * HASH_BYTES, (piece + 1) * HASH_BYTES));
}

/** In hexadecimal, with the first piece in the highest bit. */
export function bitfieldOf(pieceCount: number, has: (piece: number) => boolean): string {
  const bits = Buffer.alloc(Math.ceil(pieceCount / 8));
  for (let piece = 0; piece < pieceCount; piece++) {
    if (has(piece)) bits[piece >> 3] = (bits[piece >> 3] as number) | (0x80 >> (piece & 7));
  }
  return bits.toString("hex");
}

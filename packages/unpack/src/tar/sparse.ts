// Files with holes, which bsdtar stores this way unasked, and GNU tar under --sparse.
import { type ByteReader, CHUNK_BYTES } from "../byte-reader.js";
import { malformed, refused } from "../errors.js";

export const BLOCK_BYTES = 512;
const LONGEST_MAP = 4_000_000;

/** The offset and the length of each stretch that is stored, in turn. */
type SparseMap = number[];

/** A field of 12 bytes: octal, or binary if its first bit is set. */
export function numberAt(block: Buffer, at: number): number {
  if ((block[at] as number) >= 0x80) return Number(block.readBigUInt64BE(at + 4));
  return Number.parseInt(block.toString("latin1", at, at + 12), 8) || 0;
}

/** GNU's own format has four stretches in the header, and 21 in each block that follows it. */
export async function readGnuMap(header: Buffer, reader: ByteReader): Promise<SparseMap> {
  const map: SparseMap = [];
  for (let [block, start, end] = [header, 386, 482]; ; [block, start, end] = [await nextBlock(reader, map), 0, 504]) {
    for (let at = start; at < end && block[at] !== 0; at += 12) map.push(numberAt(block, at));
    if (block[end] === 0) return map;
  }
}

/** In pax's, the data begins with the count of stretches and then the map, a number to a line. */
export async function readPaxMap(reader: ByteReader): Promise<SparseMap> {
  const numbers: number[] = [];
  for (let rest = ""; numbers.length <= 2 * (numbers[0] ?? 0); ) {
    const lines = (rest + (await nextBlock(reader, numbers)).toString("latin1")).split("\n");
    rest = lines.pop() ?? "";
    if (lines.length === 0) throw malformed("a sparse file has no map");
    numbers.push(...lines.filter((line) => !line.startsWith("#")).map(Number));
  }
  if (!Number.isInteger(numbers[0])) throw malformed("a sparse file has no map");
  return numbers.slice(1, 1 + 2 * (numbers[0] as number));
}

function nextBlock(reader: ByteReader, map: SparseMap): Promise<Buffer> {
  if (map.length > LONGEST_MAP) throw refused(`a sparse file has over ${LONGEST_MAP / 2e6} million holes`);
  return reader.exactly(BLOCK_BYTES);
}

let zeros: Buffer | undefined;

/** Whether a chunk of a file's body is zeros that a writer may skip. */
export function isHole(chunk: Buffer): boolean {
  return chunk.buffer === zeros?.buffer;
}

export async function* fillHoles(reader: ByteReader, map: SparseMap, size: number): AsyncGenerator<Buffer> {
  zeros ??= Buffer.alloc(CHUNK_BYTES);
  for (let index = 0, position = 0; index <= map.length; index += 2) {
    const [start, length] = [map[index] ?? size, map[index + 1] ?? 0];
    const isSound = Number.isInteger(start + length) && start >= position && length >= 0 && start + length <= size;
    if (!isSound) throw malformed("a sparse file's map is out of order");
    for (; position < start; position += zeros.length) yield zeros.subarray(0, start - position);
    yield* reader.stream(length);
    position = start + length;
  }
}

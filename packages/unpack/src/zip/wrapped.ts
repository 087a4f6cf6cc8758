// macOS has written zips of over 4 GiB with only the low 32 bits of each offset and size.
import { bytesAt } from "../byte-reader.js";
import { malformed } from "../errors.js";
import type { ArchiveBytes } from "../member.js";
import { WRAP } from "./end.js";
import { HEADER_BYTES, isHeaderOf } from "./header.js";

/** Each member's true offset, and then the directory's. They are stored in the directory's order, with no gaps. */
export async function unwrappedOffsets(
  entries: Iterable<{ offset: number; packedSize: number; rawName: Buffer }>,
  end: number,
  source: ArchiveBytes,
): Promise<number[]> {
  const [offsets, names]: [number[], Buffer[]] = [[], []];
  let earliest = 0;
  const next = (low: number): number => low + Math.ceil((earliest - low) / WRAP) * WRAP;
  for (const { offset, packedSize, rawName } of entries) {
    names.push(rawName);
    offsets.push(next(offset));
    earliest = next(offset) + packedSize;
  }
  offsets.push(next(end % WRAP));

  /** A member of over 4 GiB puts all that follow further on. Only their headers show which one it is. */
  async function shift(first: number, last: number, least: number, most: number): Promise<void> {
    if (last - first < 2) return;
    const middle = (first + last) >> 1;
    const [offset, name] = [offsets[middle] as number, names[middle] as Buffer];
    let by = least;
    while (by < most && !isHeaderOf(name, await bytesAt(source, offset + by, HEADER_BYTES + name.length))) by += WRAP;
    offsets[middle] = offset + by;
    await shift(first, middle, least, by);
    await shift(middle, last, by, most);
  }
  const missing = end - (offsets.at(-1) as number);
  if (missing < 0) throw malformed("its members overlap");
  await shift(0, names.length, 0, missing);
  return offsets.with(-1, end);
}

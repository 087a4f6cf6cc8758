import { DownloadError, printable } from "@dl/paths-errors";
import { digestOf } from "./digest.js";
import type { Entry } from "./entry.js";

/** Share `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** Reads `K/N`. Throws a `validation` error for anything else. */
export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d{1,9})\s*\/\s*(\d{1,9})\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new DownloadError("validation", `"${printable(text)}" is not a shard.`, {
    hint: "Give K/N with K from 1 to N, such as 1/4.",
  });
}

/** Depends on the key or URL alone, so an entry stays in its shard when the list is edited, sorted, or cut to its failures. */
export function isInShard({ url, key = url }: Pick<Entry, "url" | "key">, { index, count }: Shard): boolean {
  return Number.parseInt(digestOf(key).slice(0, 8), 16) % count === index - 1;
}

/** What a request costs, as bytes, so that empty files are shared out too. */
const FILE_COST_BYTES = 64 * 1024;

/** A shard's entries, in their order, where every shard sees the same ones. The largest goes to the least loaded. */
export function shareBySize<E extends Entry>(entries: readonly E[], { index, count }: Shard): E[] {
  const weighed = entries.map((entry) => ({ entry, bytes: bytesOf(entry) + FILE_COST_BYTES }));
  weighed.sort((a, b) => b.bytes - a.bytes || (a.entry.path < b.entry.path ? -1 : 1));
  // The least loaded is last.
  const loads = Array.from({ length: Math.min(count, entries.length) }, (_, at) => ({
    index: at + 1,
    bytes: 0,
  })).reverse();
  const own = new Set<E>();
  for (const { entry, bytes } of weighed) {
    const least = loads.pop() as (typeof loads)[number];
    if (least.index === index) own.add(entry);
    least.bytes += bytes;
    let [place, end] = [0, loads.length];
    while (place < end) {
      const middle = (place + end) >>> 1;
      if ((loads[middle]?.bytes as number) >= least.bytes) place = middle + 1;
      else end = middle;
    }
    loads.splice(place, 0, least);
  }
  return entries.filter((entry) => own.has(entry));
}

/** Of an archive that is read in ranges, only the members count. */
function bytesOf({ size = 0, checksum, unpack }: Entry): number {
  const pieces = checksum ? undefined : (unpack?.parts ?? unpack?.pinned);
  return pieces?.reduce((sum, piece) => sum + (piece.size ?? 0), 0) ?? size;
}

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

import { refused } from "./errors.js";

/** ImageNet-21k, in one tar, has 14 million. */
const MOST_MEMBERS = 20_000_000;
const GiB = 1024 ** 3;
/** Any archive may unpack to this much. Beyond it, real data stays far below the ratio. */
const FREE_BYTES = 8 * GiB;
const MOST_EXPANSION = 1000;
/** Above what any disk takes for a path or a link's target. */
export const LONGEST_NAME_BYTES = 32 * 1024;

export function checkCount(members: number): void {
  if (members > MOST_MEMBERS) throw refused(`it has more than ${MOST_MEMBERS / 1e6} million members`);
}

export function checkExpansion(unpackedBytes: number, archiveBytes: number): void {
  if (unpackedBytes <= Math.max(FREE_BYTES, archiveBytes * MOST_EXPANSION)) return;
  throw refused(`it expands to over ${FREE_BYTES / GiB} GiB, and to over ${MOST_EXPANSION} times its own size`);
}

import { refused } from "./errors.js";

/** ImageNet-21k, in one tar, has 14 million. */
const MOST_MEMBERS = 20_000_000;
const GiB = 1024 ** 3;
/** Any archive may unpack to this much. Beyond it, real data stays far below the ratio. */
const FREE_BYTES = 8 * GiB;
const MOST_EXPANSION = 1000;
/** The holes of sparse files take no room, but they take time to hash. */
const MOST_HOLE_BYTES = 1024 * GiB;
/** Above what any disk takes for a path or a link's target. */
export const LONGEST_NAME_BYTES = 32 * 1024;

export function checkCount(members: number): void {
  if (members > MOST_MEMBERS) throw refused(`it has more than ${MOST_MEMBERS / 1e6} million members`);
}

export function checkHoles(bytes: number): void {
  if (bytes > MOST_HOLE_BYTES) throw refused(`its sparse files have over ${MOST_HOLE_BYTES / GiB} GiB of holes`);
}

export function checkExpansion(unpackedBytes: number, archiveBytes: number): void {
  if (unpackedBytes <= Math.max(FREE_BYTES, archiveBytes * MOST_EXPANSION)) return;
  throw refused(`it expands to over ${FREE_BYTES / GiB} GiB, and to over ${MOST_EXPANSION} times its own size`);
}

import type { IndexRow } from "./rows.js";

/** How many rows with one extension are asked about before the rest are taken to be files as well. */
const SAMPLE = 32;

/**
 * Some servers link a folder as they do a file. These are the rows that could be one, in groups of like names. Each is
 * cut into a sample, and the rest, which is worth asking about only if the sample holds a folder.
 */
export function doubtfulRows(
  rows: readonly IndexRow[],
  writesSlashes: boolean,
): Array<{ sample: IndexRow[]; rest: IndexRow[] }> {
  const showsSizes = rows.some(({ sizeHint }) => sizeHint !== undefined);
  const groups = new Map<string, { sample: IndexRow[]; rest: IndexRow[] }>();
  for (const row of rows) {
    const { name, sizeHint, version, folderSign, hasFileMode, query } = row;
    // A folder has no size, or that of its blocks on the disk. Only beside a time is a number sure to be a size.
    const hasFileSize = sizeHint !== undefined && sizeHint % 512 !== 0 && version !== undefined;
    const isDoubtful = sizeHint === undefined ? !writesSlashes || showsSizes : !writesSlashes && !hasFileSize;
    if (folderSign || hasFileMode || query || !isDoubtful) continue;
    const extension = /.\.([a-z]\w{0,7})$/i.exec(name)?.[1] ?? "";
    const group = groups.get(extension) ?? { sample: [], rest: [] };
    groups.set(extension, group);
    const isLikely = extension === "" && sizeHint === undefined;
    (isLikely || group.sample.length < SAMPLE ? group.sample : group.rest).push(row);
  }
  return [...groups.values()];
}

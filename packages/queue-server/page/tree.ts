// The files of a choice as folders. A file is known by its index in the choice.
import type { Mark, OfferedFile } from "../src/view/types.js";

export interface Branch {
  name: string;
  /** Every file at or below it. */
  indexes: number[];
  /** How much of their paths it takes up, its slash included. */
  prefixLength: number;
}

export interface Tally {
  /** Those whose ticks can be changed, and how many of them are ticked. */
  open: number;
  ticked: number;
  /** Those that are part of the choice whatever is done now. */
  settled: number;
  /** Of the files that the source has. */
  count: number;
  bytes: number;
  unsized: number;
  marks: Partial<Record<Mark, number>>;
}

/** What is already chosen stays so: a file is taken back by removing its row. */
export function isSettled({ mark }: OfferedFile): boolean {
  return mark === "here" || mark === "queued";
}

/** One level at a time, so that a folder costs nothing until it is opened. */
export function childrenOf(
  files: OfferedFile[],
  { indexes, prefixLength }: Branch,
): { folders: Branch[]; leaves: number[] } {
  const folders = new Map<string, Branch>();
  const leaves: number[] = [];
  for (const index of indexes) {
    const { path } = files[index] as OfferedFile;
    const end = path.indexOf("/", prefixLength);
    const name = path.slice(prefixLength, end);
    if (end < 0) leaves.push(index);
    else if (!folders.get(name)?.indexes.push(index))
      folders.set(name, { name, indexes: [index], prefixLength: end + 1 });
  }
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return { folders: [...folders.values()].sort((a, b) => compare(a.name, b.name)), leaves };
}

export function tallyOf(files: OfferedFile[], indexes: readonly number[], picks: readonly boolean[]): Tally {
  const tally: Tally = { open: 0, ticked: 0, settled: 0, count: 0, bytes: 0, unsized: 0, marks: {} };
  for (const index of indexes) {
    const file = files[index] as OfferedFile;
    const { mark, size } = file;
    if (mark) tally.marks[mark] = (tally.marks[mark] ?? 0) + 1;
    if (mark === "gone") continue;
    tally[isSettled(file) ? "settled" : "open"]++;
    if (picks[index] && !isSettled(file)) tally.ticked++;
    if (mark === "unlisted") continue;
    tally.count++;
    tally.bytes += size ?? 0;
    if (size === undefined) tally.unsized++;
  }
  return tally;
}

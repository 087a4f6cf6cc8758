import { createPlacer } from "./item-fields.js";
import type { Queue, QueueView } from "./queue.js";
import type { NewItem } from "./requests.js";
import type { GroupRemains, QueueItem } from "./schema.js";

export type Grouped = Pick<QueueItem, "group" | "base">;

/** The whole set of an address's files, those whose items have been removed included. */
export interface GroupTotals {
  name: string;
  files: number;
  done: number;
  /** Files whose items were removed before they were done. */
  missing: number;
  /** Of the files whose sizes are known. */
  bytes: number;
  doneBytes: number;
  /** Part of its listing failed, so that it has files that nobody has counted. */
  isBroken: boolean;
  /** Files that the user has not chosen. They are not among `files`, and nor are those that the address has dropped. */
  leftOut: number;
  dropped: readonly string[];
  /** Every file of the address is done. */
  isWhole: boolean;
}

/** One address in one folder is one group. */
export function groupKeyOf({ group, base }: Grouped): string {
  return `${base}\0${group}`;
}

/** The group that a request's item would be in. */
export function groupFor(queue: QueueView, { group, dir }: Pick<NewItem, "group" | "dir">): Grouped {
  return { group, base: createPlacer(queue).baseOf(dir) };
}

/** By `groupKeyOf`. */
export function groupTotalsOf(queue: QueueView): Map<string, GroupTotals> {
  const groups = new Map<string, GroupTotals>();
  function count(totals: GroupTotals, size: number, isDone: boolean): void {
    totals.files++;
    totals.bytes += size;
    totals.done += Number(isDone);
    totals.doneBytes += isDone ? size : 0;
    totals.isWhole &&= isDone;
  }
  for (const item of queue.items) {
    if (item.group === undefined) continue;
    const key = groupKeyOf(item);
    const totals = groups.get(key) ?? emptyTotals(item.group);
    groups.set(key, totals);
    count(totals, sizeOf(item), item.status === "done");
  }
  for (const remains of queue.groupRemains) {
    const totals = groups.get(groupKeyOf(remains));
    if (!totals) continue;
    for (const [, size] of remains.cleared) count(totals, size, true);
    for (const [, size] of remains.missing) count(totals, size, false);
    totals.missing = remains.missing.length;
    totals.leftOut = remains.leftOut ?? 0;
    totals.dropped = remains.dropped ?? [];
    totals.isBroken = remains.isBroken === true;
    totals.isWhole &&= !totals.isBroken;
  }
  return groups;
}

/** What the queue remembers of its groups besides their items. Change it, and then `save`. */
export class Remains {
  readonly #byGroup: Map<string, GroupRemains>;

  /** `earlier` is what was known of groups that have since been forgotten. */
  constructor(
    private readonly queue: Queue,
    earlier: readonly GroupRemains[] = [],
  ) {
    const copies = [...earlier, ...queue.groupRemains].map((each) => ({
      ...each,
      cleared: [...each.cleared],
      missing: [...each.missing],
    }));
    this.#byGroup = new Map(copies.map((each) => [groupKeyOf(each), each]));
  }

  /** The file stays in its group's set, with no item. */
  note(file: Grouped & Pick<QueueItem, "out" | "size" | "expectedSize">, fate: "cleared" | "missing"): void {
    if (file.group !== undefined) this.#of(file)[fate].push([file.out, sizeOf(file)]);
  }

  /** New items for files that their groups did not count. So many fewer are left out. */
  noteChosen(items: readonly QueueItem[]): void {
    for (const [key, remains] of this.#byGroup) {
      if (!remains.leftOut) continue;
      const counted = new Set([...remains.cleared, ...remains.missing].map(([out]) => out));
      const chosen = items.filter((item) => groupKeyOf(item) === key && !counted.has(item.out));
      remains.leftOut = Math.max(0, remains.leftOut - chosen.length) || undefined;
    }
  }

  setBroken(group: Grouped, isBroken: boolean): void {
    this.#of(group).isBroken = isBroken || undefined;
  }

  amend(group: Grouped, change: (remains: GroupRemains) => Partial<GroupRemains>): void {
    Object.assign(this.#of(group), change(this.#of(group)));
  }

  forget(group: Grouped): void {
    this.#byGroup.delete(groupKeyOf(group));
  }

  /** A file that has an item again is counted by that, and a group with no item left is forgotten. */
  save(): void {
    if (this.#byGroup.size === 0 && this.queue.groupRemains.length === 0) return;
    const outs = new Map([...this.#byGroup.keys()].map((key) => [key, new Set<string>()]));
    for (const item of this.queue.items) if (item.group !== undefined) outs.get(groupKeyOf(item))?.add(item.out);
    const kept = [...this.#byGroup].flatMap(([key, remains]) => {
      const counted = outs.get(key) as Set<string>;
      if (counted.size === 0) return [];
      const isUncounted = ([out]: [string, number]): boolean => !counted.has(out) && !!counted.add(out);
      const [missing, cleared] = [remains.missing.filter(isUncounted), remains.cleared.filter(isUncounted)];
      const hasNews = remains.isBroken || remains.leftOut || remains.dropped;
      return cleared.length + missing.length > 0 || hasNews ? { ...remains, cleared, missing } : [];
    });
    if (kept.length + this.queue.groupRemains.length > 0) this.queue.setNotes("groupRemains", kept);
  }

  #of({ group = "", base }: Grouped): GroupRemains {
    const key = groupKeyOf({ group, base });
    const remains = this.#byGroup.get(key) ?? { group, base, cleared: [], missing: [] };
    this.#byGroup.set(key, remains);
    return remains;
  }
}

function emptyTotals(name: string): GroupTotals {
  const counts = { files: 0, done: 0, missing: 0, bytes: 0, doneBytes: 0, leftOut: 0 };
  return { name, ...counts, dropped: [], isBroken: false, isWhole: true };
}

function sizeOf({ size, expectedSize }: Pick<QueueItem, "size" | "expectedSize">): number {
  return size ?? expectedSize ?? 0;
}

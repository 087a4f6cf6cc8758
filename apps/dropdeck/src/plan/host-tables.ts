import { formatTable, type Wanted } from "@dl/cli-kit";

// Columns are aligned a page at a time, so that a huge list is never held twice. With pages much longer than this,
// V8 takes rows for long-lived and lets them pile up.
const PAGE_ROWS = 100;

/** In the order that hosts first appear. */
export function groupByHost(entries: readonly Wanted[]): Map<string, Wanted[]> {
  const groups = new Map<string, Wanted[]>();
  for (const entry of entries) {
    const group = groups.get(entry.host);
    if (group) group.push(entry);
    else groups.set(entry.host, [entry]);
  }
  return groups;
}

/** For each host, a heading and a table of its entries. */
export function* hostTables(
  groups: ReadonlyMap<string, readonly Wanted[]>,
  headingOf: (host: string, count: number) => string,
  cellsOf: (entry: Wanted) => string[],
): Iterable<string> {
  for (const [host, entries] of groups) {
    yield headingOf(host, entries.length);
    for (let start = 0; start < entries.length; start += PAGE_ROWS) {
      yield* formatTable(entries.slice(start, start + PAGE_ROWS).map((entry) => ["", ...cellsOf(entry)]));
    }
    yield "";
  }
}

import { plural, printLines, withAgent } from "@dl/cli-kit";
import type { Entry } from "@dl/manifest";
import { type Resolution, resolve } from "@dl/resolve";
import { describeSize } from "../fetch/forecast.js";
import type { PlanArgs } from "../flags.js";
import { nothingToDo, reportFaults, reportNotices } from "../notices.js";
import { entryCells, entryJson, SERVER_NAME } from "./entry-view.js";
import { HostTables } from "./host-tables.js";

type Total = Parameters<typeof describeSize>[0];
type PathOf = (entry: Entry) => string | null;

/** Returns the exit status. */
export async function showPlan(args: PlanArgs): Promise<number> {
  const resolution = await resolve(args.addresses, { ...withAgent(args), out: "." });
  const pathOf: PathOf = ({ path, isNamed }) => (args.contentDisposition && !isNamed ? null : path);
  if (args.json) {
    const entries: Entry[] = [];
    await resolution.list((entry) => void entries.push(entry));
    await printLines(planJson(resolution, entries, pathOf));
    return reportFaults(resolution.notices.faults);
  }
  const total = emptyTotal();
  const tables = new HostTables();
  await resolution.list((entry) => {
    addTo(total, entry);
    return void tables.add(entry, entryCells(entry, pathOf(entry) ?? SERVER_NAME));
  });
  await printLines(total.files > 0 ? planTable(tables, total) : nothingToDo(resolution));
  return reportNotices(resolution);
}

function* planTable(tables: HostTables, total: Total): Iterable<string> {
  yield `${plural(total.files, "file")} from ${plural(tables.hosts, "host")}${describeSize(total)}.`;
  yield "";
  yield* tables.lines((host, count) => `${host}: ${plural(count, "file")}`);
}

function emptyTotal(): Total {
  return { files: 0, bytes: 0, unsized: 0 };
}

function addTo(total: Total, { sizeHint, size = sizeHint }: Entry): void {
  total.files++;
  if (size === undefined) total.unsized++;
  else total.bytes += size;
}

/** One document, written an item at a time. */
function* planJson({ notices }: Resolution, entries: readonly Entry[], pathOf: PathOf): Iterable<string> {
  const total = emptyTotal();
  const filesByHost = new Map<string | undefined, number>();
  for (const entry of entries) {
    addTo(total, entry);
    filesByHost.set(entry.host, (filesByHost.get(entry.host) ?? 0) + 1);
  }
  yield `{"total":${total.files},"bytes":${total.bytes},`;
  yield* jsonArray("hosts", [...filesByHost], ([host, files]) => ({ host, files }));
  yield* jsonArray("entries", entries, (entry) => entryJson(entry, pathOf(entry)));
  yield* jsonArray("unusable", notices.problems, ({ line, message }) => ({ line, message }));
  yield* jsonArray("duplicates", notices.duplicates, (duplicate) => duplicate);
  yield `"notes":${JSON.stringify(notices.notes)}}`;
}

function* jsonArray<T>(name: string, items: readonly T[], toJson: (item: T) => object): Iterable<string> {
  yield `"${name}":[`;
  let left = items.length;
  for (const item of items) yield JSON.stringify(toJson(item)) + (--left > 0 ? "," : "");
  yield "],";
}

import { listAll, listEach, openSelection, plural, printLines, type Selection, type Wanted } from "@dl/cli-kit";
import { describeSize } from "../fetch/forecast.js";
import type { PlanArgs } from "../flags.js";
import { namingAdvice, nothingToDo, reportFaults, reportFindings, requestOf } from "../selecting.js";
import { entryCells, entryJson, SERVER_NAME } from "./entry-view.js";
import { HostTables } from "./host-tables.js";

type Total = Parameters<typeof describeSize>[0];
type PathOf = (entry: Wanted) => string | null;

/** Returns the exit status. */
export async function showPlan(args: PlanArgs): Promise<number> {
  const selection = await openSelection(requestOf(args), args, "plan");
  const advice = namingAdvice(selection, args);
  const pathOf: PathOf = ({ path, isNamed }) => (args.contentDisposition && !isNamed ? null : path);
  if (args.json) {
    if (advice) selection.findings.addNote(advice);
    await printLines(planJson(selection, await listAll(selection), pathOf));
    return reportFaults(selection.findings.faults);
  }
  const total = emptyTotal();
  const tables = new HostTables();
  await listEach(selection, (entry) => {
    addTo(total, entry);
    return void tables.add(entry.host, entryCells(entry, pathOf(entry) ?? SERVER_NAME));
  });
  await printLines(total.files > 0 ? planTable(tables, total, advice) : nothingToDo(selection));
  return reportFindings(selection);
}

function* planTable(tables: HostTables, total: Total, advice: string | undefined): Iterable<string> {
  yield `${plural(total.files, "file")} from ${plural(tables.hosts, "host")}${describeSize(total)}.`;
  if (advice) yield advice;
  yield "";
  yield* tables.lines((host, count) => `${host}: ${plural(count, "file")}`);
}

function emptyTotal(): Total {
  return { files: 0, bytes: 0, unsized: 0 };
}

function addTo(total: Total, { sizeHint, size = sizeHint }: Wanted): void {
  total.files++;
  if (size === undefined) total.unsized++;
  else total.bytes += size;
}

/** One document, written an item at a time. */
function* planJson({ findings }: Selection, entries: readonly Wanted[], pathOf: PathOf): Iterable<string> {
  const total = emptyTotal();
  const filesByHost = new Map<string, number>();
  for (const entry of entries) {
    addTo(total, entry);
    filesByHost.set(entry.host, (filesByHost.get(entry.host) ?? 0) + 1);
  }
  yield `{"total":${total.files},"bytes":${total.bytes},`;
  yield* jsonArray("hosts", [...filesByHost], ([host, files]) => ({ host, files }));
  yield* jsonArray("entries", entries, (entry) => entryJson(entry, pathOf(entry)));
  yield* jsonArray("unusable", findings.problems, ({ line, message }) => ({ line, message }));
  yield* jsonArray("duplicates", findings.duplicates, (duplicate) => duplicate);
  yield `"notes":${JSON.stringify(findings.notes)}}`;
}

function* jsonArray<T>(name: string, items: readonly T[], toJson: (item: T) => object): Iterable<string> {
  yield `"${name}":[`;
  let left = items.length;
  for (const item of items) yield JSON.stringify(toJson(item)) + (--left > 0 ? "," : "");
  yield "],";
}

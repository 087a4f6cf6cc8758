import { listAll, openSelection, plural, printLines, type Selection, type Wanted } from "@dl/cli-kit";
import { describeSize } from "../fetch/forecast.js";
import type { PlanArgs } from "../flags.js";
import { namingAdvice, nothingToDo, reportFaults, reportFindings, requestOf } from "../selecting.js";
import { entryCells, entryJson, SERVER_NAME } from "./entry-view.js";
import { groupByHost, hostTables } from "./host-tables.js";

type PathOf = (entry: Wanted) => string | null;

/** Returns the exit status. */
export async function showPlan(args: PlanArgs): Promise<number> {
  const selection = await openSelection(requestOf(args), args, "plan");
  const advice = namingAdvice(selection, args);
  const entries = await listAll(selection);
  const pathOf: PathOf = ({ path, isNamed }) => (args.contentDisposition && !isNamed ? null : path);
  if (args.json) {
    if (advice) selection.findings.addNote(advice);
    await printLines(planJson(selection, entries, pathOf));
    return reportFaults(selection.findings.faults);
  }
  await printLines(entries.length > 0 ? planTable(entries, pathOf, advice) : nothingToDo(selection));
  return reportFindings(selection);
}

function* planTable(entries: readonly Wanted[], pathOf: PathOf, advice: string | undefined): Iterable<string> {
  const groups = groupByHost(entries);
  yield `${plural(entries.length, "file")} from ${plural(groups.size, "host")}${describeSize(sizeOf(entries))}.`;
  if (advice) yield advice;
  yield "";
  yield* hostTables(
    groups,
    (host, count) => `${host}: ${plural(count, "file")}`,
    (entry) => entryCells(entry, pathOf(entry) ?? SERVER_NAME),
  );
}

function sizeOf(entries: readonly Wanted[]): Parameters<typeof describeSize>[0] {
  const total = { files: entries.length, bytes: 0, unsized: 0 };
  for (const { sizeHint, size = sizeHint } of entries) {
    if (size === undefined) total.unsized++;
    else total.bytes += size;
  }
  return total;
}

/** One document, written an item at a time. */
function* planJson({ findings }: Selection, entries: readonly Wanted[], pathOf: PathOf): Iterable<string> {
  yield `{"total":${entries.length},"bytes":${sizeOf(entries).bytes},`;
  yield* jsonArray("hosts", [...groupByHost(entries)], ([host, { length }]) => ({ host, files: length }));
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

import { dirname, join } from "node:path";
import {
  describeLimits,
  type EngineOptions,
  limitsOfHost,
  listEach,
  plural,
  printLines,
  type Selection,
  shareLimits,
  TORRENT_HOST,
  type Wanted,
} from "@dl/cli-kit";
import { findUnlisted, type Preview, preview } from "@dl/folder-sync";
import { printable } from "@dl/paths-errors";
import { formatBytes, formatSpeed } from "@dl/progress";
import { describeRate } from "@dl/token-bucket";
import type { FetchArgs } from "../flags.js";
import { entryCells, entryJson, SERVER_NAME } from "../plan/entry-view.js";
import { HostTables } from "../plan/host-tables.js";
import { nothingToDo } from "../selecting.js";
import { Forecast, freeBytesAt } from "./forecast.js";

const EVENTS_A_WRITE = 1000;

interface DryRun {
  selection: Selection;
  args: FetchArgs;
  forecast: Forecast;
  files: number;
  withChecksum: number;
  doomed: string[];
  freeBytes: number | undefined;
}

/** Prints what a fetch would do, for people or with `--json` for scripts. */
export async function showDryRun(selection: Selection, args: FetchArgs): Promise<void> {
  const folder = selection.openFolder();
  const [forecast, tables] = [new Forecast(), new HostTables()];
  const events: string[] = [];
  let [files, withChecksum] = [0, 0];
  await listEach(selection, (entry) => {
    const found = preview(folder, entry);
    const isStaying = found.fate !== "new" && found.fate !== "changed";
    forecast.add(found.fate, (isStaying ? found.presentBytes : undefined) ?? entry.size ?? entry.sizeHint);
    files++;
    if (entry.checksum) withChecksum++;
    if (args.json)
      return events.push(planEvent(entry, found, args.out)) < EVENTS_A_WRITE ? undefined : printLines(events.splice(0));
    const destination = join(args.out, found.path ?? join(dirname(entry.path), SERVER_NAME));
    return void tables.add(entry.host, entryCells(entry, destination, stateOf(found)));
  });

  const unlisted = args.delete ? findUnlisted(folder, selection.census()).filter(({ size }) => size !== undefined) : [];
  for (const { size } of unlisted) forecast.add("delete", size);
  const doomed = unlisted.map(({ path }) => join(args.out, path));
  const run = { selection, args, forecast, files, withChecksum, doomed, freeBytes: freeBytesAt(folder.root) };
  if (args.json) await printLines([...events, ...lastEvents(run)]);
  else if (files + doomed.length > 0) await printLines(asText(run, tables));
  else if (!args.quiet) await printLines(nothingToDo(selection));
}

function* asText(run: DryRun, tables: HostTables): Iterable<string> {
  const { selection, args, forecast, files, withChecksum, doomed, freeBytes } = run;
  const { shard, network } = selection.inputs;
  const { options } = network;
  yield* tables.lines((host, count) => {
    const { rate, connections } = limitsOfHost(options, host);
    const limits = `; rate ${describeRate(rate, formatSpeed)}; ${plural(connections, "connection")}`;
    return `${host}: ${plural(count, "file")}${host === TORRENT_HOST ? "" : limits}`;
  });
  if (doomed.length > 0)
    yield* ["No longer listed:", ...doomed.map((path) => printable(indent(`${path}  (to delete)`))), ""];

  if (shard) {
    yield `Shard ${shard.index}/${shard.count} takes ${files} of ${plural(selection.count, "file")}, with this share:`;
    yield* describeLimits(options).map(indent);
    yield `Total of all ${plural(shard.count, "shard")}:`;
    yield* describeLimits(totalOf(options, shard.count)).map(indent);
  } else yield* describeLimits(options);
  if (args.failed) yield printable(`Failures would be listed in ${args.failed}`);
  if (args.writeChecksums) yield printable(`Checksums would be written to ${args.writeChecksums}`);
  if (args.exec) yield "The --exec command would run on each file that it has not finished with.";
  yield "";
  const checksums = withChecksum + args.checksums.length > 0 ? `, ${withChecksum} with a checksum` : "";
  yield `${plural(files, "file")} from ${plural(tables.hosts, "host")}${checksums}.`;
  yield* forecast.describe().map(indent);
  if (freeBytes !== undefined) {
    yield `Free space: ${formatBytes(freeBytes)}${forecast.bytesToFetch > freeBytes ? ", which is not enough" : ""}.`;
  }
  yield "Dry run: nothing was written. Add --apply to download.";
}

function stateOf({ fate, isForeign }: Preview): string {
  if (fate === "check") return "already present";
  if (fate === "refused") return "refused: it leads outside the folder";
  return fate === "changed" && isForeign ? "changed; what is there is set aside" : fate;
}

function planEvent(entry: Wanted, { path, fate, presentBytes }: Preview, out: string): string {
  const fields = entryJson(entry, path === undefined ? null : join(out, path));
  return JSON.stringify({ event: "plan", ...fields, present: presentBytes !== undefined, state: fate });
}

function* lastEvents({ selection, forecast, files, doomed, freeBytes }: DryRun): Iterable<string> {
  const { shard, network } = selection.inputs;
  for (const path of doomed) yield JSON.stringify({ event: "delete", path });
  const limits = limitsJson(network.options);
  const allShards = shard && limitsJson(totalOf(network.options, shard.count));
  yield JSON.stringify({
    event: "dry-run",
    files,
    totals: forecast.totals,
    freeBytes,
    limits,
    shard,
    allShards,
  });
}

/** From the shares and not the flags, because each shard has a connection even where there are too few to go round. */
function totalOf(share: EngineOptions, shards: number): EngineOptions {
  // Nudged, so that rounding down never loses a whole unit.
  return shareLimits(share, 1 / (shards * (1 + Number.EPSILON * 4)));
}

function limitsJson(options: EngineOptions): object {
  const { rate = 0, totalRate = 0, requestsPerSecond = 0, connectionsPerHost, hostLimits } = options;
  // A whole share has the default filled in.
  const { maxConnections } = shareLimits(options, 1);
  return { rate, totalRate, requestsPerSecond, connectionsPerHost, maxConnections, hostLimits };
}

function indent(line: string): string {
  return `  ${line}`;
}

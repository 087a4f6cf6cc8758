import { dirname, join } from "node:path";
import { describeLimits, limitsOfHost, plural, printLines, withAgent } from "@dl/cli-kit";
import { dryRun, type Preview } from "@dl/folder-sync/internal";
import type { Entry } from "@dl/manifest";
import { printable, transportOf } from "@dl/paths-errors/internal";
import { formatBytes, formatSpeed } from "@dl/progress";
import { type Resolution, TORRENT_HOST } from "@dl/resolve/internal";
import { describeRate } from "@dl/token-bucket";
import type { FetchArgs } from "../flags.js";
import { nothingToDo, printToStderr, reportNotices } from "../notices.js";
import { entryCells, entryJson, SERVER_NAME } from "../plan/entry-view.js";
import { HostTables } from "../plan/host-tables.js";
import { Forecast, freeBytesAt } from "./forecast.js";
import { type HostKind, limitsOf } from "./limits.js";

const EVENTS_A_WRITE = 1000;

interface DryRun {
  resolution: Resolution;
  filesOfAllShards: number;
  args: FetchArgs;
  forecast: Forecast;
  files: number;
  withChecksum: number;
  doomed: string[];
  /** The hosts whose limits are not the usual ones. */
  kinds: ReadonlyMap<string | undefined, HostKind>;
  freeBytes: number | undefined;
}

/** Prints what a fetch would do, for people or with `--json` for scripts. */
export async function showDryRun(args: FetchArgs): Promise<number> {
  const [forecast, tables] = [new Forecast(), new HostTables()];
  // Paths in the cache are absolute.
  const { out = "" } = args;
  const events: string[] = [];
  let [files, withChecksum] = [0, 0];
  const kinds = new Map<string | undefined, HostKind>();
  const {
    resolution,
    walk,
    folder,
    doomed: unlisted,
  } = await dryRun(args.addresses, withAgent(args), (entry, found) => {
    const protocol = `${transportOf(entry.url)}:`;
    if (entry.pace || protocol === "sftp:") kinds.set(entry.host, { pace: entry.pace, protocol });
    const isStaying = !["new", "changed", "reused"].includes(found.fate);
    forecast.add(found.fate, (isStaying ? found.presentBytes : undefined) ?? entry.size ?? entry.sizeHint);
    files++;
    if (entry.checksum) withChecksum++;
    if (args.json)
      return events.push(planEvent(entry, found, out)) < EVENTS_A_WRITE ? undefined : printLines(events.splice(0));
    const destination = join(out, found.path ?? join(dirname(entry.path), SERVER_NAME));
    return void tables.add(entry, entryCells(entry, destination, stateOf(found)));
  });

  for (const { size } of unlisted) forecast.add("delete", size);
  const doomed = unlisted.map(({ path }) => join(out, path));
  const run = {
    resolution,
    filesOfAllShards: walk.count,
    args,
    forecast,
    files,
    withChecksum,
    doomed,
    kinds,
    freeBytes: freeBytesAt(folder.root),
  };
  if (args.json) await printLines([...events, ...lastEvents(run)]);
  else if (files + doomed.length > 0) await printLines(asText(run, tables));
  else if (!args.quiet) await printLines(nothingToDo(resolution));
  const status = reportNotices(resolution, args.quiet);
  // Nobody may be reading the plan, as in a Dockerfile, and a status of 0 looks like a download.
  if (!process.stdout.isTTY && !process.stderr.isTTY)
    printToStderr(["dropdeck: Nothing was downloaded, since a fetch without --apply is a dry run."]);
  return status;
}

function* asText(run: DryRun, tables: HostTables): Iterable<string> {
  const { resolution, args, forecast, files, withChecksum, doomed, freeBytes } = run;
  const { shard, network } = resolution;
  const { share: options, total } = limitsOf(network.options);
  yield* tables.lines((host, count) => {
    const { rate, connections } = limitsOfHost(limitsOf(network.options, run.kinds.get(host)).share, host);
    const limits = `; rate ${describeRate(rate, formatSpeed)}; ${plural(connections, "connection")}`;
    return `${host}: ${plural(count, "file")}${host === TORRENT_HOST ? "" : limits}`;
  });
  if (doomed.length > 0)
    yield* ["No longer listed:", ...doomed.map((path) => printable(indent(`${path}  (to delete)`))), ""];

  const usual = run.kinds.size > 0 ? "Other hosts" : undefined;
  if (shard) {
    yield `Shard ${shard.index}/${shard.count} takes ${files} of ${plural(run.filesOfAllShards, "file")}, with this share:`;
    yield* describeLimits(options, usual).map(indent);
    yield `Total of all ${plural(shard.count, "shard")}:`;
    yield* describeLimits(total, usual).map(indent);
  } else yield* describeLimits(options, usual);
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

function planEvent(entry: Entry, { path, fate, presentBytes }: Preview, out: string): string {
  const fields = entryJson(entry, path === undefined ? null : join(out, path));
  return JSON.stringify({ event: "plan", ...fields, present: presentBytes !== undefined, state: fate });
}

function* lastEvents({ resolution, forecast, files, doomed, freeBytes }: DryRun): Iterable<string> {
  const { shard, network } = resolution;
  for (const path of doomed) yield JSON.stringify({ event: "delete", path });
  const { share, total } = limitsOf(network.options);
  const limits = limitsJson(share);
  const allShards = shard && limitsJson(total);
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

function limitsJson(options: ReturnType<typeof limitsOf>["share"]): object {
  const { rate = 0, totalRate = 0, requestsPerSecond = 0, connectionsPerHost, maxConnections, hostLimits } = options;
  return { rate, totalRate, requestsPerSecond, connectionsPerHost, maxConnections, hostLimits };
}

function indent(line: string): string {
  return `  ${line}`;
}

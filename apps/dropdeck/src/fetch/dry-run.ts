import { dirname, join } from "node:path";
import {
  describeLimits,
  type EngineOptions,
  limitsOfHost,
  plural,
  type Selection,
  shareLimits,
  type Wanted,
} from "@dl/cli-kit";
import { findUnlisted, type Preview, preview } from "@dl/folder-sync";
import { printable } from "@dl/paths-errors";
import { formatBytes, formatSpeed } from "@dl/progress";
import { describeRate } from "@dl/token-bucket";
import type { FetchArgs } from "../flags.js";
import { entryCells, entryJson, SERVER_NAME } from "../plan/entry-view.js";
import { HostTables } from "../plan/host-tables.js";
import { Forecast, freeBytesAt } from "./forecast.js";

interface DryRun {
  selection: Selection;
  entries: Wanted[];
  args: FetchArgs;
  forecast: Forecast;
  look(entry: Wanted): Preview;
  doomed: string[];
  freeBytes: number | undefined;
}

/** What a fetch would do, for people or with `--json` for scripts. */
export function describeRun(selection: Selection, entries: Wanted[], args: FetchArgs): Iterable<string> {
  const folder = selection.openFolder();
  const forecast = new Forecast();
  const unlisted = args.delete ? findUnlisted(folder, selection.census()).filter(({ size }) => size !== undefined) : [];
  for (const { size } of unlisted) forecast.add("delete", size);
  const look = (entry: Wanted): Preview => {
    const found = preview(folder, entry);
    const isStaying = found.fate !== "new" && found.fate !== "changed";
    forecast.add(found.fate, (isStaying ? found.presentBytes : undefined) ?? entry.size ?? entry.sizeHint);
    return found;
  };
  const doomed = unlisted.map(({ path }) => join(args.out, path));
  const run = { selection, entries, args, forecast, look, doomed, freeBytes: freeBytesAt(folder.root) };
  return args.json ? asJson(run) : asText(run);
}

function* asText({ selection, entries, args, forecast, look, doomed, freeBytes }: DryRun): Iterable<string> {
  const { shard, network } = selection.inputs;
  const { options } = network;
  const headingOf = (host: string, count: number): string => {
    const { rate, connections } = limitsOfHost(options, host);
    return `${host}: ${plural(count, "file")}; rate ${describeRate(rate, formatSpeed)}; ${plural(connections, "connection")}`;
  };
  const tables = new HostTables();
  for (const entry of entries) {
    const found = look(entry);
    const destination = join(args.out, found.path ?? join(dirname(entry.path), SERVER_NAME));
    tables.add(entry.host, entryCells(entry, destination, stateOf(found, entry)));
  }
  yield* tables.lines(headingOf);
  if (doomed.length > 0)
    yield* ["No longer listed:", ...doomed.map((path) => printable(indent(`${path}  (to delete)`))), ""];

  if (shard) {
    yield `Shard ${shard.index}/${shard.count} takes ${entries.length} of ${plural(selection.count, "file")}, with this share:`;
    yield* describeLimits(options).map(indent);
    yield `Total of all ${plural(shard.count, "shard")}:`;
    yield* describeLimits(totalOf(options, shard.count)).map(indent);
  } else yield* describeLimits(options);
  if (args.failed) yield printable(`Failures would be listed in ${args.failed}`);
  if (args.writeChecksums) yield printable(`Checksums would be written to ${args.writeChecksums}`);
  if (args.exec) yield "The --exec command would run on each file that it has not finished with.";
  yield "";
  const verified = entries.filter((entry) => entry.checksum).length;
  const checksums = verified + args.checksums.length > 0 ? `, ${verified} with a checksum` : "";
  yield `${plural(entries.length, "file")} from ${plural(tables.hosts, "host")}${checksums}.`;
  yield* forecast.describe().map(indent);
  if (freeBytes !== undefined) {
    yield `Free space: ${formatBytes(freeBytes)}${forecast.bytesToFetch > freeBytes ? ", which is not enough" : ""}.`;
  }
  yield "Dry run: nothing was written. Add --apply to download.";
}

function stateOf({ fate, isForeign }: Preview, { formerPath }: Wanted): string {
  if (fate === "check") return "already present";
  if (fate === "move") return `already present as ${formerPath}, to be renamed`;
  if (fate === "refused") return "refused: it leads outside the folder";
  return fate === "changed" && isForeign ? "changed; what is there is set aside" : fate;
}

function* asJson({ selection, entries, args, forecast, look, doomed, freeBytes }: DryRun): Iterable<string> {
  const { shard, network } = selection.inputs;
  for (const entry of entries) {
    const { path, fate, presentBytes } = look(entry);
    const fields = entryJson(entry, path === undefined ? null : join(args.out, path));
    const from = fate === "move" ? join(args.out, entry.formerPath ?? "") : undefined;
    yield JSON.stringify({ event: "plan", ...fields, present: !from && presentBytes !== undefined, state: fate, from });
  }
  for (const path of doomed) yield JSON.stringify({ event: "delete", path });
  const limits = limitsJson(network.options);
  const allShards = shard && limitsJson(totalOf(network.options, shard.count));
  yield JSON.stringify({
    event: "dry-run",
    files: entries.length,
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

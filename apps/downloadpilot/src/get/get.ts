import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { needsFolder, syncFolder, usageError } from "@dl/cli-kit";
import { isMagnet, isSourceAddress, parseDownloadUrl } from "@dl/paths-errors";
import { checksumIn, DEFAULT_CONNECTIONS } from "../flags.js";
import type { GetArgs } from "./flags.js";

/** Downloads what the arguments name, with no queue, and gives the exit status. */
export async function getNow(args: GetArgs): Promise<number> {
  const { addresses, out, force, mirror: mirrors } = args;
  const checksum = checksumIn(args);
  const [address] = addresses;
  if (address === undefined && args.list.length === 0)
    throw usageError("get needs a URL.", 'See "downloadpilot help get".');
  const plain = [];
  for (const each of addresses) if (!(await needsFolder(each, args))) plain.push(each);
  for (const each of [...plain, ...mirrors]) parseDownloadUrl(each);
  const isAlone = address !== undefined && addresses.length + args.list.length === 1;
  const needsSelection = args.include.length + args.exclude.length > 0 || args.keepPaths || args.cutDirs !== undefined;

  if (out === "-") {
    const isOneFile = isAlone && (plain.length === 1 || isSourceAddress(address) || /^https?:.*\/$/i.test(address));
    if (!isOneFile || args.exec !== undefined) throw usageError("--out - takes one file, and no --exec.");
    return (await import("./one-file.js")).getFile(address, process.stdout, args);
  }
  const place = out === undefined || isFolder(out) ? { out: out ?? "." } : { out: dirname(out), name: basename(out) };
  const single = { out: place.out, file: { name: place.name, checksum, mirrors } };
  const request = { addresses, out, force, connectionsPerHost: DEFAULT_CONNECTIONS, resume: true };
  if (isAlone && plain.length === 1 && !needsSelection) {
    // A command's outcome has to be stored, and only a synced folder has a record.
    if (args.exec !== undefined) return syncFolder({ ...request, ...single }, args);
    return (await import("./one-file.js")).getFile(address, place, args);
  }
  const mayBeOneFile = isAlone && plain.length === 0;
  const isTorrent = isAlone && (isMagnet(address) || /\.torrent([?#]|$)/i.test(address));
  if ((!mayBeOneFile || isTorrent) && (checksum || mirrors.length > 0)) {
    throw usageError("A digest or --mirror is for the URL of one file.", "For many, give --checksums.");
  }
  // Several URLs get the names that each would get alone.
  const contentDisposition = plain.length > 0 && args.list.length === 0;
  return syncFolder({ ...request, ifSingle: mayBeOneFile ? single : undefined }, { ...args, contentDisposition });
}

function isFolder(out: string): boolean {
  return /[/\\]$/.test(out) || (statSync(out, { throwIfNoEntry: false })?.isDirectory() ?? false);
}

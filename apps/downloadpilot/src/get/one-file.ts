import { resolve } from "node:path";
import { Writable } from "node:stream";
import { createReporter, interruptSignal, transferSettings, type UrlReader, usageError } from "@dl/cli-kit";
import { isSourceAddress, redactUrl } from "@dl/paths-errors";
import { createDownloader, type Destination, type Downloader, type Job } from "@dl/transfer";
import { publishedChecksums } from "../checksums.js";
import { checksumIn, DEFAULT_CONNECTIONS } from "../flags.js";
import type { GetArgs } from "./flags.js";

/** A folder, with the file's name unless the server chooses that. */
interface Place {
  out: string;
  name?: string | undefined;
}

/** Downloads one file, leaving nothing else in its folder, and gives the exit status. */
export async function getFile(address: string, place: Place | Writable, args: GetArgs): Promise<number> {
  const { force } = args;
  const { options, headers } = await transferSettings(args, {
    connectionsPerHost: DEFAULT_CONNECTIONS,
    urls: [address],
  });
  const isStream = place instanceof Writable;
  const signal = interruptSignal();
  const reporter = createReporter(args, { total: 1, stdoutIsData: isStream });
  const downloader = createDownloader({ ...options, signal, onEvent: reporter.onEvent });
  try {
    const source = isSourceAddress(address) ? await onlyFileOf(address, downloader, args) : { url: address };
    const read: UrlReader = (url, limits) => downloader.read(url, { ...limits, headers, signal });
    const given = checksumIn(args);
    const file = { url: source.url, path: isStream ? undefined : place.name, checksum: source.checksum };
    const [checksum] = given ? [given] : await publishedChecksums([file], args, read, reporter.note);
    const outcome = await downloader.add({
      ...source,
      to: isStream ? place : destinationOf(place),
      mirrors: args.mirror,
      checksum,
      headers: { ...headers, ...source.headers },
      ifExists: force ? "replace" : "confirm",
    }).outcome;
    reporter.finish();
    if ("verified" in outcome) return 0;
    if (outcome.keptBytes > 0) reporter.note("Repeat the command to resume.");
    else if (outcome.error.code === "conflict" && !force) reporter.note("To replace a file, add --force.");
    return 1;
  } finally {
    await downloader.close();
  }
}

function destinationOf({ out, name }: Place): Destination {
  return name === undefined ? ({ filename }) => resolve(out, filename) : resolve(out, name);
}

type Source = Pick<Job, "checksum" | "size"> & { url: string; headers?: Record<string, string> };

async function onlyFileOf(address: string, downloader: Downloader, { endpoint }: GetArgs): Promise<Source> {
  const { openListing } = await import("@dl/sources");
  const listing = await openListing(address, { fetch: downloader.read, endpoint, signal: interruptSignal() });
  if (listing.isSingleFile) {
    for await (const { url, checksum, size } of listing.entries) return { ...listing.authorize(url), checksum, size };
  }
  throw listing.problems[0] ?? usageError(`${redactUrl(address)} is not one file, so it cannot go to standard output.`);
}

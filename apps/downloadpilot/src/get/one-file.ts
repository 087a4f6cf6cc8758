import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { createReporter, interruptSignal, transferSettings, type UrlReader } from "@dl/cli-kit";
import { parseDownloadUrl } from "@dl/paths-errors";
import { createDownloader, type Destination } from "@dl/transfer";
import { publishedChecksums } from "../checksums.js";
import { checksumIn, DEFAULT_CONNECTIONS } from "../flags.js";
import type { GetArgs } from "./flags.js";

/** Downloads one file, and gives the exit status. */
export async function getFile(args: GetArgs): Promise<number> {
  const { url, out = ".", mirror: mirrors, force } = args;
  for (const each of [url, ...mirrors]) parseDownloadUrl(each);
  const { options, headers } = await transferSettings(args, { connectionsPerHost: DEFAULT_CONNECTIONS, urls: [url] });
  const to = destinationOf(out);
  const file = { url, path: typeof to === "string" ? basename(to) : undefined, checksum: checksumIn(args) };
  const signal = interruptSignal();
  const reporter = createReporter(args, { total: 1, stdoutIsData: to === process.stdout });
  const downloader = createDownloader({ ...options, signal, onEvent: reporter.onEvent });
  try {
    const read: UrlReader = (source, limits) => downloader.read(source, { ...limits, headers, signal });
    const [checksum] = file.checksum ? [file.checksum] : await publishedChecksums([file], args, read, reporter.note);
    const outcome = await downloader.add({ url, to, mirrors, checksum, headers, ifExists: force ? "replace" : "fail" })
      .outcome;
    reporter.finish();
    if ("verified" in outcome) return 0;
    if (outcome.keptBytes > 0) reporter.note("Repeat the command to resume.");
    else if (outcome.error.code === "conflict" && !force) reporter.note("To replace a file, add --force.");
    return 1;
  } finally {
    await downloader.close();
  }
}

function destinationOf(out: string): Destination {
  if (out === "-") return process.stdout;
  const isFolder = /[/\\]$/.test(out) || statSync(out, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? ({ filename }) => resolve(out, filename) : resolve(out);
}

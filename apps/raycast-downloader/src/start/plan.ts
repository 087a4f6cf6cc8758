import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { partialPathOf } from "@dl/part-writer";
import {
  basicCredentials,
  type Checksum,
  filenameFromUrl,
  lstatOf,
  parseChecksum,
  parseHttpUrl,
  sanitizeFilename,
} from "@dl/paths-errors";
import { checkHeaders } from "@dl/transfer/internal";
import { type DownloadStatus, namesOf } from "../download-status.js";
import type { RunnerJob } from "../runner-job.js";
import { invalid } from "./check-options.js";
import type { BatchItem } from "./options.js";
import { absolute } from "./settings.js";

/** What to fetch. Throws `validation` for a bad URL, header or digest. */
export function jobFor(item: BatchItem): RunnerJob["job"] {
  const { url = "", mirrors, resume, allowHtml } = item;
  for (const source of [url, ...(mirrors ?? [])]) parseHttpUrl(source);
  const size = item.sizeCheck === "advisory" ? undefined : item.expectedBytes;
  return {
    url,
    mirrors,
    resume,
    allowHtml,
    size,
    ifExists: ifExistsFor(item),
    headers: headersFor(item),
    checksum: checksumFor(item),
  };
}

/** A name that was chosen for being free must not replace a file that takes it during the download. */
function ifExistsFor({ outputPath, ifExists }: BatchItem): BatchItem["ifExists"] {
  if (outputPath === undefined) return "fail";
  return ifExists ?? (lstatOf(absolute(outputPath)) ? "replace" : "fail");
}

function headersFor({ headers, referer, user }: BatchItem): Record<string, string> {
  const all = { ...headers };
  if (referer) all.referer = referer;
  if (user) all.authorization = basicCredentials(user);
  checkHeaders(all);
  return all;
}

function checksumFor({ sha256, checksum }: BatchItem): Checksum | undefined {
  if (sha256 && checksum) throw invalid("Both sha256 and checksum are given.", "Give one of them.");
  if (sha256) return parseChecksum(sha256, "sha256");
  return checksum ? parseChecksum(checksum) : undefined;
}

/** Where it goes. `earlier` is the last status with the same id, whose unfinished file is taken up again. */
export function destinationFor(item: BatchItem, earlier: DownloadStatus | undefined): RunnerJob["destination"] {
  const { outputPath, outputDir, filename } = item;
  if (outputPath !== undefined) {
    const path = absolute(outputPath);
    if (/[/\\]$/.test(outputPath) || statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw invalid("The outputPath option names a folder.", "Give a file's path, or use outputDir.");
    }
    return path;
  }
  if (outputDir === undefined) throw invalid("There is nowhere to save the download.", "Give outputPath or outputDir.");
  const dir = absolute(outputDir);
  const unfinished = earlier?.state === "completed" ? undefined : earlier?.outputPath;
  const canContinue =
    unfinished && dirname(unfinished) === dir && partialPathOf(unfinished) !== undefined && !existsSync(unfinished);
  return canContinue ? unfinished : { dir, filename };
}

export function firstNamesFor(item: BatchItem, destination: RunnerJob["destination"]): ReturnType<typeof namesOf> {
  if (typeof destination === "string") {
    const names = namesOf(destination);
    return item.outputPath !== undefined && item.filename ? { ...names, filename: item.filename } : names;
  }
  const filename = item.filename ? sanitizeFilename(item.filename) : filenameFromUrl(parseHttpUrl(item.url));
  return { filename, outputPath: "", partPath: "" };
}

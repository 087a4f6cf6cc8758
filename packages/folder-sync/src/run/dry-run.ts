import type { Entry } from "@dl/manifest";
import { type Input, isToUnpack, type Walk } from "@dl/resolve/internal";
import type { ArchivePreviews } from "../archives/previews.js";
import { findUnlisted, type Unlisted } from "../dropped.js";
import { type Preview, preview } from "../preview.js";
import type { ReadRange } from "../transfers.js";
import { openRun, type RunContext, type RunRequest } from "./context.js";
import { checkLockable } from "./lock-file.js";
import { prepareJob } from "./prepare-job.js";

export interface DryRun extends RunContext {
  walk: Walk;
  /** The files that `delete` would remove. */
  doomed: Unlisted[];
}

export type PreviewVisit = (entry: Entry, found: Preview) => Promise<void> | undefined;

/** It requests only listings, lists, checksum files and zips' directories. */
export async function previewFolder(
  inputs: readonly Input[],
  request: RunRequest,
  visit: PreviewVisit,
): Promise<DryRun> {
  const run = await openRun(inputs, request);
  const { resolution, folder, earlierPaths } = run;
  let archives: Promise<ArchivePreviews> | undefined;
  const toLock: Entry[] = [];
  const walk = await resolution.list((entry) => {
    if (request.writeLock !== undefined) toLock.push(entry);
    const named = entry.unpack && folder.named(entry);
    if (!named || !isToUnpack(named)) return visit(entry, preview(folder, entry));
    archives ??= openPreviews(run);
    return archives.then((previews) => previews.show(named, visit));
  }, earlierPaths);
  await checkLockable(toLock, run, walk);
  const census = request.delete ? walk.census() : undefined;
  const unlisted = census ? findUnlisted(folder, census) : [];
  return { ...run, walk, doomed: unlisted.filter(({ size }) => size !== undefined) };
}

async function openPreviews({ request, resolution, folder }: RunContext): Promise<ArchivePreviews> {
  const { ArchivePreviews } = await import("../archives/previews.js");
  const downloader = await resolution.network.downloader();
  const rangeReader = (entry: Entry): ReadRange => {
    const { headers, authorize } = prepareJob(entry, resolution, request);
    return (range) => downloader.readRange(entry.url, { ...range, headers, authorize, pace: entry.pace });
  };
  return new ArchivePreviews(folder, resolution, rangeReader, !!request.delete);
}

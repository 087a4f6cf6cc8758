import { mkdirSync } from "node:fs";
import type { Entry } from "@dl/manifest";
import { usageError } from "@dl/options";
import type { DownloadError } from "@dl/paths-errors";
import { type Address, type Following, type Input, type Resolution, unsignedUrl, type Visit } from "@dl/resolve";
import { standInOf } from "@dl/transfer";
import type { SyncEvent } from "../events.js";
import { SyncInProgress } from "../record/unfinished.js";
import { FolderSync } from "../sync.js";
import type { JobExtras } from "../transfers.js";
import { findUnlisted } from "../unlisted.js";
import type { RunEvent } from "./events.js";
import { walkForLock, writeLockOf } from "./lock-file.js";
import { Narrator } from "./narrator.js";
import { ResultFiles } from "./result-files.js";
import { openSite, type RunRequest, type Site } from "./site.js";

const STANDARD_INPUT = 0;
const LARGE_BYTES = 8 * 1024 * 1024;

export interface RunReport {
  /** Undefined for the cache, which takes one for each repository. */
  resolution?: Resolution;
  /** Every file that was asked for is in place, and every command has succeeded. */
  isComplete: boolean;
  /** By the signal or a full disk. */
  wasStopped: boolean;
  /** Some file had a checksum, so those without one are worth counting. */
  checksumsExpected: boolean;
}

export async function fillFolder(
  inputs: readonly Input[],
  asked: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<RunReport> {
  let recordFailure: unknown;
  const site = await openSite(inputs, { ...asked, mayWrite: true }, (error) => {
    recordFailure ??= error;
  });
  const { request, resolution, folder } = site;
  const results = new ResultFiles(request, resolution.out);
  const narrator = new Narrator(site, results, onEvent);
  const { unfinishedTorrents, otherwise, ...ending } = await fetchAll(inputs, site, narrator).finally(() => {
    folder.close();
    return resolution.close();
  });
  if (otherwise) return fillFolder(inputs, { ...asked, following: otherwise }, onEvent);

  narrator.tellEnding(ending.wasStopped, recordFailure);
  if (narrator.inPlace > 0 && resolution.checksums.areUnused && request.shard === undefined) {
    throw usageError("No checksum matches a file of this run, so none of them was used.", "Check --checksums.");
  }
  const isComplete = narrator.unfinished === 0 && !ending.wasStopped;
  const { faults, problems } = resolution.notices;
  const wholes = [...faults.map(({ from }) => from), ...unfinishedTorrents];
  await results.write({ isComplete, wasStopped: ending.wasStopped, wholes, problems, torrents: resolution.torrents() });
  if (isComplete && request.writeLock !== undefined) {
    for (const line of await writeLockOf(results.toLock, site)) narrator.note(line);
  } else if (request.writeLock !== undefined) narrator.note("No lock is written, since the run did not succeed whole.");
  return { resolution, isComplete, ...ending };
}

interface Ending extends Pick<RunReport, "wasStopped" | "checksumsExpected"> {
  unfinishedTorrents: Address[];
  /** What the run's one file has turned out to be. Its files need a folder of their own, and so a run of their own. */
  otherwise: Following | undefined;
}

async function fetchAll(inputs: readonly Input[], site: Site, narrator: Narrator): Promise<Ending> {
  const { request, resolution, folder } = site;
  narrator.tellNotices();
  refuseUnusable(resolution, narrator);
  const nameOf = (input: Input): string =>
    typeof input === "string" ? input : "url" in input ? input.url : input.name;
  // A sync that excludes what failed takes the place of one that did not. One that includes other files does not.
  const sources = [...inputs, ...request.list].map((input) => unsignedUrl(nameOf(input))).concat(request.include);
  const progress = folder.options.isTransient
    ? undefined
    : new SyncInProgress(folder, sources.join("\n"), request.shard);
  let isWhole = false;
  try {
    const ending = await fetchEach(inputs, site, narrator, progress);
    resolution.checkFilterMatched();
    const { faults, problems } = resolution.notices;
    const isAllRead = faults.length === 0 && !problems.some(({ isDownload }) => isDownload);
    isWhole = isAllRead && narrator.unfinished === 0 && !ending.wasStopped;
    return ending;
  } finally {
    progress?.end(isWhole);
  }
}

async function fetchEach(
  inputs: readonly Input[],
  site: Site,
  narrator: Narrator,
  progress: SyncInProgress | undefined,
): Promise<Ending> {
  const { request, resolution, folder, precedent } = site;
  let otherwise: Following | undefined;
  const sync = await openSync(inputs, site, progress, (event) => {
    if (event.type !== "transferred") return narrator.onSyncEvent(event);
    const following = "error" in event.outcome ? followingOf(event.outcome.error) : undefined;
    if (!following || !resolution.follow(event.entry, following)) return narrator.onSyncEvent(event);
    if (request.file) otherwise = following;
    narrator.onSyncEvent({ type: "withdrawn", transfer: event.transfer });
    narrator.expect(-1);
  });

  let checksumsExpected = request.checksums.length > 0;
  let hasFolder = false;
  const add: Visit = (entry) => {
    if (resolution.followAsBefore(entry, precedent)) return undefined;
    if (!hasFolder) mkdirSync(folder.root, { recursive: true });
    hasFolder = true;
    checksumsExpected ||= entry.checksum !== undefined;
    narrator.expect(1);
    return sync.add(entry);
  };
  const walk = (): Promise<void> =>
    request.writeLock === undefined ? resolution.walk(add, precedent) : walkForLock(site, add);
  await narrator.whileListing(resolution.estimate, walk);

  const hasTorrents = resolution.torrents().length > 0;
  const torrents = hasTorrents
    ? await (await import("./torrents.js")).fetchTorrents({ ...site, sync, narrator })
    : undefined;
  await sync.settle();
  if (!request.file) await narrator.whileListing(undefined, () => resolution.walkFollowed(add, precedent));
  if ((request.members.length > 0 || request.strip) && request.shard === undefined && (await sync.foundNoMembers())) {
    await sync.finish();
    throw usageError(
      "No member is left by --members and --strip.",
      "A glob with a slash starts at the top of the archive, before --strip. A dry run lists a zip's members.",
    );
  }
  resolution.checkPromises();
  await sync.finish(request.delete ? () => findUnlisted(folder, resolution.census()) : undefined);
  // The folder is whole by now, whatever ends the seeding.
  const wasStopped = sync.isStopped;
  await torrents?.seed();
  return { wasStopped, unfinishedTorrents: torrents?.unfinished ?? [], checksumsExpected, otherwise };
}

/** Unlike an empty list, this is the wrong file or a missing base, and a script must not take it for success. */
function refuseUnusable({ isEmpty, notices: { problems } }: Resolution, narrator: Narrator): void {
  if (!isEmpty || problems.length === 0 || problems.some(({ request }) => request)) return;
  narrator.tellNotices({ withFailures: true });
  throw usageError("The list has no usable URLs, so nothing was downloaded.", "Mend the lines above.");
}

/** What a URL that has failed as a file may be read as. */
export function followingOf(error: DownloadError): Following | undefined {
  const standIn = standInOf(error);
  return standIn === "html" || standIn === "metalink"
    ? { as: standIn === "html" ? "folder" : standIn, error }
    : undefined;
}

async function openSync(
  inputs: readonly Input[],
  { request, resolution, folder }: Site,
  progress: SyncInProgress | undefined,
  onEvent: (event: SyncEvent<Entry>) => void,
): Promise<FolderSync> {
  const names = [...inputs.filter((input) => typeof input === "string"), ...request.list, ...request.checksums];
  return new FolderSync(folder, {
    downloader: await resolution.network.downloader(),
    prepareJob: (entry) => prepareJob(entry, resolution, request),
    neverReplaces: request.file && !request.force,
    noEtagCheck: request.noEtagCheck,
    syncOf: () => progress,
    isEntryPath: (path) => resolution.placer.namer.has(path),
    inputs: names.map((name) => (name === "-" ? STANDARD_INPUT : name)),
    action: request.exec === undefined ? undefined : { command: request.exec, stdoutIsTaken: request.stdoutIsTaken },
    signal: resolution.parts.signal,
    onEvent,
  });
}

export function prepareJob(entry: Entry, resolution: Resolution, request: RunRequest): JobExtras {
  const listing = resolution.listings.of(entry);
  return {
    authorize: resolution.authorizerOf(entry),
    headers: resolution.network.headersFor(entry.url, entry.headers),
    resume: request.resume || !!listing?.keepsPartials,
    allowHtml: request.allowHtml,
    allowMetalink: request.noFollow,
    // A listing's order means nothing. Large files wait on bandwidth and small ones on round trips, so they overlap.
    priority: listing && (entry.size ?? entry.sizeHint ?? 0) >= LARGE_BYTES ? 1 : undefined,
  };
}

// The work of a run: its sources are walked, and their files and torrents given to the folder.
import { mkdirSync } from "node:fs";
import type { Entry } from "@dl/manifest";
import { asksToUnpack, usageError } from "@dl/options/internal";
import type { DownloadError } from "@dl/paths-errors";
import type { Census, Following, Input, Resolution, Visit, Walk } from "@dl/resolve/internal";
import { standInOf } from "@dl/transfer";
import type { SyncEvent } from "../events.js";
import type { FolderSyncOptions } from "../file-sync.js";
import type { Folder } from "../folder.js";
import type { IfTaken } from "../late-names.js";
import { recordRepeats } from "../record/repeats.js";
import type { SyncInProgress } from "../record/unfinished.js";
import { FolderSync } from "../sync.js";
import type { RunContext, RunEnding, RunRequest } from "./context.js";
import { checkingForLock } from "./lock-file.js";
import type { Narrator } from "./narrator.js";
import { prepareJob } from "./prepare-job.js";
import { beginProgress, endProgress } from "./progress.js";
import { UncheckedFiles } from "./unchecked.js";

const STANDARD_INPUT = 0;
const NOTHING_UNPACKED =
  "Nothing was unpacked, since no file is an archive. A lone .gz, .bz2, .xz or .zst takes --decompress.";

export async function fetchAll(inputs: readonly Input[], run: RunContext, narrator: Narrator): Promise<RunEnding> {
  const { resolution } = run;
  narrator.tellNotices();
  refuseUnusable(resolution, narrator);
  const progress = beginProgress(inputs, run);
  const unchecked = new UncheckedFiles(run.folder);
  try {
    const ending = await fetchEach(inputs, run, narrator, progress, unchecked);
    ending.walk.checkFilterMatched();
    if (progress) endProgress(progress, inputs, run, ending, { unfinished: narrator.unfinished, unchecked });
    return ending;
  } catch (error) {
    progress?.abandon();
    throw error;
  }
}

async function fetchEach(
  inputs: readonly Input[],
  run: RunContext,
  narrator: Narrator,
  progress: SyncInProgress | undefined,
  unchecked: UncheckedFiles,
): Promise<RunEnding> {
  const { request, resolution, folder, earlierPaths } = run;
  let otherwise: Following | undefined;
  let walk: Walk;
  const census = (): Census | undefined => walk.census();
  const sync = await openSync(
    inputs,
    run,
    { syncOf: () => progress, census: request.delete ? census : undefined },
    (event) => {
      unchecked.see(event);
      if (event.type !== "transferred") return narrator.onSyncEvent(event);
      const following = "error" in event.outcome ? followingOf(event.outcome.error) : undefined;
      if (!following || !resolution.follow(event.entry, following)) return narrator.onSyncEvent(event);
      if (request.file) otherwise = following;
      sync.withdrawFailure();
      progress?.drop(event.entry);
      narrator.onSyncEvent({ type: "withdrawn", transfer: event.transfer });
      narrator.expect(-1);
    },
  );

  let checksumsExpected = request.checksums.length > 0;
  let hasFolder = false;
  const add: Visit = (entry) => {
    if (!hasFolder) mkdirSync(folder.root, { recursive: true });
    hasFolder = true;
    checksumsExpected ||= entry.checksum !== undefined;
    narrator.expectFiles([entry]);
    // What is fetched again belongs to the source that it failed for.
    const holder = entry.source === "" && resolution.outline.isRetry ? progress?.sourceLacking(entry.path) : undefined;
    return sync.add(holder ? Object.assign(entry, { holder }) : entry);
  };
  walk = await narrator.whileListing(resolution.outline.estimate, () =>
    checkingForLock(run, add, (visit) => resolution.walk(visit, earlierPaths)),
  );

  const hasTorrents = walk.torrents.length > 0;
  const torrents = hasTorrents
    ? await (await import("./torrents.js")).fetchTorrents({ ...run, walk, sync, narrator })
    : undefined;
  let couldDelete: boolean;
  try {
    await sync.settle();
    if (!request.file) {
      await narrator.whileListing(undefined, () =>
        checkingForLock(run, add, (visit) => walk.walkFollowed(visit).then(() => walk)),
      );
    }
    couldDelete = await finish(sync, run, walk);
    const isAllSeen = narrator.unfinished === 0 && request.shard === undefined && !resolution.outline.isRetry;
    if (asksToUnpack(request) && !sync.hasArchives && isAllSeen && narrator.inPlace > 0)
      narrator.note(NOTHING_UNPACKED);
  } catch (error) {
    await torrents?.abandon();
    throw error;
  }
  // The folder is whole by now, whatever ends the seeding.
  const wasStopped = sync.isStopped;
  await torrents?.seed();
  return {
    walk,
    wasStopped,
    couldDelete,
    unfinishedTorrents: torrents?.unfinished ?? [],
    checksumsExpected,
    otherwise,
  };
}

async function finish(sync: FolderSync, { request, folder }: RunContext, walk: Walk): Promise<boolean> {
  await sync.settle();
  if ((request.members.length > 0 || request.strip) && request.shard === undefined && (await sync.foundNoMembers())) {
    folder.wanted.hasUnreadArchive = true;
    await sync.finish();
    throw noMemberLeft();
  }
  await sync.removeUnchosenArchives();
  walk.checkPromises();
  const couldDelete = await sync.finish();
  if (folder.keepsRecord) recordRepeats(folder, walk.repeats);
  return couldDelete;
}

export function noMemberLeft(): DownloadError {
  return usageError(
    "No member is left by --members and --strip.",
    "A glob with a slash starts at the top of the archive, before --strip. A dry run lists a zip's members.",
  );
}

/** Unlike an empty list, this is the wrong file or a missing base, and a script must not take it for success. */
function refuseUnusable({ outline: { isEmpty }, notices: { problems } }: Resolution, narrator: Narrator): void {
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

/** One file by itself replaces nothing of the user's unless it is told to, and has nowhere to set that aside. */
function ifTakenOf({ file, force }: RunRequest, { options }: Folder): IfTaken {
  if (!file) return "set-aside";
  return !force ? "refuse" : options.isRecordApart ? "replace" : "set-aside";
}

async function openSync(
  inputs: readonly Input[],
  { request, resolution, folder }: RunContext,
  ofRun: Pick<FolderSyncOptions<Entry>, "census" | "syncOf">,
  onEvent: (event: SyncEvent<Entry>) => void,
): Promise<FolderSync> {
  const names = [...inputs.filter((input) => typeof input === "string"), ...request.list, ...request.checksums];
  return new FolderSync(folder, {
    downloader: await resolution.network.downloader(),
    prepareJob: (entry) => prepareJob(entry, resolution, request),
    ifTaken: ifTakenOf(request, folder),
    ...ofRun,
    noEtagCheck: request.noEtagCheck,
    inputs: names.map((name) => (name === "-" ? STANDARD_INPUT : name)),
    action: request.exec === undefined ? undefined : { command: request.exec, stdoutIsTaken: request.stdoutIsTaken },
    signal: resolution.signal,
    onEvent,
  });
}

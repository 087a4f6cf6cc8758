import type { Entry } from "@dl/manifest";
import type { SyncSettings } from "@dl/options/internal";
import { asksToUnpack, checksumIn, usageError } from "@dl/options/internal";
import {
  type Address,
  type EarlierPaths,
  type Following,
  type Input,
  isToUnpack,
  type Resolution,
  type ResolveRequest,
  resolve,
  type Walk,
} from "@dl/resolve/internal";
import { createActionRunner } from "../actions/runner.js";
import { Folder } from "../folder.js";
import { holdersOf } from "../record/holders.js";
import { digestOf, keyOf } from "../record/keys.js";
import type { Holder } from "../record/lines.js";
import { type Named, unfinishedSyncs } from "../record/unfinished.js";
import type { Wants } from "../wanted.js";
import { checkOutputs, checkOverlap } from "./check-outputs.js";

/** A run's options once they have been read, and where its files go. */
export interface RunRequest extends SyncSettings, ResolveRequest {
  /** What a command prints must keep off standard output. */
  stdoutIsTaken?: boolean;
  /** The folder is another program's, so its record goes in the user's index. */
  keepsRecordApart?: boolean;
}

/** A run's sources, and the folder that they are for. */
export interface RunContext {
  request: RunRequest;
  resolution: Resolution;
  folder: Folder;
  earlierPaths: EarlierPaths;
  /** Set where only a lock is wanted, and no file is kept. It says whether it has pinned an entry without its bytes. */
  pinUnfetched?: (entry: Entry) => Promise<boolean>;
}

export interface RunEnding {
  walk: Walk;
  /** By the signal or a full disk. */
  wasStopped: boolean;
  /** The run was sound enough for what its sources have dropped to be deleted. */
  couldDelete: boolean;
  /** Some file had a checksum, so those without one are worth counting. */
  checksumsExpected: boolean;
  unfinishedTorrents: Address[];
  /** What the run's one file has turned out to be. Its files need a folder of their own, and so a run of their own. */
  otherwise: Following | undefined;
}

/** Refuses all that can be refused before a file is fetched, so that a dry run does too. Close its resolution. */
export async function openRun(
  inputs: readonly Input[],
  asked: RunRequest,
  onRecordFailure?: (error: unknown) => void,
): Promise<RunContext> {
  if (asked.force && asked.skipExisting) throw usageError("--force and --skip-existing contradict each other.");
  if (asked.writeLock !== undefined && (asked.shard !== undefined || asked.skipExisting || asked.adopt)) {
    throw usageError(
      "--write-lock needs a run that checks every file.",
      "Leave out --shard, --skip-existing and --adopt.",
    );
  }
  if (asked.exec !== undefined) createActionRunner(asked.exec);
  const resolution = await resolve(inputs, {
    ...asked,
    pins: asked.writeLock !== undefined,
    takesCensus: asked.delete,
  });
  const request = { ...asked, ...resolution.request };
  try {
    if (request.delete && !resolution.outline.mayHaveListings) {
      throw usageError(
        "--delete removes what a source no longer has, which standard input, a list of failures, a torrent and a program's entries cannot tell.",
        "Give a folder, a repository, a bucket, a lock or a list's file.",
      );
    }
    await checkOutputs(inputs, request);
    checkOverlap(request, resolution.outline.head);
    const folder = openFolder(resolution, request, onRecordFailure);
    return { request, resolution, folder, earlierPaths: earlierPathsOf(folder) };
  } catch (error) {
    await resolution.close();
    throw error;
  }
}

function openFolder(resolution: Resolution, request: RunRequest, onRecordFailure?: (error: unknown) => void): Folder {
  const { force, adopt, noReuse, file, exec, keepsRecordApart } = request;
  const { serverNames } = resolution;
  // A digest for the run's only file is there to be checked, which takes no request either.
  const skipExisting = request.skipExisting && !checksumIn(request);
  // One file is not a synced folder, unless a command's outcome or an archive's members have to be stored.
  const isRecordApart = keepsRecordApart || (file !== undefined && exec === undefined && !asksToUnpack(request));
  const folder: Folder = new Folder(resolution.out, {
    force,
    skipExisting,
    adopt,
    noReuse,
    isRecordApart,
    mayWrite: request.mayWrite,
    wants: wantsOf(resolution, () => folder),
    serverNames: serverNames && {
      register: isRecordApart ? undefined : serverNames.namer(),
      isExact: isRecordApart,
      isShard: request.shard !== undefined,
      checksumOf: serverNames.checksumOf,
    },
    onRecordFailure,
  });
  return folder;
}

/** What a run's sources name in all of its shards. A list of failures speaks for the runs that left the folder unfinished. */
function wantsOf(resolution: Resolution, folderOf: () => Folder): Wants {
  let named: Named[] | undefined;
  function earlier(): Named[] {
    named ??= resolution.outline.isRetry ? unfinishedSyncs(folderOf()).flatMap((sync) => sync.named ?? []) : [];
    return named;
  }
  function wasWanted(path: string): boolean {
    const line = earlier().length > 0 ? folderOf().record.get(path) : undefined;
    const isNamed = ({ source = "", archive }: Holder): boolean =>
      archive === undefined && earlier().some(({ sources }) => sources.includes(source));
    return !!line && holdersOf(line).some(isNamed);
  }
  return {
    hasFile: (path) => resolution.wanted.hasFile(path) || wasWanted(path),
    archives: () => [
      ...earlier().flatMap(({ archives }) => archives.map((path) => ({ path }))),
      ...resolution.wanted.archives.map((entry) => folderOf().named(entry) ?? entry).filter(isToUnpack),
    ],
  };
}

/** What a folder's record says of the paths that earlier runs gave. */
export function earlierPathsOf(folder: Folder): EarlierPaths {
  const { record } = folder;
  let keysByListing: Map<string, string[]> | undefined;
  return {
    isAnothers: (entry) => (record.get(entry.path)?.key ?? keyOf(entry)) !== keyOf(entry),
    hasListed(id, besides) {
      keysByListing ??= someKeysOf(record);
      return !!keysByListing.get(digestOf(id))?.some((key) => !besides || key !== keyOf(besides));
    },
    files: () => record.files(),
  };
}

/** Two of each listing's keys, which is enough to show that it had a file besides any one. */
function someKeysOf(record: Folder["record"]): Map<string, string[]> {
  const keys = new Map<string, string[]>();
  for (const { listing, key = "" } of record.files())
    if (listing) keys.set(listing, [key, keys.get(listing)?.[0] ?? key]);
  return keys;
}

import { resolve as absolute } from "node:path";
import type { SyncSettings } from "@dl/options";
import { asksToUnpack, usageError } from "@dl/options";
import { type Input, type Precedent, type Resolution, type ResolveRequest, resolve } from "@dl/resolve";
import { createActionRunner } from "../actions/runner.js";
import { Folder } from "../folder.js";
import { digestOf, keyOf } from "../record/keys.js";
import { recordFolderFor } from "../reuse/user-index.js";
import { checkOutputs, checkOverlap } from "./check-outputs.js";

/** A run's options once they have been read, and where its files go. */
export interface RunRequest extends SyncSettings, ResolveRequest {
  /** What a command prints must keep off standard output. */
  stdoutIsTaken?: boolean;
  /** The folder is another program's, so its record goes in the user's index. */
  keepsRecordApart?: boolean;
}

/** A run's sources, and the folder that they are for. */
export interface Site {
  request: RunRequest;
  resolution: Resolution;
  folder: Folder;
  precedent: Precedent;
}

/** Refuses all that can be refused before a file is fetched, so that a dry run does too. Close its resolution. */
export async function openSite(
  inputs: readonly Input[],
  asked: RunRequest,
  onRecordFailure?: (error: unknown) => void,
): Promise<Site> {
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
    if (request.delete && !resolution.mayHaveListings) {
      throw usageError(
        "--delete removes what an address no longer lists, and this run has no such address.",
        "Give a folder, a repository, a bucket, a lock or --list URL.",
      );
    }
    await checkOutputs(inputs, request);
    checkOverlap(request, resolution.head);
    const folder = openFolder(resolution, request, onRecordFailure);
    return { request, resolution, folder, precedent: precedentOf(folder) };
  } catch (error) {
    await resolution.close();
    throw error;
  }
}

function openFolder(resolution: Resolution, request: RunRequest, onRecordFailure?: (error: unknown) => void): Folder {
  const { force, skipExisting, adopt, noReuse, file, exec, keepsRecordApart } = request;
  // One file is not a synced folder, unless a command's outcome or an archive's members have to be stored.
  const isTransient = keepsRecordApart || (file !== undefined && exec === undefined && !asksToUnpack(request));
  return new Folder(resolution.out, {
    force,
    skipExisting,
    adopt,
    noReuse,
    isTransient,
    recordFolder: isTransient ? recordFolderFor(absolute(resolution.out), !!request.mayWrite) : undefined,
    serverNames: resolution.hasServerNames
      ? { register: resolution.placer.namer, checksumOf: (entry, path) => resolution.checksums.ofListed(entry, path) }
      : undefined,
    onRecordFailure,
  });
}

/** What a folder's record says of the paths that earlier runs gave. */
export function precedentOf({ record }: Folder): Precedent {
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

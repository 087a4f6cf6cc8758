import { type Claim, removeFile } from "@dl/file-claim";
import { lstatOf, releaseReservation, sidecarsOf } from "@dl/paths-errors";
import { check, type Digests, type Expected, lengthOf } from "./digests.js";
import { briefName, markOf } from "./part-file.js";
import { clearLeftovers, removePartial } from "./partials.js";
import { keepsEqual, publish, RenameError } from "./publish.js";
import { inBatch } from "./small-batches.js";
import type { Published, PublishOptions } from "./writer.js";

/** A whole file of up to `SMALL_FILE_BYTES`, in memory. */
export interface SmallFile extends PublishOptions {
  path: string;
  chunks: readonly Buffer[];
  checksums?: readonly Expected[];
  /** The caller's own claim on `sidecarsOf(path).claim`, which the caller releases. */
  claim?: Claim;
  /** Where the name is free, `onVerified` need not be called, so that the thread which writes can rename too. */
  mayRenameAtOnce?: boolean;
}

interface Declined {
  /** What is left for the long way to do: the same, without the hooks that have been called. */
  remaining: SmallFile;
}

/**
 * Publishes a small file with no claim and no checkpoint. It declines if anything is in its way, such as a rival or a
 * virus scanner.
 */
export async function tryShortPath(file: SmallFile): Promise<Published | Declined> {
  const { path, chunks, checksums = [], modified, replace = true, signal } = file;
  signal?.throwIfAborted();
  const size = lengthOf(chunks);
  const task = {
    path,
    start: 0,
    end: size,
    modifiedMs: modified?.getTime(),
    checksums,
    keepsEqual: keepsEqual(file),
    replaces: replace,
    renames: file.mayRenameAtOnce === true && !file.beforePublish,
    replaceable: file.replaceable,
  };
  const reply = await inBatch(task, chunks);
  if (reply.kind === "failed") throw Object.assign(new Error(reply.message), { code: reply.code });
  if (reply.kind === "declined") return { remaining: file };

  const { kind, digests, mtimeMs } = reply;
  let result: Published | Declined = { size, sha256: digests.sha256 as string, written: { size, mtimeMs } };
  if (kind === "staged") result = await publishStaged(file, briefName(sidecarsOf(path).part), result, reply);
  else if (kind === "equal") result = { ...result, sha256: check(checksums, digests), kept: true };
  if (reply.hasSidecars && !("remaining" in result)) tidy(file);
  return result;
}

/** With no claim, a rival may have cleared the staged file away and begun its own there. `mark` tells them apart. */
async function publishStaged(
  file: SmallFile,
  partPath: string,
  verified: Published,
  { digests, mark }: { digests: Digests; mark?: string },
): Promise<Published | Declined> {
  const { path, replace, keepEqual, beforeReplace, replaceable, signal } = file;
  let remaining = file;
  const assertOurs = (): void => {
    if (markOf(lstatOf(partPath)) !== mark) throw new Error("A rival has the brief name.");
  };
  try {
    check(file.checksums ?? [], digests);
    signal?.throwIfAborted();
    if (file.beforePublish) {
      await file.beforePublish({ path, partPath, size: verified.size, sha256: verified.sha256 });
      // What it has read may have been a rival's.
      if (markOf(lstatOf(partPath)) !== mark) return { remaining };
    }
    file.onVerified?.(verified);
    remaining = { ...file, beforePublish: undefined, onVerified: undefined };
    const staged = { path, partPath, flushed: verified.written, assertOurs, isPatient: false };
    return { ...verified, ...(await publish({ ...staged, replace, keepEqual, beforeReplace, replaceable, signal })) };
  } catch (error) {
    removeFile(partPath);
    if (error instanceof RenameError) return { remaining };
    throw error;
  }
}

/** Removes a reservation, or a partial that the file has made needless. */
function tidy({ path, claim }: SmallFile): void {
  try {
    if (claim) return clearLeftovers(path);
    // Most often that is all there is, and it needs no claim.
    releaseReservation(path);
    removePartial(path);
  } catch {
    // Another writer has them.
  }
}

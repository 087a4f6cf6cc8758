import fs from "node:fs";
import { isBusy, whenNotBusy } from "@dl/file-claim";
import { DownloadError, errnoOf, lstatOf, printable, toDownloadError } from "@dl/paths-errors";
import { hashFile } from "./hash-file.js";
import { markOf } from "./small-work.js";
import type { PublishOptions, VerifiedFile, Written } from "./writer.js";

/** A file is whole and verified, but the system would not give it its name. It stays where it is. */
export class RenameError extends DownloadError {
  readonly keptBytes: number;

  constructor({ path, partPath, size }: VerifiedFile, cause: unknown) {
    const message = `${path} is whole and verified, but could not be given its name (${errnoOf(cause)}). It is kept as ${partPath}.`;
    super(isBusy(cause) ? "permission" : toDownloadError(cause).code, printable(message), {
      hint: "Close any program that has either file open and check the permissions. Then run again, or rename it yourself.",
      cause,
    });
    this.keptBytes = size;
  }
}

export function alreadyExists(path: string): DownloadError {
  return new DownloadError("conflict", `${printable(path)} already exists.`, {
    hint: "Move it away, or choose another name.",
  });
}

export function keepsEqual({ keepEqual, replace = true, beforeReplace }: PublishOptions): boolean {
  return keepEqual ?? (!replace || beforeReplace !== undefined);
}

/** The size and time of the file at the final name, if it has the very same bytes and may be kept. */
export async function findEqual(file: VerifiedFile, options: PublishOptions): Promise<Written | undefined> {
  const { signal } = options;
  const stats = keepsEqual(options) ? lstatOf(file.path) : undefined;
  if (!stats?.isFile() || stats.size !== file.size) return undefined;
  const sha256 = await hashFile(file.path, "sha256", signal).catch(() => signal?.throwIfAborted());
  return sha256 === file.sha256 ? { size: stats.size, mtimeMs: stats.mtimeMs } : undefined;
}

/**
 * Renames a verified file, over another only as `options` allow. `assertOurs` runs just before each try. Resolves as
 * `findEqual` does if a rival has published the same bytes first.
 *
 * A virus scanner may refuse the rename for a minute, in which the final name can be taken, or its file edited. So
 * each try looks again, and nothing is awaited between that look and the rename.
 */
export async function putInPlace(
  file: VerifiedFile,
  options: PublishOptions,
  assertOurs: () => void,
): Promise<Written | undefined> {
  const { path, partPath } = file;
  const { replace = true, beforeReplace, signal } = options;
  let approved: string | undefined;
  const tryRename = (): boolean => {
    assertOurs();
    const found = replace && !beforeReplace ? undefined : markOf(lstatOf(path));
    if (found !== undefined && found !== approved) return false;
    fs.renameSync(partPath, path);
    return true;
  };
  const refused = (error: unknown): never => {
    throw error instanceof DownloadError ? error : new RenameError(file, error);
  };
  while (!(await whenNotBusy(tryRename, signal).catch(refused))) {
    const equal = await findEqual(file, options);
    if (equal) return equal;
    if (!replace) throw alreadyExists(path);
    await beforeReplace?.({ path, isPrefix: () => isPrefix(file, signal) });
    approved = markOf(lstatOf(path));
  }
  return undefined;
}

async function isPrefix({ path, partPath, size }: VerifiedFile, signal: AbortSignal | undefined): Promise<boolean> {
  const old = lstatOf(path);
  if (!old?.isFile() || old.size > size) return false;
  const [theirs, ours] = await Promise.all([path, partPath].map((each) => hashFile(each, "sha256", signal, old.size)));
  return theirs === ours;
}

import fs from "node:fs";
import { isBusy, removeFile, whenNotBusy } from "@dl/file-claim";
import { DownloadError, errnoOf, lstatOf, printable, toDownloadError } from "@dl/paths-errors";
import { isAsSeen, markOf, PartFile } from "./part-file.js";
import { startAlike } from "./start-alike.js";
import type { Published, PublishOptions, Written } from "./writer.js";

/** A whole and verified file that lies closed at `partPath`, on the disk that `path` is on. */
export interface StagedFile extends Omit<PublishOptions, "beforePublish" | "onVerified"> {
  path: string;
  partPath: string;
  /** Its size and time, from a caller that has dated and flushed it already. */
  flushed?: Written;
  /** Throws if `partPath` may no longer be the caller's file. It runs just before that is renamed or removed. */
  assertOurs?: () => void;
  /** Awaited once, unless the file at `path` is kept. If it throws, nothing is published. */
  onReady?: (written: Written) => void | Promise<void>;
  /** Whether to wait for a virus scanner that has the file open. Default true. */
  isPatient?: boolean;
}

export interface Placed extends Pick<Published, "kept" | "path"> {
  written: Written;
}

/** A file is whole and verified, but the system would not give it its name. It stays where it is. */
export class RenameError extends DownloadError {
  constructor(
    { path, partPath }: StagedFile,
    readonly keptBytes: number,
    cause: unknown,
  ) {
    const message = `${path} is whole and verified, but could not be given its name (${errnoOf(cause)}). It is kept as ${partPath}.`;
    super(isBusy(cause) ? "permission" : toDownloadError(cause).code, printable(message), {
      hint: "Close any program that has either file open and check the permissions. Then run again, or rename it yourself.",
      cause,
    });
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

/**
 * Flushes a staged file and gives it its name, over another only as its options allow. Nothing is at `partPath` once
 * this resolves; if it rejects, the file is still there.
 *
 * A virus scanner may refuse the rename for a minute, in which the final name can be taken, or its file edited. So
 * each try looks again, and nothing is awaited between that look and the rename.
 */
export async function publish(file: StagedFile): Promise<Placed> {
  const { path, partPath, replace = true, beforeReplace, signal, isPatient = true } = file;
  const written = file.flushed ?? (await flush(file));
  const kept = await keepIfEqual(file, written.size);
  if (kept) return kept;
  await file.onReady?.(written);

  let approved: string | undefined;
  const tryRename = (): boolean => {
    file.assertOurs?.();
    const found = replace && !beforeReplace ? undefined : lstatOf(path);
    if (found && markOf(found) !== approved && !isAsSeen(found, file.replaceable)) return false;
    fs.renameSync(partPath, path);
    return true;
  };
  const refused = (error: unknown): never => refuse(file, written.size, error);
  const isPrefix = async (): Promise<boolean> => {
    const old = lstatOf(path);
    return old?.isFile() === true && old.size <= written.size && startAlike(path, partPath, old.size, signal);
  };
  while (!(await (isPatient ? whenNotBusy(tryRename, signal) : Promise.resolve().then(tryRename)).catch(refused))) {
    // A rival may have published the same bytes first.
    const rivals = await keepIfEqual(file, written.size);
    if (rivals) return rivals;
    if (!replace) throw alreadyExists(path);
    const asked = lstatOf(path);
    const chosen: { path?: string } = {};
    await beforeReplace?.({ path, isPrefix, useInstead: (other) => void Object.assign(chosen, { path: other }) });
    if (chosen.path !== undefined) {
      const elsewhere = { ...file, path: chosen.path, flushed: written, onReady: undefined, replaceable: undefined };
      return { ...chosen, ...(await publish(elsewhere)) };
    }
    // The answer was not about a file that has taken the name meanwhile.
    const now = lstatOf(path);
    approved = now?.ino === asked?.ino ? markOf(now) : undefined;
  }
  return { written };
}

function refuse(file: StagedFile, size: number, error: unknown): never {
  throw error instanceof DownloadError ? error : new RenameError(file, size, error);
}

async function flush({ partPath, modified }: StagedFile): Promise<Written> {
  const part = PartFile.reopen(partPath, 0);
  if (!part) throw new DownloadError("conflict", `Another program replaced or removed ${printable(partPath)}.`);
  try {
    if (modified) part.setModified(modified);
    await part.flush();
    return part.written();
  } finally {
    part.close();
  }
}

async function keepIfEqual(file: StagedFile, size: number): Promise<Placed | undefined> {
  const { path, partPath, signal } = file;
  const stats = keepsEqual(file) ? lstatOf(path) : undefined;
  if (!stats?.isFile() || stats.size !== size) return undefined;
  const isEqual = await startAlike(path, partPath, size, signal).catch(() => signal?.throwIfAborted());
  const settle = (): void => {
    // Either answer holds only if it was our file that was compared.
    file.assertOurs?.();
    if (isEqual) removeFile(partPath);
  };
  await whenNotBusy(settle, signal).catch((error) => refuse(file, size, error));
  return isEqual ? { written: { size, mtimeMs: stats.mtimeMs }, kept: true } : undefined;
}

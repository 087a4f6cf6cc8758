import { closeSync, fsyncSync, openSync, promises, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errnoOf } from "@dl/paths-errors";
import { removeFile, renameSyncPatiently, whenNotBusy } from "./busy-files.js";

export interface ReplaceOptions {
  /** The new file's permissions, less the umask. Default 0o666. */
  mode?: number;
  /** Flush the contents before the rename and the folder after it, to outlast a power cut. Default false. */
  fsync?: boolean;
  /**
   * The caller holds a claim, so nothing else writes this file. The temporary file is then always `<file>.tmp`, and
   * one left by a crash goes with the next write.
   */
  soleWriter?: boolean;
  /** For `replaceFileSync`: throw at once, rather than block for up to a second, if another program has the file open. */
  impatient?: boolean;
}

/** Replaces a file so that a reader sees all of the old or all of the new. A symlink there is replaced, not followed. */
export function replaceFileSync(file: string, data: string | Uint8Array, options: ReplaceOptions = {}): void {
  const temporary = temporaryName(file, options);
  try {
    if (options.soleWriter) removeFile(temporary);
    const descriptor = openSync(temporary, "wx", options.mode);
    try {
      writeFileSync(descriptor, data);
      if (options.fsync) flushSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    (options.impatient ? renameSync : renameSyncPatiently)(temporary, file);
  } catch (error) {
    removeFile(temporary);
    throw error;
  }
  if (options.fsync) flushFolderSync(dirname(file));
}

/** `replaceFileSync`, off the event loop. Await one write to a file before starting the next. */
export async function replaceFile(
  file: string,
  data: string | Uint8Array | readonly Uint8Array[],
  options: ReplaceOptions = {},
): Promise<void> {
  const temporary = temporaryName(file, options);
  try {
    if (options.soleWriter) removeFile(temporary);
    const handle = await promises.open(temporary, "wx", options.mode);
    try {
      await writeAll(handle, typeof data === "string" ? [Buffer.from(data)] : [data].flat());
      if (options.fsync) await handle.sync().catch(ignoreUnsupported);
    } finally {
      await handle.close();
    }
    await whenNotBusy(() => promises.rename(temporary, file));
  } catch (error) {
    removeFile(temporary);
    throw error;
  }
  if (options.fsync) await flushFolder(dirname(file));
}

// `writeFile` would take a turn of the event loop for every piece.
async function writeAll(handle: promises.FileHandle, pieces: Uint8Array[]): Promise<void> {
  const { bytesWritten } = await handle.writev(pieces);
  const isShort = bytesWritten < pieces.reduce((sum, { length }) => sum + length, 0);
  // A short write reports no error. Writing the rest does.
  if (isShort) await handle.writeFile(Buffer.concat(pieces).subarray(bytesWritten));
}

function temporaryName(file: string, { soleWriter }: ReplaceOptions): string {
  return soleWriter ? `${file}.tmp` : `${file}.${Math.random().toString(36).slice(2, 12)}.tmp`;
}

/** Whether a flush failed only because the file system cannot flush at all. */
export function isFlushUnsupported(error: unknown): boolean {
  return ["EINVAL", "ENOTSUP", "ENOSYS"].includes(errnoOf(error) ?? "");
}

function ignoreUnsupported(error: unknown): void {
  if (!isFlushUnsupported(error)) throw error;
}

function flushSync(descriptor: number): void {
  try {
    fsyncSync(descriptor);
  } catch (error) {
    ignoreUnsupported(error);
  }
}

// Best effort: Windows cannot flush a folder, and the file is already in place.
function flushFolderSync(folder: string): void {
  try {
    const descriptor = openSync(folder, "r");
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {}
}

async function flushFolder(folder: string): Promise<void> {
  try {
    const handle = await promises.open(folder, "r");
    await handle.sync().finally(() => handle.close());
  } catch {}
}

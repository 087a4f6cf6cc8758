import { existsSync, realpathSync, statSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";

/**
 * What may stand beside a queue: a writer's lock, a runner's claim, the next version, a detached runner's folder and
 * a server's secret.
 */
export function companionsOf(path: string): Record<"lock" | "owner" | "next" | "detached" | "secret", string> {
  const file = realPathOf(path);
  return {
    lock: `${file}.lock`,
    owner: `${file}.owner`,
    next: `${file}.tmp`,
    detached: `${file}.detached`,
    secret: `${file}.secret`,
  };
}

/** Follows symbolic links as far as the path exists, so that every name for a queue leads to the same locks. */
export function realPathOf(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute)) return realpathSync(absolute);
  return dirname(absolute) === absolute ? absolute : join(realPathOf(dirname(absolute)), basename(absolute));
}

/** Undefined when the file is missing or has no bytes: either way there is nothing in it to lose. */
export async function readBytes(file: string): Promise<Buffer | undefined> {
  try {
    const bytes = await readFile(file);
    return bytes.length > 0 ? bytes : undefined;
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    if (errnoOf(error) !== "EISDIR") throw error;
    throw new DownloadError("validation", `${printable(file)} is a folder.`, {
      hint: "Give the path of a queue file.",
    });
  }
}

const COMPARED_BYTES = 1024 * 1024;

/** Whether the file holds exactly these bytes. It is read a little at a time, since a long queue is large. */
export async function holdsBytes(file: string, pieces: readonly Buffer[]): Promise<boolean> {
  const size = pieces.reduce((sum, { length }) => sum + length, 0);
  if (statSync(file, { throwIfNoEntry: false })?.size !== size) return false;
  const handle = await open(file);
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size, COMPARED_BYTES));
    let unread = buffer.subarray(0, 0);
    for (let piece of pieces) {
      while (piece.length > 0) {
        if (unread.length === 0) unread = buffer.subarray(0, (await handle.read(buffer)).bytesRead);
        const length = Math.min(piece.length, unread.length);
        if (length === 0 || piece.compare(unread, 0, length, 0, length) !== 0) return false;
        [piece, unread] = [piece.subarray(length), unread.subarray(length)];
      }
    }
    return true;
  } finally {
    await handle.close();
  }
}

/** A cheap hint that the file has changed. Timestamps can be coarse, so no write relies on it. */
export function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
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

/** Whether the file holds exactly these bytes. It is read a piece at a time, since a long queue is large. */
export function holdsBytes(file: string, pieces: readonly Buffer[]): boolean {
  const size = pieces.reduce((sum, { length }) => sum + length, 0);
  if (statSync(file, { throwIfNoEntry: false })?.size !== size) return false;
  const buffer = Buffer.allocUnsafe(pieces.reduce((most, { length }) => Math.max(most, length), 0));
  const descriptor = openSync(file, "r");
  try {
    return pieces.every((piece) =>
      piece.equals(buffer.subarray(0, readSync(descriptor, buffer, 0, piece.length, null))),
    );
  } finally {
    closeSync(descriptor);
  }
}

/** Bytes in pieces of a size that suits `holdsBytes`. */
export function inPieces(bytes: Buffer): Buffer[] {
  const size = 256 * 1024;
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
}

/** A cheap hint that the file has changed. Timestamps can be coarse, so no write relies on it. */
export function stampOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

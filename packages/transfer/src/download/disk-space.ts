import { statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";
import { formatBytes } from "@dl/progress";

/** A large file on its way to a disk. */
export interface Occupant {
  readonly path: string;
  progress(): { bytes: number; fetchedBytes: number; size: number | undefined };
  /** Fails it, and removes its partial. */
  evict(error: DownloadError): void;
}

/** The room that a downloader's large files take, and still need. */
export class DiskSpace {
  readonly #devices = new Map<Occupant, number | undefined>();

  /** Throws `disk_full` unless `missingBytes` fit, beside what the other files on that disk still need. */
  reserve(occupant: Occupant, missingBytes: number): void {
    const { path } = occupant;
    const { device, freeBytes } = diskOf(path);
    let promised = 0;
    for (const other of this.#on(device)) {
      const { bytes, size = bytes } = other.progress();
      if (other !== occupant) promised += size - bytes;
    }
    const room = Math.max(0, freeBytes - promised);
    if (missingBytes <= room) return void this.#devices.set(occupant, device);
    const beside = promised > 0 ? " beside the files under way" : "";
    const message = `There is no space for ${printable(path)}: it needs ${formatBytes(missingBytes)}, and ${formatBytes(room)} is free${beside}.`;
    throw new DownloadError("disk_full", message, { hint: "Free some space, or choose another disk." });
  }

  release(occupant: Occupant): void {
    this.#devices.delete(occupant);
  }

  /**
   * Whether a write that failed with `error` leaves the disk of `path` full. Two kinds of file would fill it again on
   * every run, before the files behind them had their turn: one of unknown size, and one that is stuck where an earlier
   * run left it, under a limit that the free space does not show, such as a quota. The largest such file has to go.
   */
  isLeftFull(path: string, error: DownloadError): boolean {
    if (!["ENOSPC", "EDQUOT"].includes(errnoOf(error.cause) ?? "")) return false;
    const [largest] = this.#on(diskOf(path).device)
      .map((occupant) => ({ occupant, ...occupant.progress() }))
      .filter(({ bytes }) => bytes > SMALL_FILE_BYTES)
      .filter(
        ({ occupant, size, bytes, fetchedBytes }) =>
          size === undefined ||
          (occupant.path === path && fetchedBytes < Math.min(SMALL_FILE_BYTES, bytes - SMALL_FILE_BYTES)),
      )
      .sort((a, b) => b.bytes - a.bytes);
    largest?.occupant.evict(error);
    return largest === undefined;
  }

  #on(device: number | undefined): Occupant[] {
    return [...this.#devices].flatMap(([occupant, its]) => (its === device ? [occupant] : []));
  }
}

/** The folder need not exist yet. */
function diskOf(path: string): { device: number | undefined; freeBytes: number } {
  const folder = dirname(path);
  try {
    const { blocks, bsize, bfree, bavail } = statfsSync(folder);
    // Some network and FUSE mounts report no size at all. The blocks kept for root count only if we are root.
    const freeBytes = blocks > 0 ? bsize * (process.getuid?.() === 0 ? bfree : bavail) : Infinity;
    return { device: statSync(folder).dev, freeBytes };
  } catch (error) {
    return errnoOf(error) === "ENOENT" && folder !== path ? diskOf(folder) : { device: undefined, freeBytes: Infinity };
  }
}

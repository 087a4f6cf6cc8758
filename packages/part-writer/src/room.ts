import fs from "node:fs";
import { dirname } from "node:path";
import { DownloadError, printable } from "@dl/paths-errors";
import type { PartFile } from "./part-file.js";

const FAT_LIMIT_BYTES = 2 ** 32 - 1;
/** MSDOS_SUPER_MAGIC, in statfs(2). Other systems have no fixed number for it. */
const LINUX_FAT = 0x4d44;

/** Throws `disk_full` if the disk is known to have less than `bytes` free. The folder need not exist yet. */
export function roomFor(path: string, bytes: number): void {
  const disk = diskOf(path);
  // Some network and FUSE mounts report no size at all. The blocks kept for root count only if we are root.
  const free = disk?.blocks ? disk.bsize * (process.getuid?.() === 0 ? disk.bfree : disk.bavail) : Infinity;
  if (bytes <= free) return;
  const message = `There is no space for ${printable(path)}: it needs ${bytes} bytes more, and ${free} are free.`;
  throw new DownloadError("disk_full", message, { hint: "Free some space, or choose another disk." });
}

/** Throws if `file`, which is empty, is on a FAT disk and could not grow to `size`. */
export function refuseIfTooLarge(file: PartFile, path: string, size: number): void {
  if (size <= FAT_LIMIT_BYTES || (diskOf(path)?.type !== LINUX_FAT && !behavesAsFat(file))) return;
  const message = `${printable(path)} has ${size} bytes, but its disk is formatted as FAT, where a file must be under 4 GiB.`;
  throw new DownloadError("validation", message, { hint: "Choose another disk, or format this one as exFAT." });
}

// Some disks fill a file with zeros to make it grow, so that is tried only where times are kept in FAT's steps of 2 s.
function behavesAsFat(file: PartFile): boolean {
  const oddSecond = new Date(1_600_000_001_000);
  file.setModified(oddSecond);
  if (Math.abs(file.written().mtimeMs - oddSecond.getTime()) !== 1000) return false;
  try {
    file.truncate(FAT_LIMIT_BYTES + 1);
    file.truncate(0);
    return false;
  } catch {
    // Windows reports this limit as a full disk.
    roomFor(file.path, FAT_LIMIT_BYTES + 1);
    return true;
  }
}

function diskOf(path: string): fs.StatsFs | undefined {
  const folder = dirname(path);
  try {
    return fs.statfsSync(folder);
  } catch {
    return folder === path ? undefined : diskOf(folder);
  }
}

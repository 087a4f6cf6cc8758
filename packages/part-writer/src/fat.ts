import fs from "node:fs";
import { dirname } from "node:path";
import { DownloadError, printable } from "@dl/paths-errors";
import type { PartFile } from "./part-file.js";

const FAT_LIMIT_BYTES = 2 ** 32 - 1;
/** MSDOS_SUPER_MAGIC, in statfs(2). Other systems have no fixed number for it. */
const LINUX_FAT = 0x4d44;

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
    const disk = diskOf(file.path);
    return disk === undefined || disk.bavail * disk.bsize > FAT_LIMIT_BYTES;
  }
}

function diskOf(path: string): fs.StatsFs | undefined {
  try {
    return fs.statfsSync(dirname(path));
  } catch {
    return undefined;
  }
}

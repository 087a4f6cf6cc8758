import { chmodSync } from "node:fs";
import { statOf } from "@dl/paths-errors";

/** Whether the file is there, and its owner may not run it. Windows goes by a file's name alone. */
export function lacksExecuteBit(path: string): boolean {
  return process.platform !== "win32" && ((statOf(path)?.mode ?? 0o100) & 0o100) === 0;
}

/** For whoever may read it. Says whether it is so now, since a disk with no modes refuses or takes no notice. */
export function makeExecutable(path: string): boolean {
  try {
    const mode = statOf(path)?.mode ?? 0;
    if (lacksExecuteBit(path)) chmodSync(path, mode | ((mode & 0o444) >> 2));
  } catch {}
  return !lacksExecuteBit(path);
}

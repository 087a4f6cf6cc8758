import fs from "node:fs";
import { removeFile, whenNotBusy } from "@dl/file-claim";
import * as z from "zod/mini";
import { PartFile } from "./part-file.js";

const OPENING = '{"version":';

// Built on first use, since most runs never read a checkpoint.
function checkpointSchema() {
  const offset = z.int().check(z.nonnegative());
  return z.object({
    version: z.literal(1),
    size: z.optional(offset),
    ranges: z.array(z.readonly(z.tuple([offset, offset]))),
    provenance: z.record(z.string(), z.string()),
    sample: z.optional(z.string()),
  });
}

/** Which bytes of a partial are on disk, and of what. */
export type Checkpoint = z.infer<ReturnType<typeof checkpointSchema>>;

/** Where a checkpoint is made. It stands from the partial's first byte, and so marks it as ours until there is one. */
export const stagingName = (checkpointPath: string): string => `${checkpointPath}.tmp`;

/** Undefined when it is missing or damaged, which both mean starting over. */
export function readCheckpoint(path: string): Checkpoint | undefined {
  try {
    const checkpoint = checkpointSchema().parse(JSON.parse(fs.readFileSync(path, "utf8")));
    const fits = checkpoint.ranges.every(([, end]) => end <= (checkpoint.size ?? Infinity));
    return fits ? checkpoint : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a file has a checkpoint's name, but is not even the start of one. */
export function isForeignCheckpoint(path: string): boolean {
  const file = PartFile.inspect(path);
  try {
    return file !== undefined && !OPENING.startsWith(file.read(0, OPENING.length).toString().replaceAll("\0", ""));
  } finally {
    file?.close();
  }
}

/** Replaces the checkpoint atomically, unless `isCurrent` says by then that it describes bytes that have gone. */
export async function writeCheckpoint(path: string, checkpoint: Checkpoint, isCurrent: () => boolean): Promise<void> {
  const staged = openStaging(path);
  try {
    staged.truncate(0);
    staged.write(0, [Buffer.from(JSON.stringify(checkpoint))]);
    await staged.flush();
  } finally {
    staged.close();
  }
  await whenNotBusy(() => isCurrent() && fs.renameSync(staged.path, path));
}

/** Leaves only the file in which the next checkpoint will be made. It may be empty, so even a full disk takes it. */
export function resetCheckpoint(path: string): void {
  openStaging(path).close();
  removeFile(path);
}

function openStaging(path: string): PartFile {
  return PartFile.reopen(stagingName(path), 0) ?? PartFile.replace(stagingName(path), 0o600);
}

/** The digest of the first few bytes held, which tells our partial from a file that has taken its name since. */
export function sampleOf(file: PartFile, ranges: Checkpoint["ranges"]): string {
  const [start, end] = ranges[0] ?? [0, 0];
  return process.getBuiltinModule("node:crypto").hash("sha256", file.read(start, Math.min(end, start + 4096)));
}

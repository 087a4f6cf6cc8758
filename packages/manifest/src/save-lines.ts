import { mkdir, realpath, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { replaceFile } from "@dl/file-claim";

// All of them may not fit in one string, and a buffer for each costs more than its text.
const RUN_LINES = 1000;

/** Replaces a file whole or not at all, making its folder. A device or a pipe, such as /dev/stdout, is written to. */
export async function saveLines(file: string, lines: readonly string[], mode?: number): Promise<void> {
  const runs = Array.from({ length: Math.ceil(lines.length / RUN_LINES) }, (_, run) => run * RUN_LINES);
  const bytes = Buffer.concat(runs.map((start) => Buffer.from(lines.slice(start, start + RUN_LINES).join(""))));
  const existing = await stat(file).catch(() => undefined);
  if (existing && !existing.isFile()) return writeFile(file, bytes);
  await mkdir(dirname(file), { recursive: true });
  await replaceFile(existing ? await realpath(file) : file, bytes, { mode, fsync: true });
}

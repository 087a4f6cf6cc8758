import fs from "node:fs";
import { isFlushUnsupported } from "@dl/file-claim/internal";
import { type Checksum, errnoOf, sidecarsOf } from "@dl/paths-errors";
import { algorithmsFor, type Digests, digestNow, hashBytes } from "./digests.js";
import { briefName, inFolderOf, isAsSeen, markOf } from "./part-file.js";
import type { Seen } from "./writer.js";

/** Each holds one descriptor. */
const FILES_AT_ONCE = 16;

/** A small file to hash, and to write and flush under its brief name, unless what has its final name is to stay. */
export interface SmallFileTask {
  path: string;
  /** Where its bytes lie in the batch. */
  start: number;
  end: number;
  modifiedMs: number | undefined;
  checksums: readonly Checksum[];
  keepsEqual: boolean;
  replaces: boolean;
  /** Whether to rename it too, if its checksums are met and its name is free or has the `replaceable` file. */
  renames: boolean;
  replaceable: Seen | undefined;
}

/** After `declined` and `failed`, nothing of the task is left on the disk. */
export type SmallFileResult =
  | { kind: "staged" | "published" | "equal"; mtimeMs: number; digests: Digests; hasSidecars: boolean; mark?: string }
  | { kind: "declined" }
  | { kind: "failed"; code: string | undefined; message: string };

/** Does a batch of tasks, whose files lie in `bytes`. It takes only the plain case and declines the rest. */
export async function stageAll(
  tasks: readonly SmallFileTask[],
  bytes: Uint8Array,
  mayBlock: boolean,
): Promise<SmallFileResult[]> {
  const flush = createFlush(mayBlock ? 0.1 * (1 + tasks.length / 4) : 0);
  const replies: SmallFileResult[] = [];
  let next = 0;
  async function takeTasks(): Promise<void> {
    for (let index = next++; index < tasks.length; index = next++) {
      const task = tasks[index] as SmallFileTask;
      try {
        replies[index] = await stage(task, bytes.subarray(task.start, task.end), flush);
      } catch {
        replies[index] = { kind: "declined" };
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(FILES_AT_ONCE, tasks.length) }, takeTasks));
  return replies;
}

type Flush = (descriptor: number) => Promise<void> | undefined;

/**
 * Flushing side by side lets the disk commit many files at once, but where a flush is free it is the dearer way. One
 * slow flush may only mean that the thread was kept waiting, so a batch has `msInTurn` to spend on flushing in turn.
 */
function createFlush(msInTurn: number): Flush {
  return (descriptor) => {
    if (msInTurn <= 0)
      return new Promise((resolve, reject) => fs.fdatasync(descriptor, (error) => (error ? reject(error) : resolve())));
    const startMs = performance.now();
    fs.fdatasyncSync(descriptor);
    msInTurn -= performance.now() - startMs;
    return undefined;
  };
}

const look = (path: string): fs.Stats | undefined => fs.lstatSync(path, { throwIfNoEntry: false });

async function stage(task: SmallFileTask, body: Uint8Array, flush: Flush): Promise<SmallFileResult> {
  const { path, checksums } = task;
  const { part, claim } = sidecarsOf(path);
  const digests: Digests = {};
  for (const each of algorithmsFor(checksums)) digests[each] = digestNow(body, each) ?? (await hashBytes([body], each));
  const found = look(path);
  // A crash just after a rename leaves a claim with no partial.
  const hasSidecars = fs.existsSync(part) || (found !== undefined && fs.existsSync(claim));
  if (task.keepsEqual && found?.isFile() && found.size === body.length && fs.readFileSync(path).equals(body))
    return { kind: "equal", mtimeMs: found.mtimeMs, digests, hasSidecars };
  if (found && !task.replaces) return { kind: "declined" };

  const brief = briefName(part);
  const descriptor = inFolderOf(brief, () => fs.openSync(brief, "wx"));
  let stats: fs.Stats;
  try {
    try {
      fill(descriptor, body, task.modifiedMs);
      try {
        const flushing = flush(descriptor);
        if (flushing) await flushing;
      } catch (error) {
        if (!isFlushUnsupported(error)) throw error;
      }
      stats = fs.fstatSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch (error) {
    fs.unlinkSync(brief);
    return { kind: "failed", code: errnoOf(error), message: (error as Error).message };
  }
  const { mtimeMs } = stats;
  const isMet = checksums.every(({ algorithm, hex }) => digests[algorithm] === hex);
  // With no link left, it was cleared away, and the brief name may be a rival's by now.
  if (task.renames && isMet && stats.nlink > 0 && renameIfFree(brief, task))
    return { kind: "published", mtimeMs, digests, hasSidecars };
  return { kind: "staged", mtimeMs, digests, hasSidecars, mark: markOf(stats) };
}

function fill(descriptor: number, body: Uint8Array, modifiedMs: number | undefined): void {
  for (let at = 0; at < body.length; ) at += fs.writevSync(descriptor, [body.subarray(at)], at);
  try {
    if (modifiedMs !== undefined) fs.futimesSync(descriptor, Date.now() / 1000, new Date(modifiedMs));
  } catch {
    // Some mounts refuse it, and the bytes matter more.
  }
}

/** Anything else is left to `publish`. */
function renameIfFree(brief: string, { path, replaceable }: SmallFileTask): boolean {
  try {
    const found = look(path);
    if (found && !isAsSeen(found, replaceable)) return false;
    fs.renameSync(brief, path);
    return true;
  } catch {
    return false;
  }
}

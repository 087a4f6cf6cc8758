import { readdirSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { checkOutputs, type Entry, ResultFiles } from "@dl/folder-sync/internal";
import { statOf } from "@dl/paths-errors";
import { filesOf } from "@dl/queue-runner";
import {
  checkDestination,
  entryOf,
  isTorrent,
  type QueueItem,
  type QueueView,
  realPathOf,
} from "@dl/queue-store/internal";

/** The files that a run writes at its end, if asked to. */
export interface Outputs {
  failed?: string;
  writeChecksums?: string;
}

const ENDED = { isComplete: true, wasStopped: false };

/** Refuses, before any download, to write over the queue, an item, or somebody's own file. */
export async function checkResultFiles(queue: QueueView, { failed, writeChecksums }: Outputs): Promise<void> {
  for (const file of [failed, writeChecksums]) if (file) checkDestination(queue, realPathOf(file));
  await checkOutputs([], { failed, writeChecksums });
}

export async function writeResultFiles(
  queue: QueueView,
  outputs: Outputs,
  note: (text: string) => void,
): Promise<void> {
  if (outputs.writeChecksums) await writeChecksums(queue, outputs.writeChecksums);
  if (outputs.failed) await writeFailures(queue, outputs.failed, note);
}

async function writeChecksums(queue: QueueView, file: string): Promise<void> {
  const root = realPathOf(dirname(resolve(file)));
  const results = new ResultFiles({ writeChecksums: file }, root);
  for (const [line, item] of queue.items.entries()) {
    for (const path of filesOf(queue, item).flatMap(filesAt)) {
      results.finished({ path: slashed(root, path), line }, item.unpacked ? undefined : item.actualSha256);
    }
  }
  await results.write(ENDED);
}

async function writeFailures(queue: QueueView, file: string, note: (text: string) => void): Promise<void> {
  const items = queue.items.filter(({ status }) => status === "failed");
  // A list names no path above its folder, so that is the current one, or else the nearest that holds every item.
  const root = items.map((item) => pathOrFolder(queue, item)).reduce(enclosing, process.cwd());
  const results = new ResultFiles({ failed: file, contentDisposition: true }, root);
  for (const [line, item] of items.entries()) {
    const place = { line, path: slashed(root, pathOrFolder(queue, item)), isNamed: item.out !== "" };
    // With an empty `listedAs` its name is always written, since the user may have chosen it.
    const source = isTorrent(item) && { address: item.url };
    results.unfinished({ ...listedEntryOf(item), ...place, ...source, listedAs: "" });
  }
  await results.write(ENDED);
  if (items.length > 0) note(`The failed items are listed in ${file}, with paths relative to ${root}.`);
}

/** A command may have removed a file, and the first release did not store which files a torrent's folder got. */
function filesAt(path: string): string[] {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const found = readdirSync(path, { recursive: true, withFileTypes: true });
  return found.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

// A malformed digest is passed on as it is, so that the list is refused for it rather than left unverified.
function listedEntryOf(item: QueueItem): Entry {
  try {
    return entryOf(item);
  } catch {
    const checksum = { algorithm: "sha256", hex: item.sha256 || "malformed" } as const;
    return { ...entryOf({ ...item, sha256: "", checksum: undefined }), checksum };
  }
}

// An unnamed entry keeps only the folder of its path.
function pathOrFolder(queue: QueueView, item: QueueItem): string {
  return queue.pathOf(item) ?? join(queue.dirOf(item), "unnamed");
}

function enclosing(folder: string, path: string): string {
  const rest = relative(folder, path);
  const isInside = !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
  return isInside || dirname(folder) === folder ? folder : enclosing(dirname(folder), path);
}

function slashed(from: string, path: string): string {
  return relative(from, path).replaceAll(sep, "/");
}

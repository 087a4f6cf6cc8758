import { readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import {
  checkChecksumPath,
  checkFailedListPath,
  type ListEntry,
  type ListedSource,
  writeChecksumFile,
  writeFailedList,
} from "@dl/manifest";
import { type Checksum, isMagnet } from "@dl/paths-errors";
import { checkDestination, checksumOf, detailsOf, type QueueItem, type QueueView, realPathOf } from "@dl/queue-store";
import { hashFile } from "@dl/transfer";

/** The files that a run writes at its end, if asked to. */
export interface ResultFiles {
  failed?: string;
  writeChecksums?: string;
}

/** Refuses, before any download, to write over the queue, an item, or somebody's own file. */
export async function checkResultFiles(queue: QueueView, { failed, writeChecksums }: ResultFiles): Promise<void> {
  for (const file of [failed, writeChecksums]) if (file) checkDestination(queue, realPathOf(file));
  if (failed) await checkFailedListPath(failed);
  if (writeChecksums) await checkChecksumPath(writeChecksums);
}

export async function writeResultFiles(
  queue: QueueView,
  { failed, writeChecksums }: ResultFiles,
  note: (text: string) => void,
): Promise<void> {
  if (writeChecksums) {
    const keepIn = realPathOf(dirname(resolve(writeChecksums)));
    await writeChecksumFile(writeChecksums, await digestsOf(queue, keepIn), { keepIn });
  }
  if (!failed) return;
  const items = queue.items.filter(({ status }) => status === "failed");
  // A list names no path above its folder, so that is the current one, or else the nearest that holds every item.
  const root = items.map((item) => pathOrFolder(queue, item)).reduce(enclosing, process.cwd());
  const entries: ListEntry[] = [];
  const sources: ListedSource[] = [];
  for (const item of items) {
    const entry = entryOf(item, slashed(root, pathOrFolder(queue, item)));
    // The plain URL of a service's file would be refused without its token.
    const address = isMagnet(item.url) ? item.url : detailsOf(item)?.address;
    if (address === undefined) entries.push(entry);
    else
      sources.push({ ...entry, address, dir: posix.dirname(entry.path).replace(/^\.$/, ""), out: basename(item.out) });
  }
  await writeFailedList(failed, entries, { serverNames: true, sources });
  if (items.length > 0) note(`The failed items are listed in ${failed}, with paths relative to ${root}.`);
}

async function digestsOf(queue: QueueView, root: string): Promise<Array<{ path: string; sha256: string }>> {
  const digests = [];
  for (const item of queue.items) {
    const path = item.status === "done" ? queue.pathOf(item) : undefined;
    for (const file of path ? filesAt(path) : []) {
      digests.push({ path: slashed(root, file), sha256: item.actualSha256 ?? (await hashFile(file, "sha256")) });
    }
  }
  return digests;
}

/** A torrent's path may be a folder. */
function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const found = readdirSync(path, { recursive: true, withFileTypes: true });
  return found.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

function entryOf(item: QueueItem, path: string): ListEntry {
  const { url, mirrors, headers, expectedSize: size } = item;
  return { line: 0, host: "", url, mirrors, headers, size, path, isNamed: item.out !== "", checksum: listed(item) };
}

// A malformed digest is passed on as it is, so that the list is refused for it rather than left unverified.
function listed(item: QueueItem): Checksum | undefined {
  try {
    return checksumOf(item);
  } catch {
    return { algorithm: "sha256", hex: item.sha256 || "malformed" };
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

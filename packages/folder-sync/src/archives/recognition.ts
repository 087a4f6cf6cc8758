// Finds out that a file is an archive though its own name does not say so.
import { posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { publish, type Written } from "@dl/part-writer";
import { lstatOf, sanitizeFilename } from "@dl/paths-errors";
import { isLoneCompressed, isToUnpack } from "@dl/resolve/internal";
import type { Success } from "@dl/transfer";
import { extensionOf, formatOf } from "@dl/unpack";
import type { Folder } from "../folder.js";
import type { Landing } from "../landing.js";
import { folderOf } from "../paths.js";
import type { FileRecord } from "../record/lines.js";
import type { Recorder } from "../recorder.js";
import type { EndedTransfer, Transfers } from "../transfers.js";
import { Arrival } from "./arrival.js";

interface RecognitionParts<E extends Entry> {
  folder: Folder;
  landing: Landing;
  recorder: Recorder;
  transfers: Transfers<E>;
}

/** Enough for bzip2's first block. */
const START_BYTES = 1024 * 1024;

/** The extension that the entry's file should have had, if it is one to unpack. `offered` is its server's name for it. */
export async function missingExtensionOf(folder: Folder, entry: Entry, offered = ""): Promise<string | undefined> {
  if (!folder.fileAt(entry.path)) return undefined;
  const source = Arrival.of([folder.absolute(entry.path)]);
  const isLone = isLoneCompressed(offered) && isToUnpack({ ...entry, path: offered });
  if (isLone && (await formatOf(source)) === "compressed") return posix.extname(offered).slice(1);
  return extensionOf(source);
}

/** For an entry that has nowhere to be fetched to: gives it its alias if its first bytes on the server are an archive's. */
export async function recogniseRemotely<E extends Entry>(
  files: RecognitionParts<E>,
  entry: E,
  signal: AbortSignal = new AbortController().signal,
): Promise<boolean> {
  // Whatever stops this, the entry's own transfer will tell of.
  const start = await files.transfers
    .rangeReader(
      entry,
      signal,
    )?.({ start: 0, end: START_BYTES })
    .catch(() => undefined);
  const extension = start && (await extensionOf({ read: async (at, most) => start.body.subarray(at, at + most) }));
  if (!extension) return false;
  const alias = await aliasFor(files, entry, extension, (path) => files.folder.fileAt(path)?.size === start.size);
  files.folder.aliases.add(entry, alias);
  return true;
}

/** Its path with the extension, and with a number if that is another file's. A copy is what an earlier run has kept. */
async function aliasFor<E extends Entry>(
  { folder, landing }: RecognitionParts<E>,
  entry: E,
  extension: string,
  isCopy: (path: string) => boolean | Promise<boolean>,
): Promise<string> {
  const isThere = (path: string): boolean => lstatOf(folder.absolute(path)) !== undefined;
  const alias = folderOf(entry.path) + sanitizeFilename(`${posix.basename(entry.path)}.${extension}`);
  const isTaken = folder.wanted.hasFile(alias, entry) || (isThere(alias) && !(await isCopy(alias)));
  return isTaken ? landing.naming.numbered(entry, alias, isThere) : alias;
}

/** Moves the file that a transfer has left to a name with this extension, and gives the transfer as if it had gone there. */
export async function renamed<E extends Entry>(
  files: RecognitionParts<E>,
  { entry: asked, judgement, transfer }: EndedTransfer<E>,
  outcome: Success,
  extension: string,
): Promise<EndedTransfer<E>> {
  const { folder, recorder } = files;
  const line = recorder.remember(asked, judgement, outcome) as FileRecord;
  const isCopy = async (path: string): Promise<boolean> =>
    !!lstatOf(folder.absolute(path))?.isFile() &&
    folder.fileAt(path)?.size === line.size &&
    (await folder.sha256Of(path)) === (await folder.sha256Of(asked.path));
  const path = await aliasFor(files, asked, extension, isCopy);
  const isPassing = outcome.status === "downloaded" && !folder.fileAt(path);
  folder.aliases.add(asked, path);
  folder.record.flush();
  const { written } = await publish({
    path: folder.absolute(path),
    partPath: folder.absolute(asked.path),
    flushed: line as Written,
    replace: false,
  });
  const at = Math.max(folder.record.timeFor(path), line.at + 1);
  const recorded = { ...line, path, at, mtimeMs: written.mtimeMs, passing: isPassing || undefined };
  for (const each of [{ path: asked.path, at }, recorded]) folder.record.put(each);
  folder.options.wants?.onNamed?.(path, asked);

  const entry = { ...asked, path, isNamed: true };
  const kept = { ...outcome, status: "skipped", path: folder.absolute(path) } as const;
  return {
    entry,
    transfer,
    outcome: kept,
    judgement: { ...folder.judge(entry), recorded, state: "untouched", decision: "keep" },
  };
}

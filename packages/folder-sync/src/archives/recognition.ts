// Finds out, once a file is here, that it is an archive though its own name does not say so.
import { renameSync } from "node:fs";
import { posix } from "node:path";
import { whenNotBusy } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { lstatOf, sanitizeFilename } from "@dl/paths-errors";
import { isLoneCompressed, isToUnpack } from "@dl/resolve";
import type { Success } from "@dl/transfer";
import { extensionOf, formatOf } from "@dl/unpack";
import type { Folder } from "../folder.js";
import type { Landing } from "../landing.js";
import { folderOf } from "../paths.js";
import type { FileRecord } from "../record/lines.js";
import type { Recorder } from "../recorder.js";
import type { Attempt } from "../transfers.js";
import { Arrival } from "./arrival.js";

/** The extension that the entry's file should have had, if it is one to unpack. `offered` is its server's name for it. */
export async function missingExtensionOf(folder: Folder, entry: Entry, offered = ""): Promise<string | undefined> {
  if (!folder.fileAt(entry.path)) return undefined;
  const source = Arrival.of([folder.absolute(entry.path)]);
  const isLone = isLoneCompressed(offered) && isToUnpack({ ...entry, path: offered });
  if (isLone && (await formatOf(source)) === "compressed") return posix.extname(offered).slice(1);
  return extensionOf(source);
}

/** Moves the file that a transfer has left to a name with this extension, and gives the transfer as if it had gone there. */
export async function renamed<E extends Entry>(
  { folder, recorder, landing }: { folder: Folder; recorder: Recorder; landing: Landing },
  { entry: asked, judgement, transfer }: Attempt<E>,
  outcome: Success,
  extension: string,
): Promise<Attempt<E>> {
  const isThere = (path: string): boolean => lstatOf(folder.absolute(path)) !== undefined;
  const wished = folderOf(asked.path) + sanitizeFilename(`${posix.basename(asked.path)}.${extension}`);
  const isTaken = folder.wanted.hasFile(wished, asked) || isThere(wished);
  const path = isTaken ? landing.naming.numbered(asked, wished, isThere) : wished;
  const line = recorder.remember(asked, judgement, outcome) as FileRecord;
  folder.aliases.add(asked, path);
  folder.record.flush();
  await whenNotBusy(() => renameSync(folder.absolute(asked.path), folder.absolute(path)));
  const at = Math.max(folder.record.timeFor(path), line.at + 1);
  const recorded = { ...line, path, at, passing: outcome.status === "downloaded" || undefined };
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

import { resolve } from "node:path";
import { type Given, readOptions, usageError, verifyFlags } from "@dl/options/internal";
import { DownloadError } from "@dl/paths-errors";
import { type CheckedFile, verifyFolder } from "../run/verify-folder.js";
import { checkHooks } from "./arguments.js";
import { OptionNames } from "./option-names.js";
import { type SyncFailure, throwIfAny } from "./sync-error.js";

export interface VerifyOptions extends Given<typeof verifyFlags> {
  /** The path of a list or a lock to hold the folder to, in place of its own record. */
  list?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** Hashes a folder's files, with no network. It rejects with a `DownloadError` unless the folder is whole. */
export async function verify(folder: string, options: VerifyOptions = {}): Promise<{ files: CheckedFile[] }> {
  return verifyWith(folder, options).catch(new OptionNames([folder, options]).rethrow);
}

async function verifyWith(
  folder: string,
  { list, signal, ...given }: VerifyOptions,
): Promise<{ files: CheckedFile[] }> {
  if (typeof folder !== "string")
    throw usageError("There is no folder to verify.", "Give its path as the first argument.");
  checkHooks({ signal });
  const files: CheckedFile[] = [];
  const warnings: string[] = [];
  const isWhole = await verifyFolder(
    { out: folder, list },
    { ...readOptions(verifyFlags, given), signal },
    {
      onFiles: (checked) => void files.push(...checked.map((file) => ({ ...file, path: resolve(folder, file.path) }))),
      onNote: ({ message, isUrgent }) => isUrgent && warnings.push(message),
    },
  );
  if (isWhole) return { files };
  // A file may be missed only because a sync that wanted it did not finish.
  const hint = warnings.join(" ") || undefined;
  const failures: SyncFailure[] = files
    .filter(({ status }) => status !== "ok" && status !== "unverified")
    .map(({ path, line, status, reason }) => {
      return {
        error: new DownloadError("integrity", `It is ${status}${reason ? `: ${reason}` : ""}.`, { hint }),
        path,
        line,
      };
    });
  throwIfAny(failures);
  throw new DownloadError("integrity", ["The folder cannot be shown to be whole.", ...warnings].join("\n"));
}

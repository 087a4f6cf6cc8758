import type { VerifySettings } from "@dl/options/internal";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { type Verdict, verifyFile } from "../verify.js";
import { findExpected, type Subject } from "./expected-files.js";

// Results are given in order, so this many are started ahead of a large file, to keep the hashers busy.
const FILES_AHEAD = 64;

/** `path` is relative to the folder. */
export type CheckedFile = Verdict & { path: string; line: number | undefined };

export interface VerifyListener {
  onFiles(files: CheckedFile[]): Promise<void> | undefined;
  onNote(note: { message: string; isUrgent: boolean }): void;
}

/** Hashes a folder's files, with no network, and says whether it is whole. */
export async function verifyFolder(
  subject: Subject,
  { signal, ...settings }: VerifySettings & { signal?: AbortSignal },
  listener: VerifyListener,
): Promise<boolean> {
  const { folder, files, uncheckable } = await findExpected(subject, settings, listener.onNote, (error) => {
    const cause = toDownloadError(error).message;
    const message = `The folder's record cannot be written, so delete a corrupt file to have it fetched again: ${cause}`;
    listener.onNote({ message, isUrgent: true });
  });
  const statuses = new Set<Verdict["status"]>();
  for (let start = 0; start < files.length; start += FILES_AHEAD) {
    const checks = files.slice(start, start + FILES_AHEAD).map(async (file) => {
      const verdict = await verifyFile(folder, file, signal);
      statuses.add(verdict.status);
      return { ...verdict, path: file.path, line: file.line };
    });
    const checked = await Promise.all(checks);
    if (signal?.aborted) break;
    await listener.onFiles(checked);
  }
  if (statuses.has("corrupt")) folder.close();
  if (signal?.aborted) throw new DownloadError("cancelled", "The check was stopped.");
  return uncheckable === 0 && [...statuses].every((status) => status === "ok" || status === "unverified");
}

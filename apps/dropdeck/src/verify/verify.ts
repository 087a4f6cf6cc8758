import { join } from "node:path";
import { printLines } from "@dl/cli-kit";
import { type Verdict, verifyFile } from "@dl/folder-sync";
import { printable, toDownloadError } from "@dl/paths-errors";
import type { VerifyArgs } from "../flags.js";
import { printToStderr } from "../selecting.js";
import { findExpected } from "./expected-files.js";

// Results are printed in order, so this many are started ahead of a large file, to keep the hashers busy.
const FILES_AHEAD = 64;

/** Returns the exit status. */
export async function verifyFolder(args: VerifyArgs): Promise<number> {
  const { out, folder, files, uncheckable } = await findExpected(args, (error) => {
    const cause = toDownloadError(error).message;
    printToStderr([
      `The folder's record cannot be written, so delete a corrupt file to have it fetched again: ${cause}`,
    ]);
  });
  const counts: Record<Verdict["status"], number> = { ok: 0, corrupt: 0, missing: 0, unreadable: 0, unverified: 0 };
  for (let start = 0; start < files.length; start += FILES_AHEAD) {
    const checks = files.slice(start, start + FILES_AHEAD).map(async (file) => {
      const path = join(out, file.path);
      const { status, reason } = await verifyFile(folder, file);
      counts[status]++;
      if (args.quiet && (status === "ok" || status === "unverified")) return [];
      if (args.json) return JSON.stringify({ event: "file", status, line: file.line, path, reason });
      return printable(`${status.padEnd(10)} ${path}${reason ? `: ${reason}` : ""}`);
    });
    await printLines((await Promise.all(checks)).flat());
  }
  if (counts.corrupt > 0) folder.close();

  const summary = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  if (!args.quiet) await printLines([args.json ? JSON.stringify({ event: "summary", ...counts }) : summary.join(", ")]);
  return counts.ok + counts.unverified === files.length && uncheckable === 0 ? 0 : 1;
}

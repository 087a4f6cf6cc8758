import { join } from "node:path";
import { printLines } from "@dl/cli-kit";
import { type CheckedFile, verifyFolder } from "@dl/folder-sync/internal";
import { usageError } from "@dl/options/internal";
import { printable, statOf } from "@dl/paths-errors";
import type { VerifyArgs } from "../flags.js";
import { printToStderr } from "../notices.js";

/** Returns the exit status. */
export async function showVerdicts(args: VerifyArgs): Promise<number> {
  const { target, json, quiet } = args;
  const [out, list] = args.out === undefined && target && statOf(target)?.isDirectory() ? [target] : [args.out, target];
  if (out === undefined) throw usageError("There is no folder to check.", "Name it with --out DIR.");
  const counts: Record<CheckedFile["status"], number> = { ok: 0, corrupt: 0, missing: 0, unreadable: 0, unverified: 0 };
  const linesOf = ({ status, reason, line, ...file }: CheckedFile): string[] => {
    const path = join(out, file.path);
    counts[status]++;
    if (quiet && (status === "ok" || status === "unverified")) return [];
    if (json) return [JSON.stringify({ event: "file", status, line, path, reason })];
    return [printable(`${status.padEnd(10)} ${path}${reason ? `: ${reason}` : ""}`)];
  };
  const isWhole = await verifyFolder({ out, list }, args, {
    onFiles: (files) => printLines(files.flatMap(linesOf)),
    onNote: ({ message, isUrgent }) => printToStderr(isUrgent || !quiet ? [message] : []),
  });
  const summary = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  if (!quiet) await printLines([json ? JSON.stringify({ event: "summary", ...counts }) : summary.join(", ")]);
  return isWhole ? 0 : 1;
}

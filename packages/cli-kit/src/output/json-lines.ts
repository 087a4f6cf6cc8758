// The objects of `--json`. Scripts depend on these fields: add to them, and change none.
import { redactUrl } from "@dl/paths-errors";
import type { Totals } from "@dl/progress/internal";
import type { Outcome, Progress, Transfer } from "@dl/transfer";
import type { Identity } from "./lines.js";

export function fileJson(url: string | undefined, outcome: Outcome, identity: Identity): string {
  const common = { event: "file", status: outcome.status, ...identity, url: url && redactUrl(url), path: outcome.path };
  if ("verified" in outcome) {
    const { size, fetchedBytes, sha256, verified, reused } = outcome;
    return JSON.stringify({ ...common, size, fetchedBytes, sha256, verified, reused });
  }
  const { code, message, hint, httpStatus } = outcome.error;
  return JSON.stringify({ ...common, error: { code, message, hint, httpStatus }, keptBytes: outcome.keptBytes });
}

export function progressJson({ url, path }: Transfer, progress: Progress, identity: Identity): string {
  const { bytes, size, bytesPerSecond, etaSeconds, connections } = progress;
  return JSON.stringify({
    event: "progress",
    ...identity,
    url: redactUrl(url),
    path,
    bytes,
    size,
    bytesPerSecond: Math.round(bytesPerSecond),
    etaSeconds: etaSeconds && Math.ceil(etaSeconds),
    connections,
  });
}

export interface Revision {
  address: string;
  commit: string;
}

export function summaryJson(totals: Totals, seconds: number, commits: readonly Revision[]): string {
  const revisions = commits.length > 0 ? commits : undefined;
  return JSON.stringify({ event: "summary", ...totals, seconds: Number(seconds.toFixed(3)), revisions });
}

// The words of the plain report.
import { printable, redactUrl } from "@dl/paths-errors";
import { formatBytes, formatEta, formatSpeed } from "@dl/progress";
import type { Snapshot, Totals } from "@dl/progress/internal";
import type { ConnectionAdvice, Failure, PipelineAdvice, Success, Transfer, TransferEvent } from "@dl/transfer";
import { type Palette, shortPath } from "./text.js";

/** How the user finds a job in their own list or queue: `{ line: 3 }`, `{ item: "7" }`. */
export type Identity = Readonly<Record<string, string | number>>;

export function successLine(
  url: string,
  { status, path, size, sha256, verified }: Success,
  isUnpacked = false,
): string {
  const remarks = [
    verified && "verified",
    isUnpacked ? "unpacked" : !verified && status === "skipped" && "already there",
  ];
  const remark = remarks.some(Boolean) ? `  (${remarks.filter(Boolean).join(", ")})` : "";
  const name = path === undefined ? redactUrl(url) : shortPath(path);
  return `${(sha256?.slice(0, 12) ?? "-").padEnd(12)} ${formatBytes(size).padStart(10)}  ${name}${remark}`;
}

/** Which file did not finish. */
export function subjectOf(url: string | undefined, { keptBytes }: Failure, identity: Identity): string {
  const names = [...Object.entries(identity).map(([kind, id]) => `${kind} ${id}`), url && redactUrl(url)];
  const kept = keptBytes > 0 ? ` (kept ${formatBytes(keptBytes)} to resume from)` : "";
  return printable(names.filter(Boolean).join(": ") + kept);
}

/** How far a run has come, for the foot of the live area or for a log. */
export function totalLine(snapshot: Snapshot<Transfer>, latestFailure: string | undefined, paint: Palette): string {
  const { endedFiles, expectedFiles, total, failedFiles, fetchedBytes, bytesPerSecond, etaSeconds } = snapshot;
  const parts = [
    `${endedFiles} of ${{ exact: "", estimated: "about ", growing: "at least " }[total]}${expectedFiles} files`,
    formatBytes(fetchedBytes),
    formatSpeed(bytesPerSecond),
    total !== "growing" && `ETA ${formatEta(etaSeconds)}`,
    failedFiles > 0 && paint("red", `${failedFiles} failed${latestFailure ? ` (latest: ${latestFailure})` : ""}`),
  ];
  return parts.filter(Boolean).join(" · ");
}

export function summaryLine(totals: Totals, seconds: number, checksumsExpected: boolean): string {
  const { downloaded, reused, skipped, failed, cancelled, unverified, fetchedBytes } = totals;
  const counts = [
    `${downloaded - reused} downloaded`,
    ...(reused > 0 ? [`${reused} reused`] : []),
    `${skipped} skipped`,
    `${failed} failed`,
  ];
  if (cancelled > 0) counts.push(`${cancelled} stopped`);
  if (checksumsExpected) counts.push(`${unverified} unverified`);
  const time = seconds < 60 ? `${seconds.toFixed(1)}s` : formatEta(seconds);
  return `${counts.join(", ")}: ${formatBytes(fetchedBytes)} in ${time} (${formatSpeed(fetchedBytes / seconds)})`;
}

/** What `--verbose` says of an event, if anything. */
export function verboseLine(event: TransferEvent): string | undefined {
  switch (event.type) {
    case "request":
      return `${event.method} ${event.url}${event.range ? ` (${event.range})` : ""}`;
    case "response": {
      const resumed = event.resumedBytes > 0 ? `, resuming with ${formatBytes(event.resumedBytes)} held` : "";
      return `receiving ${event.size === undefined ? "a file of unknown size" : formatBytes(event.size)}${resumed}`;
    }
    case "split":
      return `split: bytes ${event.start} to ${event.end} go to another connection`;
    case "retry":
      return `retry in ${Math.round(event.delayMs)} ms: [${event.error.code}] ${event.error.message}`;
    case "note":
      return event.message;
    default:
      return undefined;
  }
}

export function adviceLine(advice: PipelineAdvice | ConnectionAdvice): string {
  if ("connections" in advice) {
    const remedy = "If its owner does not mind more, --per-host-concurrency auto may be much faster.";
    return `The link to ${advice.host} has room for more than ${advice.connections} connections. ${remedy}`;
  }
  const { host, pipeline, gain } = advice;
  const remedy = `With --pipeline ${pipeline}, its files would come about ${Math.round(gain)} times as fast.`;
  return `Most of the time goes on waiting for ${host} to answer. ${remedy}`;
}

import { etaSeconds, SpeedMeter } from "@dl/progress";
import type { Job, Outcome, Progress, Transfer } from "@dl/transfer";

export interface Totals {
  downloaded: number;
  skipped: number;
  failed: number;
  cancelled: number;
  /** Files, downloaded or skipped, that were not checked against a checksum. */
  unverified: number;
  fetchedBytes: number;
}

/** A whole run at one instant. */
export interface Snapshot<J extends Job> {
  active: Array<{ transfer: Transfer<J>; progress: Progress }>;
  endedFiles: number;
  expectedFiles: number;
  /** What `expectedFiles` is worth while a list is still being read. */
  total: "exact" | "estimated" | "growing";
  failedFiles: number;
  fetchedBytes: number;
  bytesPerSecond: number;
  etaSeconds: number | undefined;
}

/** Counts a run. The cost of a snapshot depends only on the transfers in flight. */
export class Tally<J extends Job> {
  readonly totals: Totals = { downloaded: 0, skipped: 0, failed: 0, cancelled: 0, unverified: 0, fetchedBytes: 0 };
  readonly active = new Set<Transfer<J>>();
  readonly #meter = new SpeedMeter(performance.now());
  #meteredBytes = 0;
  expectedFiles = 0;
  /** The listings that are still going on. */
  readonly listings = new Set<{ estimate: number | undefined }>();

  /** Returns whether the transfer had started. */
  end(transfer: Transfer<J>, outcome: Outcome): boolean {
    const hadStarted = this.active.delete(transfer);
    if (hadStarted && "error" in outcome) this.totals.fetchedBytes += transfer.progress().fetchedBytes;
    return hadStarted;
  }

  count(outcome: Outcome): void {
    this.totals[outcome.status]++;
    if ("error" in outcome) return;
    this.totals.fetchedBytes += outcome.fetchedBytes;
    if (!outcome.verified) this.totals.unverified++;
  }

  snapshot(nowMs: number): Snapshot<J> {
    const { downloaded, skipped, failed, cancelled } = this.totals;
    const active = [...this.active].map((transfer) => ({ transfer, progress: transfer.progress() }));
    const fetchedBytes = active.reduce((sum, { progress }) => sum + progress.fetchedBytes, this.totals.fetchedBytes);
    this.#meter.record(Math.max(0, fetchedBytes - this.#meteredBytes), nowMs);
    this.#meteredBytes = fetchedBytes;

    const endedFiles = downloaded + skipped + failed + cancelled;
    const estimates = [...this.listings].map(({ estimate }) => estimate);
    const estimated = estimates.reduce<number>((sum, each = 0) => sum + each, 0);
    const expectedFiles = Math.max(this.expectedFiles, estimated, endedFiles + active.length);
    const bytesPerSecond = this.#meter.bytesPerSecond(nowMs);
    const remainingBytes = this.#estimateRemaining(active, expectedFiles - endedFiles);
    return {
      active,
      endedFiles,
      expectedFiles,
      total: estimates.length === 0 ? "exact" : estimates.includes(undefined) ? "growing" : "estimated",
      failedFiles: failed,
      fetchedBytes,
      bytesPerSecond,
      etaSeconds: etaSeconds(remainingBytes, bytesPerSecond),
    };
  }

  /** A file whose size is not known yet counts as an average one. */
  #estimateRemaining(active: Snapshot<J>["active"], unfinishedFiles: number): number | undefined {
    const sized = active.map(({ progress }) => progress).filter(({ size }) => size !== undefined);
    const sizedBytes = sized.reduce((sum, { size = 0 }) => sum + size, 0);
    const heldBytes = sized.reduce((sum, { bytes }) => sum + bytes, 0);
    const samples = sized.length + this.totals.downloaded;
    if (samples === 0) return undefined;
    const averageBytes = (sizedBytes + this.totals.fetchedBytes) / samples;
    return sizedBytes - heldBytes + (unfinishedFiles - sized.length) * averageBytes;
  }
}

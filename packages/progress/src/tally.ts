import { etaSeconds } from "./speed-meter.js";

const SPEED_WINDOW_MS = 3000;

/** What a tally needs of a transfer. */
interface Measured {
  progress(): { bytes: number; fetchedBytes: number; size: number | undefined };
}

type FileEnding =
  | { status: "downloaded" | "skipped"; fetchedBytes: number; verified: boolean; reused?: boolean }
  | { status: "failed" | "cancelled" };

/** The events of a run that count. */
type Counted<T> =
  | { type: "listing"; estimate: number | undefined }
  | { type: "listed" | "stopped" }
  | { type: "expected"; count: number }
  | { type: "transfer"; event: { type: string; transfer: T } }
  | { type: "withdrawn"; transfer: T }
  | { type: "file"; outcome: FileEnding; transfer?: T };

export interface Totals {
  downloaded: number;
  /** Those among the downloaded whose bytes came from this machine. */
  reused: number;
  skipped: number;
  failed: number;
  cancelled: number;
  /** Files, downloaded or skipped, that were not checked against a checksum. */
  unverified: number;
  fetchedBytes: number;
}

/** A whole run at one instant. */
export interface Snapshot<T extends Measured> {
  active: Array<{ transfer: T; progress: ReturnType<T["progress"]> }>;
  endedFiles: number;
  expectedFiles: number;
  /** What `expectedFiles` is worth while a list is still being read. */
  total: "exact" | "estimated" | "growing";
  failedFiles: number;
  fetchedBytes: number;
  bytesPerSecond: number;
  etaSeconds: number | undefined;
}

/** Counts a run from its events. The cost of a snapshot depends only on the transfers in flight. */
export class Tally<T extends Measured> {
  readonly totals: Totals = {
    downloaded: 0,
    reused: 0,
    skipped: 0,
    failed: 0,
    cancelled: 0,
    unverified: 0,
    fetchedBytes: 0,
  };
  readonly active = new Set<T>();
  /** Earlier snapshots, from the last that is older than the window. They may be seconds apart, as in a log. */
  readonly #samples = [{ atMs: performance.now(), fetchedBytes: 0 }];
  #expectedFiles = 0;
  #listing: { estimate: number | undefined } | undefined;

  /** Events of other types are passed over. */
  take(any: Counted<T> | { type: string }): void {
    const event = any as Counted<T>;
    if (event.type === "transfer") {
      if (event.event.type === "start") this.active.add(event.event.transfer);
    } else if (event.type === "file") this.#count(event.outcome, event.transfer);
    else if (event.type === "expected") this.#expectedFiles += event.count;
    else if (event.type === "withdrawn") this.active.delete(event.transfer);
    else if (event.type === "stopped") this.totals.cancelled++;
    else if (event.type === "listing") this.#listing = event;
    else if (event.type === "listed") this.#listing = undefined;
  }

  snapshot(nowMs: number): Snapshot<T> {
    const { downloaded, skipped, failed, cancelled } = this.totals;
    const active = [...this.active].map((transfer) => ({
      transfer,
      progress: transfer.progress() as ReturnType<T["progress"]>,
    }));
    const fetchedBytes = active.reduce((sum, { progress }) => sum + progress.fetchedBytes, this.totals.fetchedBytes);
    const endedFiles = downloaded + skipped + failed + cancelled;
    const listing = this.#listing;
    const expectedFiles = Math.max(this.#expectedFiles, listing?.estimate ?? 0, endedFiles + active.length);
    const bytesPerSecond = this.#speedAt(nowMs, fetchedBytes);
    const remainingBytes = this.#estimateRemaining(active, expectedFiles - endedFiles);
    return {
      active,
      endedFiles,
      expectedFiles,
      total: !listing ? "exact" : listing.estimate === undefined ? "growing" : "estimated",
      failedFiles: failed,
      fetchedBytes,
      bytesPerSecond,
      etaSeconds: etaSeconds(remainingBytes, bytesPerSecond),
    };
  }

  #count(outcome: FileEnding, transfer: T | undefined): void {
    const { totals } = this;
    const hadStarted = transfer && this.active.delete(transfer);
    totals[outcome.status]++;
    if ("verified" in outcome) {
      totals.fetchedBytes += outcome.fetchedBytes;
      if (outcome.reused) totals.reused++;
      if (!outcome.verified) totals.unverified++;
    } else if (hadStarted) totals.fetchedBytes += transfer.progress().fetchedBytes;
  }

  #speedAt(atMs: number, fetchedBytes: number): number {
    const samples = this.#samples;
    while ((samples[1]?.atMs ?? atMs) <= atMs - SPEED_WINDOW_MS) samples.shift();
    const [since = { atMs, fetchedBytes }] = samples;
    samples.push({ atMs, fetchedBytes });
    return atMs > since.atMs ? (Math.max(0, fetchedBytes - since.fetchedBytes) * 1000) / (atMs - since.atMs) : 0;
  }

  /** A file whose size is not known yet counts as an average one. */
  #estimateRemaining(active: Snapshot<T>["active"], unfinishedFiles: number): number | undefined {
    const sized = active.map(({ progress }) => progress).filter(({ size }) => size !== undefined);
    const sizedBytes = sized.reduce((sum, { size = 0 }) => sum + size, 0);
    const heldBytes = sized.reduce((sum, { bytes }) => sum + bytes, 0);
    const samples = sized.length + this.totals.downloaded;
    if (samples === 0) return undefined;
    const averageBytes = (sizedBytes + this.totals.fetchedBytes) / samples;
    return sizedBytes - heldBytes + (unfinishedFiles - sized.length) * averageBytes;
  }
}

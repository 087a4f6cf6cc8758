import type { Entry } from "@dl/manifest";
import { Tally } from "@dl/progress/internal";
import type { Transfer } from "@dl/transfer";
import type { RunEvent } from "../run/events.js";

export interface SyncProgress {
  endedFiles: number;
  /** It grows while the sources are being read. */
  expectedFiles: number;
  failedFiles: number;
  /** How much of `totalBytes` is here, whether this run fetched it or found it. */
  doneBytes: number;
  /** The sizes that are known so far, from a source or a server's reply, but for those of the files that failed. */
  totalBytes: number;
  /** What has come over the network. */
  fetchedBytes: number;
  bytesPerSecond: number;
  etaSeconds: number | undefined;
}

const statedSizeOf = (entry: Entry | undefined): number | undefined => entry?.size ?? entry?.sizeHint;

export class ProgressCounter {
  readonly #tally = new Tally<Transfer>();
  #bytesInPlace = 0;
  /** What sources say of the files that have yet to end. */
  #statedBytes = 0;
  /** Their files have ended once already. */
  #failedActions = 0;

  take(event: RunEvent): void {
    if (event.type === "file" && event.isOfAction) this.#failedActions++;
    else this.#tally.take(event);
    if (event.type === "expected") this.#statedBytes += event.bytes ?? 0;
    if (event.type !== "file" || event.isOfAction) return;
    this.#statedBytes -= statedSizeOf(event.entry) ?? 0;
    if (!("error" in event.outcome)) this.#bytesInPlace += event.outcome.size;
  }

  now(): SyncProgress {
    const { active, total, ...counts } = this.#tally.snapshot(performance.now());
    let [doneBytes, totalBytes] = [this.#bytesInPlace, this.#bytesInPlace + this.#statedBytes];
    for (const { transfer, progress } of active) {
      doneBytes += progress.bytes;
      if (statedSizeOf(transfer.job.context as Entry) === undefined) totalBytes += progress.size ?? progress.bytes;
    }
    counts.failedFiles += this.#failedActions;
    return { ...counts, doneBytes, totalBytes: Math.max(doneBytes, totalBytes) };
  }
}

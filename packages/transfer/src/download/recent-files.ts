import { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { CheckedJob } from "../check-job.js";
import { sizeInVersion } from "./version.js";

const NEW_IN_A_ROW = 256;
const CHANGED_IN_A_ROW = 16;

/** Expects a small file to be as the last ones were, where that spares it a step and a wrong guess costs only time. */
export class RecentFiles {
  #newInARow = 0;
  #changedInARow = 0;

  /** Whether a job has found nothing at its path. */
  sawPath(isFree: boolean): void {
    this.#newInARow = isFree ? this.#newInARow + 1 : 0;
  }

  /** Whether a job's `knownVersion` has proved to be out of date. */
  sawVersion({ knownVersion }: CheckedJob, hasChanged: boolean): void {
    if (knownVersion !== undefined) this.#changedInARow = hasChanged ? this.#changedInARow + 1 : 0;
  }

  /**
   * Whether to ask for the file before its path is looked at, since a small one is compared with whatever is there when
   * it is published. Never for a job that a file at its path could settle with no request.
   */
  expectsNew({ ifExists, checksum, knownVersion, size = 0 }: CheckedJob): boolean {
    const asksAnyway = ifExists !== "skip" && ifExists !== "fail" && !checksum && knownVersion === undefined;
    return this.#newInARow >= NEW_IN_A_ROW && asksAnyway && size <= SMALL_FILE_BYTES;
  }

  /** Whether to ask for the file without asking first whether it has changed. */
  expectsChange({ knownVersion }: CheckedJob): boolean {
    const isSmall = knownVersion !== undefined && sizeInVersion(knownVersion) <= SMALL_FILE_BYTES;
    return this.#changedInARow >= CHANGED_IN_A_ROW && isSmall;
  }
}

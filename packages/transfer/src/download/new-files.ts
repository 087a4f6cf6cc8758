import { SMALL_FILE_BYTES } from "@dl/part-writer";
import type { CheckedJob } from "../check-job.js";

const TELLING_RUN = 256;

/**
 * Notices a long run of jobs that find nothing at their paths. The next is then asked for before its path is looked
 * at. A small file is compared with whatever is there when it is published, so only a larger one needs a look.
 */
export class NewFiles {
  #inARow = 0;

  saw(isNew: boolean): void {
    this.#inARow = isNew ? this.#inARow + 1 : 0;
  }

  /** Never for a job that a file at its path could settle with no request. */
  mayAskFirst({ ifExists, checksum, knownVersion, size = 0 }: CheckedJob): boolean {
    const asksAnyway = ifExists !== "skip" && ifExists !== "fail" && !checksum && knownVersion === undefined;
    return this.#inARow >= TELLING_RUN && asksAnyway && size <= SMALL_FILE_BYTES;
  }
}

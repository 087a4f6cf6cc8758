import { join, posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { isDownloadError } from "@dl/paths-errors";
import type { FileSync } from "../file-sync.js";
import type { EndedTransfer } from "../transfers.js";
import { FailedAttempt } from "./archive-files.js";
import { Arrival } from "./arrival.js";
import { type RemoteZip, unsliced } from "./remote-zip.js";
import type { Stage } from "./stage.js";
import type { Stager } from "./stager.js";

/** Services count requests, so one is worth this many bytes that are not needed. */
const GAP_BYTES = 1024 * 1024;
/** Beyond this share of a zip, all of it costs little more, and has its digest checked. */
const MOST_SHARE = 0.75;

/** Stages some members of a zip from only the ranges that hold them. Those are one job, split and resumed as a file is. */
export class ZipRanges<E extends Entry> {
  readonly attempts: Array<EndedTransfer<E>> = [];

  constructor(
    private readonly sync: FileSync<E>,
    private readonly entry: E,
    private readonly stager: Stager,
    private readonly workFolder: string,
  ) {}

  /** Undefined if the whole archive is the better way, or the only one that can tell what is wrong. */
  async stage(remote: RemoteZip, takes = this.stager.options.takes): Promise<Stage | undefined> {
    try {
      return await this.#stage(remote, takes);
    } catch (error) {
      const cause =
        error instanceof FailedAttempt && "error" in error.attempt.outcome ? error.attempt.outcome.error : error;
      if (isDownloadError(cause) && cause.code === "integrity") return undefined;
      throw error;
    }
  }

  async #stage(remote: RemoteZip, takes: ((name: string) => boolean) | undefined): Promise<Stage | undefined> {
    const { entry, stager, sync } = this;
    const zip = await remote.open();
    const survey = zip.survey({ ...stager.options, takes }, GAP_BYTES);
    const { ranges } = survey;
    if (ranges.reduce((sum, [start, end]) => sum + end - start, 0) > zip.size * MOST_SHARE) return undefined;
    if (ranges.length === 0) return stager.zip(zip, remote, takes);

    const to = join(this.workFolder, "ranges", posix.basename(entry.path));
    const arrival = new Arrival(1);
    let fault: unknown;
    const early = stager.zip(zip, unsliced(arrival, ranges), takes, survey).catch((error: unknown) => {
      if (!arrival.isBroken) fault = error;
    });
    const judgement = {
      ...sync.folder.judge(entry),
      recorded: undefined,
      state: "absent",
      decision: "fetch",
    } as const;
    const transfer = sync.transfers.start(entry, judgement, {
      ...WHOLE_FILE_ONLY,
      to,
      ifExists: "replace",
      slices: { ranges, version: remote.first.version },
      onPrefix(partPath, length) {
        if (fault) throw fault;
        arrival.grow(0, partPath, length);
      },
    });
    const attempt = { entry, judgement, transfer, outcome: await transfer.outcome };
    this.attempts.push(attempt);
    if ("error" in attempt.outcome) arrival.break();
    else arrival.complete(0, to);
    const stage = await early;
    if (fault) throw fault;
    if ("error" in attempt.outcome) throw new FailedAttempt(attempt);
    return (!arrival.isBroken && stage) || stager.zip(zip, unsliced(Arrival.of([to]), ranges), takes);
  }
}

const WHOLE_FILE_ONLY = {
  size: undefined,
  checksum: undefined,
  mirrors: undefined,
  etagIsMd5: undefined,
  beforePublish: undefined,
  beforeReplace: undefined,
};

import type { RunningJob } from "@dl/detach-runner";
import { partialIdOf, SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import { uniquePath } from "@dl/paths-errors";
import type { Job, Offer, Outcome, Transfer, TransferEvent } from "@dl/transfer";
import { type DownloadStatus, namesOf } from "../download-status.js";
import type { RunnerJob } from "../runner-job.js";
import { addJob, batchStoppedBy, type ObservedJob } from "./downloaders.js";

type DownloadJob = RunningJob<DownloadStatus>;
type Changes = Partial<DownloadStatus>;

const AT_REST: Changes = { speedBytesPerSec: undefined, etaSeconds: undefined };

const timesReserved = new Map<string, number>();

/** Does one download on the engine, keeping its status true. Throws its failure. */
export async function carryOut(job: RunnerJob, download: DownloadJob): Promise<Changes> {
  const transfer = addJob(job, jobFor(job, download));
  download.signal.addEventListener("abort", () => transfer.cancel());
  const outcome = await transfer.outcome;
  download.track(() => AT_REST);
  return conclude(outcome, download);
}

function jobFor({ job, destination }: RunnerJob, download: DownloadJob): ObservedJob {
  const choosePath = (offer: Offer, dir: string, filename: string | undefined): string => {
    const path = reserveIn(dir, filename || offer.filename);
    download.note(namesOf(path));
    return path;
  };
  return {
    ...job,
    to:
      typeof destination === "string"
        ? destination
        : (offer) => choosePath(offer, destination.dir, destination.filename),
    claim: download.claim,
    keepPartial,
    context: (event) => report(event, download),
  };
}

function report(event: TransferEvent<ObservedJob>, download: DownloadJob): void {
  // Not before, since a download that waits its turn has nothing to report.
  if (event.type === "start") download.track(sampler(event.transfer, download));
  if (event.type === "response") {
    download.note({ state: "downloading" });
    // A write costs as much as a small file, which is likely to be whole before its first heartbeat.
    if ((event.size ?? Infinity) > SMALL_FILE_BYTES) download.update({});
  }
  if (event.type !== "finalizing") return;
  const { size, sha256 } = event;
  download.track(() => AT_REST);
  download.update({
    ...whereBytesAre(download),
    state: "finalizing",
    bytesDownloaded: size,
    totalBytes: size,
    sha256,
    partialId: partialIdOf(download.status.outputPath),
    lastByteAt: Date.now(),
  });
}

function whereBytesAre({ status }: DownloadJob): Changes {
  return status.outputPath ? { partPath: namesOf(status.outputPath).partPath } : {};
}

// Numbering goes on from where it had got to, since every URL of a batch may have the same name.
function reserveIn(dir: string, name: string): string {
  const key = `${dir}/${name}`;
  const uses = timesReserved.get(key) ?? 0;
  timesReserved.set(key, uses + 1);
  return uniquePath(dir, name, { reserve: true, startAt: Math.max(1, uses), limit: Infinity });
}

// What a failure leaves may be all there is to be had, even if it cannot be resumed. Bytes known to be wrong go.
const keepPartial: Job["keepPartial"] = ({ error, bytes, resumable }) =>
  bytes > 0 && (resumable || (error.code !== "integrity" && error.code !== "cancelled"));

function sampler(transfer: Transfer<ObservedJob>, download: DownloadJob): () => Changes {
  const expectedBytes = download.status.totalBytes;
  let seenBytes = 0;
  let lastByteAt: number | undefined;
  return () => {
    const { bytes, fetchedBytes, size, bytesPerSecond, etaSeconds } = transfer.progress();
    if (fetchedBytes > seenBytes) lastByteAt = Date.now();
    seenBytes = fetchedBytes;
    return {
      ...whereBytesAre(download),
      bytesDownloaded: bytes,
      totalBytes: size ?? expectedBytes,
      speedBytesPerSec: Math.round(bytesPerSecond),
      etaSeconds: etaSeconds === undefined ? undefined : Math.ceil(etaSeconds),
      lastByteAt,
    };
  };
}

function conclude(outcome: Outcome, download: DownloadJob): Changes {
  if ("error" in outcome) {
    const { keptBytes, partialUnsafe, error } = outcome;
    download.note({
      ...whereBytesAre(download),
      bytesDownloaded: keptBytes,
      partialUnsafe: partialUnsafe || undefined,
    });
    const stoppedBy = batchStoppedBy();
    throw (error.code === "cancelled" && stoppedBy) || error;
  }
  const { size, sha256, status } = outcome;
  const { partPath } = namesOf(download.status.outputPath);
  return { partPath, bytesDownloaded: size, totalBytes: size, sha256, skipped: status === "skipped" || undefined };
}

import { basename } from "node:path";
import type { JobStatus } from "@dl/detach-runner";
import { partialPathOf } from "@dl/part-writer";
import { sidecarsOf } from "@dl/paths-errors";

export type DownloadState =
  "starting" | "generating" | "downloading" | "finalizing" | "completed" | "failed" | "cancelled";

/** The contents of a status file. It never holds a URL's secrets or a header. */
export interface DownloadStatus<Meta = Record<string, unknown>> extends JobStatus {
  state: DownloadState;
  filename: string;
  /** With `outputDir`, this and `partPath` are empty until the server has named the file. */
  outputPath: string;
  partPath: string;
  bytesDownloaded: number;
  totalBytes?: number;
  speedBytesPerSec?: number;
  etaSeconds?: number;
  /** Advances only when bytes arrive. */
  lastByteAt?: number;
  /** Of the whole file, from `finalizing` on. */
  sha256?: string;
  /** From `finalizing` on: identifies the partial, to tell after a crash whether it was renamed. */
  partialId?: string;
  /** Older statuses have this instead, which marks what was at `outputPath` before the rename. */
  replaces?: string;
  /** The file was there already, and was kept. */
  skipped?: boolean;
  meta?: Meta;
  /** The partial holds foreign bytes and could not be removed. It is never resumed. */
  partialUnsafe?: boolean;
}

/** How a status names a destination. */
export function namesOf(path: string): Pick<DownloadStatus, "filename" | "outputPath" | "partPath"> {
  return { filename: basename(path), outputPath: path, partPath: partialPathOf(path) ?? sidecarsOf(path).part };
}

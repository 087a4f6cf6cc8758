import {
  FileWriter,
  hasLeftovers,
  type PublishOptions,
  removePartial,
  StreamWriter,
  type Writer,
} from "@dl/part-writer";
import { type Checksum, DownloadError } from "@dl/paths-errors";
import { type CheckedJob, readChecksum } from "../check-job.js";
import type { Naming, Offer } from "../job.js";
import type { Version } from "../transport.js";
import { ExistingFile } from "./existing-file.js";
import { dateOf } from "./version.js";

/** Where a job's bytes go, once that is known, and what is there already. */
export class Target {
  /** Undefined for a stream. */
  readonly path: string | undefined;
  readonly checksum: Checksum | undefined;
  readonly existing: ExistingFile | undefined;

  /** `naming` is undefined for a stream. Throws if something at the path is in the way. */
  constructor(
    private readonly job: CheckedJob,
    naming: Naming | undefined,
  ) {
    this.path = naming?.path;
    this.checksum = naming?.checksum ?? job.checksum;
    this.existing = naming && new ExistingFile(naming.path, job, this.checksum);
  }

  /** Whether its bytes have to go through a writer, however few they are. */
  needsWriter(): boolean {
    return this.path === undefined || (this.job.resume !== false && hasLeftovers(this.path));
  }

  openWriter(): Writer {
    const { to, resume, claim } = this.job;
    if (typeof to === "object") return new StreamWriter(to);
    return new FileWriter(this.path as string, { resume, checksum: this.checksum, claim, ownsBuffers: true });
  }

  publishOptions(version: Version, signal: AbortSignal, onVerified: PublishOptions["onVerified"]): PublishOptions {
    const { ifExists = "replace", beforePublish, beforeReplace } = this.job;
    const replace = ifExists === "replace" || ifExists === "update";
    const keepEqual = ifExists === "replace" ? undefined : ifExists !== "fail";
    return { modified: dateOf(version), replace, keepEqual, signal, beforePublish, beforeReplace, onVerified };
  }

  /** For when the existing file is kept. */
  dropPartial(): void {
    try {
      if (this.path !== undefined && this.needsWriter()) removePartial(this.path);
    } catch {
      // Another writer has it.
    }
  }
}

/** Asks a job's `to` function for the file's path. */
export function nameFor(offer: Offer, choose: (offer: Offer) => string | Naming): Naming {
  const chosen = choose(offer);
  const { path, checksum }: Partial<Naming> = typeof chosen === "string" ? { path: chosen } : Object(chosen);
  const read = checksum && readChecksum(checksum);
  if (typeof path === "string" && path !== "" && (read || !checksum)) return { path, checksum: read };
  throw new DownloadError("validation", `A job's "to" function must return a path, or { path, checksum }.`);
}

import {
  FileWriter,
  hasLeftovers,
  type Leftover,
  type Published,
  publishSmall,
  removePartial,
  type SmallFile,
  StreamWriter,
  type Writer,
} from "@dl/part-writer/internal";
import { type Checksum, DownloadError } from "@dl/paths-errors";
import { type CheckedJob, readChecksum } from "../check-job.js";
import type { Naming, Offer, Success, Version } from "../job.js";
import { type Assembly, expectedOf } from "./assembly.js";
import { ExistingFile, isPublished } from "./existing-file.js";
import { SmallBody } from "./small-body.js";
import { dateOf, versionText } from "./version.js";

type PublishHooks = Required<Pick<SmallFile, "signal" | "onVerified" | "mayRenameAtOnce">>;

/** Where a job's bytes go, once that is known, and what is there already. */
export class Target {
  /** Undefined for a stream. */
  readonly path: string | undefined;
  readonly checksum: Checksum | undefined;
  readonly existing: ExistingFile | undefined;

  /**
   * `naming` is undefined for a stream. Throws if something at the path is in the way. A file that is taken for new
   * meets whatever is there only when it is published.
   */
  constructor(
    private readonly job: CheckedJob,
    naming: Naming | undefined,
    private readonly isTakenForNew = false,
  ) {
    this.path = naming?.path;
    this.checksum = naming?.checksum ?? job.checksum;
    this.existing = naming && new ExistingFile(naming.path, job, this.checksum, isTakenForNew);
  }

  /** Whether its bytes have to go through a writer, however few they are. */
  needsWriter(): boolean {
    return this.path === undefined || (this.job.resume !== false && !this.isTakenForNew && hasLeftovers(this.path));
  }

  openWriter(): Writer {
    const { to, resume, claim, onPrefix } = this.job;
    if (typeof to === "object") return new StreamWriter(to);
    this.existing?.look();
    return new FileWriter(this.path as string, { resume, checksum: this.checksum, claim, onPrefix, ownsBuffers: true });
  }

  /** Verifies the bytes and hands them over. */
  publish(held: SmallBody | Assembly, { signal, onVerified, mayRenameAtOnce }: PublishHooks): Promise<Published> {
    const { ifExists = "replace", beforePublish, beforeReplace, replaceable, claim } = this.job;
    const isSmall = held instanceof SmallBody;
    const file: SmallFile = {
      path: this.path as string,
      chunks: isSmall ? held.chunks : [],
      checksums: expectedOf(this.checksum, isSmall ? held.reply.digest : undefined),
      claim,
      modified: dateOf(versionOf(held)),
      replace: ifExists === "replace" || ifExists === "update",
      keepEqual: ifExists === "replace" ? beforeReplace !== undefined : ifExists !== "fail",
      signal,
      beforePublish,
      beforeReplace: (old) => {
        if (old.path === this.path) this.existing?.look();
        return beforeReplace?.(old);
      },
      replaceable,
      onVerified,
      mayRenameAtOnce,
    };
    if (isSmall) return publishSmall(file);
    signal.addEventListener("abort", () => held.writer.interrupt());
    return held.writer.publish(file);
  }

  successOf(held: SmallBody | Assembly, published: Published, fetchedBytes: number): Success {
    const { size, sha256, written, kept, path = this.path } = published;
    const { ifExists = "replace", etagIsMd5 = false } = this.job;
    const stated = held instanceof SmallBody ? held.reply.digest : held.statedDigest;
    return {
      status: kept && ifExists !== "replace" ? "skipped" : "downloaded",
      path,
      size,
      fetchedBytes,
      sha256,
      verified: this.checksum !== undefined || (stated !== undefined && (etagIsMd5 || isPublished(stated))),
      version: versionText(versionOf(held), size),
      written,
    };
  }

  /** Keeps the file that is there, which makes a partial needless. */
  keep(existing: ExistingFile): Success {
    try {
      if (this.needsWriter()) removePartial(this.path as string);
    } catch {
      // Another writer has it.
    }
    return existing.kept();
  }

  /** Closes the assembly's writer after a failure, and keeps the partial if that is worth it and allowed. */
  giveUp(assembly: Assembly, error: DownloadError, mayKeep: boolean): Promise<Leftover> {
    return assembly.writer.close({ keep: mayKeep && this.#keepsPartial(assembly, error) });
  }

  #keepsPartial({ writer, isUnsound }: Assembly, error: DownloadError): boolean {
    const { job } = this;
    const bytes = writer.held.total;
    if (isUnsound || bytes === 0 || bytes > (job.size ?? Infinity)) return false;
    // The name is someone else's, so this is no time to start a partial beside it.
    if (error.code === "conflict" && !writer.hasPartial) return false;
    const resumable = job.resume !== false && writer.content.provenance !== undefined;
    try {
      return job.keepPartial?.({ error, bytes, resumable }) ?? resumable;
    } catch {
      return resumable;
    }
  }
}

function versionOf(held: SmallBody | Assembly): Version {
  return (held instanceof SmallBody ? held.reply.version : held.version) ?? {};
}

/** Asks a job's `to` function for the file's path. */
export function nameFor(offer: Offer, choose: (offer: Offer) => string | Naming): Naming {
  const chosen = choose(offer);
  const { path, checksum }: Partial<Naming> = typeof chosen === "string" ? { path: chosen } : Object(chosen);
  const read = checksum && readChecksum(checksum);
  if (typeof path === "string" && path !== "" && (read || !checksum)) return { path, checksum: read };
  throw new DownloadError("validation", `A job's "to" function must return a path, or { path, checksum }.`);
}

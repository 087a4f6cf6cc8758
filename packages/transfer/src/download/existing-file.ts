import { closeSync, existsSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { alreadyExists, hashFile, SMALL_FILE_BYTES } from "@dl/part-writer";
import { type Checksum, DownloadError, printable } from "@dl/paths-errors";
import type { CheckedJob } from "../check-job.js";
import type { Success } from "../job.js";
import type { RangeAsk, Reply, Version } from "../transport.js";
import { dateOf, isKnownVersion, sizeInVersion, versionText } from "./version.js";

const SAMPLES = 5;
const SAMPLE_BYTES = 64 * 1024;
/** FAT keeps times in steps of 2 s. */
const TIME_SLACK_MS = 2000;
/** aria2, axel and lftp give a file its name and its full size before it is whole, and keep one of these beside it. */
const OTHERS_CONTROL_FILES = [".aria2", ".st", ".lftp-pget-status"];

/**
 * What deciding about the file needs next.
 * - `facts`: the server's size and validators. They can show that the file is current, but only a download's own
 *   `reply` is believed when it says otherwise.
 * - `fetch`: nothing more. The download is compared with the file before it replaces it.
 */
export type Need = "keep" | "hash" | "facts" | "reply" | "sample" | "fetch";

/** Decides, as cheaply as is safe, whether what is at a job's path can stay. Throws `conflict` if it is in the way. */
export class ExistingFile {
  #stats: Stats | undefined;
  #need: Need;
  #digest: Checksum | undefined;
  #isProved = false;
  #version: Version | undefined;
  #knownVersion: string | undefined;
  #samples = 0;
  #sampleEnd = 0;
  #position = 0;

  constructor(
    private readonly path: string,
    private readonly job: CheckedJob,
    private readonly checksum: Checksum | undefined,
    isTakenForNew: boolean,
  ) {
    this.#need = isTakenForNew ? "fetch" : this.#firstNeed();
  }

  /** As far as is known. */
  get isAbsent(): boolean {
    return this.#stats === undefined && this.#need === "fetch";
  }

  get need(): Need {
    return this.#need;
  }

  /** Throws if something other than a file is at the path, since a rename would replace even a device. */
  look(): Stats | undefined {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    this.#stats = stats;
    if (!stats || stats.isFile()) return stats;
    const message = `${printable(this.path)} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`;
    throw new DownloadError("validation", message, { hint: "Move it away, or choose another name." });
  }

  /** The next range to compare. */
  beginSample(): RangeAsk {
    const size = this.#stats?.size ?? 0;
    const start = Math.floor(((size - SAMPLE_BYTES) * this.#samples) / (SAMPLES - 1));
    this.#position = start;
    this.#sampleEnd = start + SAMPLE_BYTES;
    return { kind: "range", start, end: this.#sampleEnd, version: { size }, bySizeOnly: true };
  }

  async hash(signal: AbortSignal): Promise<void> {
    const { algorithm, hex } = this.#digest as Checksum;
    this.#isProved = (await hashFile(this.path, algorithm, signal)) === hex;
    this.#need = this.#isProved ? "keep" : this.#differs();
  }

  /** Takes the reply to a request for the facts, or for the file itself. */
  sawReply(reply: Reply, isFile: boolean): void {
    if (this.#need === "facts" || this.#need === "reply") this.#need = this.#judge(reply, isFile);
  }

  sawSampleBytes(bytes: Buffer): void {
    const ours = Buffer.allocUnsafe(bytes.length);
    const descriptor = openSync(this.path, "r");
    try {
      if (readSync(descriptor, ours, 0, ours.length, this.#position) < ours.length || !ours.equals(bytes))
        this.#need = this.#differs();
    } finally {
      closeSync(descriptor);
    }
    this.#position += bytes.length;
  }

  sawSampleEnd(): void {
    if (this.#need !== "sample") return;
    if (this.#position < this.#sampleEnd) this.#need = "fetch";
    else if (++this.#samples === SAMPLES) this.#need = "keep";
  }

  /** The server would not give the facts, or a sample. */
  sawRefusal(): void {
    this.#need = this.#need === "facts" ? "reply" : "fetch";
  }

  /** The outcome once it is to be kept. */
  kept(): Success {
    const stats = this.#stats;
    const size = stats?.size ?? sizeInVersion(this.#knownVersion ?? "");
    return {
      status: "skipped",
      path: this.path,
      size,
      fetchedBytes: 0,
      sha256: this.#isProved && this.#digest?.algorithm === "sha256" ? this.#digest.hex : undefined,
      verified: this.#isProved && (this.checksum !== undefined || this.job.etagIsMd5 === true),
      version: this.#version ? versionText(this.#version, size) : this.#knownVersion,
      written: stats && { size, mtimeMs: stats.mtimeMs },
    };
  }

  #firstNeed(): Need {
    const { ifExists = "replace", size, knownVersion, distrustExisting } = this.job;
    if (distrustExisting && ifExists === "replace") return "fetch";
    const asksServer = ifExists === "update" || ifExists === "confirm";
    const isKnown =
      asksServer && knownVersion !== undefined && (size === undefined || size === sizeInVersion(knownVersion));
    // The disk is not asked where its answer would change nothing.
    const stats = isKnown && !this.checksum ? undefined : this.look();
    if (stats && ifExists === "skip") return "keep";
    const sizeFits = (size ?? stats?.size) === stats?.size;
    if (stats && this.checksum) return sizeFits ? this.#toHash(this.checksum) : this.#differs();
    if (isKnown) {
      this.#knownVersion = knownVersion;
      return "facts";
    }
    if (!stats) return "fetch";
    if (!asksServer || !sizeFits) return this.#differs();
    return stats.size <= SMALL_FILE_BYTES ? "reply" : "facts";
  }

  #judge({ version, digest, ranges }: Reply, isFile: boolean): Need {
    const stats = this.#stats;
    const known = this.#knownVersion;
    if (known !== undefined && isKnownVersion(known, version)) return "keep";
    if (!isFile && (known !== undefined || version.size !== stats?.size)) return "reply";
    if (!stats || known !== undefined) return this.#differs();
    if (version.size === undefined) return "fetch";
    if (version.size !== stats.size) return this.#differs();
    if (stats.size <= SMALL_FILE_BYTES) return "fetch";
    this.#version = version;
    if (digest) return this.#toHash(digest);
    const isDoubtful = this.job.distrustExisting || isOfAnotherDate(stats, version) || isUnfinished(this.path);
    // With no validator, nothing shows that the server's file has not changed between the ranges since.
    const isUndated = versionText(version, stats.size) === undefined;
    return isDoubtful || isUndated || ranges === "refused" ? "fetch" : "sample";
  }

  #toHash(digest: Checksum): Need {
    this.#digest = digest;
    return "hash";
  }

  #differs(): Need {
    const { ifExists } = this.job;
    if (ifExists === "fail" || ifExists === "confirm") throw alreadyExists(this.path);
    return "fetch";
  }
}

/** It is older than the server's, or has a time in whole seconds, as a download that took its server's date does. */
function isOfAnotherDate({ mtimeMs }: Stats, version: Version): boolean {
  const leadMs = mtimeMs - (dateOf(version)?.getTime() ?? mtimeMs);
  return leadMs < -TIME_SLACK_MS || (leadMs > TIME_SLACK_MS && mtimeMs % 1000 === 0);
}

function isUnfinished(path: string): boolean {
  return OTHERS_CONTROL_FILES.some((suffix) => existsSync(path + suffix));
}

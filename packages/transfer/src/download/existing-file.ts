import { type Stats, statSync } from "node:fs";
import { alreadyExists, hashFile, SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import { type Checksum, DownloadError, printable } from "@dl/paths-errors";
import type { CheckedJob } from "../check-job.js";
import type { Success, Version } from "../job.js";
import type { Reply } from "../transport.js";
import { copyFirst } from "./copies.js";
import { mayBeDigest, reproducesEtag } from "./etag-digest.js";
import { isKnownVersion, sizeInVersion, versionText } from "./version.js";

const NONE: readonly string[] = [];

/** The hub's redirect states the digest that a file was published with. Most headers state only that of what is sent. */
export function isPublished(digest: Checksum | undefined): boolean {
  return !!digest && "statedBy" in digest && digest.statedBy === "x-linked-etag";
}

/**
 * What deciding about the file needs next.
 * - `facts`: the server's size and validators. They can show that the file is current, but only a download's own
 *   `reply` is believed when it says otherwise.
 * - `hash`: work on the disk, which is to read the file, or to copy one that may spare its download.
 * - `fetch`: nothing more. The download is compared with the file before it replaces it.
 */
export type Need = "keep" | "hash" | "facts" | "reply" | "fetch";

/**
 * Decides whether what is at a job's path can stay: by a known version, a digest, or all of its bytes. Throws `conflict`
 * if it is in the way.
 */
export class ExistingFile {
  #stats: Stats | undefined;
  #need: Need;
  #digest: Checksum | undefined;
  #isProved = false;
  #version: Version | undefined;
  #knownVersion: string | undefined;
  #untriedCopies: readonly string[];
  #copied: Success | undefined;

  constructor(
    private readonly path: string,
    private readonly job: CheckedJob,
    private readonly checksum: Checksum | undefined,
    isTakenForNew: boolean,
  ) {
    this.#need = isTakenForNew ? "fetch" : this.#firstNeed();
    this.#untriedCopies = (checksum && job.copiesOf?.(checksum)) ?? NONE;
  }

  /** As far as is known. */
  get isAbsent(): boolean {
    return this.#stats === undefined && this.#need === "fetch";
  }

  get need(): Need {
    return this.#need === "fetch" && this.#untriedCopies.length > 0 ? "hash" : this.#need;
  }

  /** Throws if something other than a file is at the path, since a rename would replace even a device. */
  look(): Stats | undefined {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    this.#stats = stats;
    if (!stats || stats.isFile()) return stats;
    const message = `${printable(this.path)} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`;
    throw new DownloadError("validation", message, { hint: "Move it away, or choose another name." });
  }

  async hash(signal: AbortSignal): Promise<void> {
    if (this.#need === "fetch") return this.#copy(signal);
    const digest = this.#digest;
    const { size = 0, tag = "" } = this.#version ?? {};
    this.#isProved = digest
      ? (await hashFile(this.path, digest.algorithm, signal)) === digest.hex
      : await reproducesEtag(this.path, size, tag, signal);
    this.#need = this.#isProved ? "keep" : digest ? this.#differs() : "fetch";
  }

  /** Takes the reply to a request for the facts, or for the file itself. */
  sawReply(reply: Reply, isFile: boolean): void {
    if (this.#need === "facts" || this.#need === "reply") this.#need = this.#judge(reply, isFile);
  }

  /** The server will not give the facts, or they are not worth a request. */
  skipFacts(): void {
    this.#need = "reply";
  }

  /** The outcome once it is to be kept. */
  kept(): Success {
    if (this.#copied) return this.#copied;
    const stats = this.#stats;
    const size = stats?.size ?? sizeInVersion(this.#knownVersion ?? "");
    return {
      status: "skipped",
      path: this.path,
      size,
      fetchedBytes: 0,
      sha256: this.#isProved && this.#digest?.algorithm === "sha256" ? this.#digest.hex : undefined,
      verified:
        this.#isProved && (this.checksum !== undefined || this.job.etagIsMd5 === true || isPublished(this.#digest)),
      version: this.#version ? versionText(this.#version, size) : this.#knownVersion,
      written: stats && { size, mtimeMs: stats.mtimeMs },
    };
  }

  async #copy(signal: AbortSignal): Promise<void> {
    this.look();
    const file = { path: this.path, checksum: this.checksum as Checksum, signal };
    this.#copied = await copyFirst(this.#untriedCopies, file, this.job);
    this.#untriedCopies = NONE;
    if (this.#copied) this.#need = "keep";
  }

  #firstNeed(): Need {
    const { ifExists = "replace", size, knownVersion, distrustExisting, adoptExisting } = this.job;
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
    return stats.size <= SMALL_FILE_BYTES && !adoptExisting ? "reply" : "facts";
  }

  #judge({ version, digest }: Reply, isFile: boolean): Need {
    const stats = this.#stats;
    const known = this.#knownVersion;
    if (known !== undefined && isKnownVersion(known, version)) return "keep";
    if (!isFile && (known !== undefined || version.size !== stats?.size)) return "reply";
    if (!stats || known !== undefined) return this.#differs();
    if (version.size === undefined) return "fetch";
    if (version.size !== stats.size) return this.#differs();
    this.#version = version;
    if (this.job.adoptExisting) return "keep";
    if (stats.size <= SMALL_FILE_BYTES) return "fetch";
    if (digest) return this.#toHash(digest);
    return mayBeDigest(version.tag) ? "hash" : "fetch";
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

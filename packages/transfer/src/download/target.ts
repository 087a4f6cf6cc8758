import type { Stats } from "node:fs";
import { basename } from "node:path";
import { FileWriter, hashFile, StreamWriter, type Writer } from "@dl/part-writer";
import { type Head, offeredFilename } from "../http/head.js";
import type { Job, Success } from "../job.js";
import { findExisting, nextStepFor } from "./existing-file.js";

/** Where a job's bytes go, and what is already there. */
export class Target {
  path: string | undefined;
  /** Undefined until the file has a name. */
  writer: Writer | undefined;
  existing: Stats | undefined;
  /** What stands between us and downloading. `ask` lasts until a response has been compared with the existing file. */
  step: "skip" | "hash" | "ask" | "download" = "download";
  #verified = false;
  #hashing: AbortController | undefined;

  constructor(private readonly job: Job) {}

  /** Opens the destination, unless it waits for the server to name it. */
  open(): void {
    const { to } = this.job;
    if (typeof to === "string") this.#openFile(to);
    else if (typeof to === "object") this.writer = new StreamWriter(to);
  }

  name(head: Head, asked: URL, size: number | undefined): void {
    const { to } = this.job;
    if (typeof to !== "function") return;
    const naming = to({ filename: offeredFilename(head, asked), size });
    if (typeof naming === "object") this.job.checksum = naming.checksum ?? this.job.checksum;
    this.#openFile(typeof naming === "string" ? naming : naming.path);
  }

  filename(head: Head, asked: URL): string {
    return this.path === undefined ? offeredFilename(head, asked) : basename(this.path);
  }

  async hashExisting(): Promise<void> {
    const { path, existing, job } = this;
    if (path === undefined || !existing || !job.checksum) return;
    this.#hashing ??= new AbortController();
    this.#verified = (await hashFile(path, job.checksum.algorithm, this.#hashing.signal)) === job.checksum.hex;
    this.step = this.#verified ? "skip" : nextStepFor(path, existing, job, true);
  }

  interrupt(): void {
    if (this.step === "hash") this.#hashing ??= new AbortController();
    this.#hashing?.abort();
    this.writer?.interrupt();
  }

  skipped(): Success {
    const { checksum } = this.job;
    const sha256 = this.#verified && checksum?.algorithm === "sha256" ? checksum.hex : undefined;
    const size = this.existing?.size ?? 0;
    return { status: "skipped", path: this.path, size, fetchedBytes: 0, sha256, verified: this.#verified };
  }

  #openFile(path: string): void {
    const { resume, checksum, claim } = this.job;
    this.path = path;
    this.existing = findExisting(path);
    this.step = this.existing ? nextStepFor(path, this.existing, this.job, false) : "download";
    this.writer = new FileWriter(path, { resume, checksum, claim, ownsBuffers: true });
  }
}

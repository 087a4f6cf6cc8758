import { rm } from "node:fs/promises";
import { whenNotBusy } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { removePartial } from "@dl/part-writer";
import type { Job, Transfer } from "@dl/transfer";
import { decide, digestIn, standingOf } from "../decision.js";
import type { Folder, Sighting } from "../folder.js";
import { Marks } from "../mark.js";
import { keyOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import type { Result } from "../recorder.js";
import type { Attempt } from "../transfers.js";
import type { Workshop } from "./workshop.js";

/** A transfer has failed, and is all that there is to say of its archive. */
export class FailedAttempt<E> extends Error {
  constructor(readonly attempt: Attempt<E>) {
    super("A transfer has failed.");
  }
}

/** An archive's entry, or one for each of its parts. */
export function filesOf<E extends Entry>(entry: E): E[] {
  // A caller's own fields go with each part, since a job's context is how it knows its entry.
  const { checksum, size, sizeHint, mirrors, version, key, listedAs, address, pinnedUrl, ...shared } = entry;
  return entry.unpack?.parts?.map((part) => ({ ...shared, ...part }) as E) ?? [entry];
}

/** What it takes to know that the version which `earlier` describes is still the source's, with no file to compare. */
export function decisionOn(folder: Folder, entry: Entry, earlier: FileRecord | undefined): "keep" | "ask" | "fetch" {
  if (!earlier) return "fetch";
  if (folder.options.skipExisting) return "keep";
  const decision = decide(entry, keyOf(entry), earlier, "untouched");
  return decision === "keep" || decision === "ask" ? decision : "fetch";
}

export type OnPrefix = (partPath: string, length: number, transfer: Transfer) => void;

/**
 * An archive, or one part of it, as a file. It is fetched to its own path like any other, so that it is resumed and
 * verified like any other. One that is there only to be unpacked is marked `passing` on the record.
 */
export class ArchiveFile<E extends Entry> {
  readonly attempts: Array<Attempt<E>> = [];
  /** Set once it is known to be the source's version. */
  line: FileRecord | undefined;
  isOnDisk = false;
  readonly #marks = new Marks();

  constructor(
    private readonly shop: Workshop<E>,
    readonly entry: E,
    private readonly isKept: boolean,
    private readonly signal: AbortSignal,
  ) {}

  get path(): string {
    return this.shop.folder.absolute(this.entry.path);
  }

  /** Whether it has to be on disk, or is anyway. */
  get isLocal(): boolean {
    return this.isKept || this.shop.folder.fileAt(this.entry.path) !== undefined;
  }

  /** Makes sure of the source's version, and says whether that is `earlier`. Only then may it not be on disk. */
  async update(earlier: FileRecord | undefined, onPrefix: OnPrefix): Promise<boolean> {
    const { folder } = this.shop;
    const decision = this.isLocal ? "fetch" : decisionOn(folder, this.entry, earlier);
    if (decision === "keep") this.line = earlier;
    else if (decision === "fetch") await this.#fetch(await this.#sight(), onPrefix);
    else {
      const sighting = folder.sight(this.entry);
      await this.#fetch({ ...sighting, recorded: earlier, standing: "consumed", decision }, onPrefix);
    }
    const [was, is] = [earlier, this.line].map((line) => line && digestIn(line)?.hex);
    return !this.isOnDisk || (was !== undefined && was === is);
  }

  /** For one that its server has had to name, and that has been fetched for that. */
  adopt(attempt: Attempt<E>): void {
    this.#take(attempt, attempt.sighting.standing === "unrecorded" || attempt.sighting.recorded?.passing === true);
  }

  /** Its listing's mark, if a reply with these validators bears that out. */
  markFor(validators: string | undefined, earlier: FileRecord | undefined): string | undefined {
    return this.#marks.isBorneOut(this.entry, validators, earlier) ? this.entry.version : undefined;
  }

  /** Removes it, unless it is kept or was there before. */
  async leave(): Promise<void> {
    const { folder } = this.shop;
    const { line, entry } = this;
    if (!line?.passing || !this.isOnDisk || standingOf(line, folder.fileAt(entry.path)) !== "untouched") return;
    await whenNotBusy(() => rm(this.path, { force: true }));
    folder.record.put({ path: entry.path, at: Math.max(Date.now(), line.at + 1) });
  }

  /** For an archive that is of no use. */
  async discard(): Promise<void> {
    await this.leave();
    removePartial(this.path);
  }

  async #sight(): Promise<Sighting> {
    const { folder } = this.shop;
    const sighting = folder.sight(this.entry);
    if (!sighting.found) return { ...sighting, standing: "absent", decision: "fetch" };
    return sighting.standing === "touched" ? folder.lookCloser(this.entry, sighting, this.signal) : sighting;
  }

  async #fetch(sighting: Sighting, onPrefix: OnPrefix): Promise<void> {
    const { entry } = this;
    const isPassing = !sighting.found || sighting.recorded?.passing === true;
    if (sighting.decision === "keep") {
      const isRecorded = sighting.standing === "untouched";
      const result = { status: "skipped", sha256: undefined, verified: false } as const;
      return isRecorded ? this.#record(sighting, result, isPassing) : this.#trust(sighting);
    }
    const extras: Partial<Job> = { onPrefix: (partPath, length) => onPrefix(partPath, length, transfer) };
    const transfer: Transfer = this.shop.transfers.start(entry, sighting, extras);
    this.#take({ entry, sighting, transfer, outcome: await transfer.outcome }, isPassing);
  }

  #take(attempt: Attempt<E>, isPassing: boolean): void {
    const { sighting, outcome } = attempt;
    this.attempts.push(attempt);
    if ("error" in outcome) throw new FailedAttempt(attempt);
    if (outcome.status === "skipped" && sighting.standing === "consumed" && !sighting.found) {
      const earlier = sighting.recorded as FileRecord;
      this.line = { ...earlier, mark: this.markFor(earlier.validators, earlier) };
    } else this.#record(sighting, outcome, isPassing && (outcome.status === "downloaded" || !!sighting.recorded));
  }

  #record(sighting: Sighting, result: Result, isPassing: boolean): void {
    const { folder, recorder } = this.shop;
    const line = recorder.remember(this.entry, sighting, result) as FileRecord;
    const passing = (isPassing && !this.isKept) || undefined;
    this.line = line.passing === passing ? line : folder.record.amend(line, { passing });
    // A kill before this is written would leave the archive for good, as if it were the user's.
    folder.record.flush();
    this.isOnDisk = true;
  }

  /** For a file that is trusted unseen, and so goes on no record. */
  #trust({ found }: Sighting): void {
    this.line = { path: this.entry.path, at: Date.now(), size: found?.size, key: "" };
    this.isOnDisk = true;
  }
}

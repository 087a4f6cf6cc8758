import { rm } from "node:fs/promises";
import { whenNotBusy } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { removePartial } from "@dl/part-writer";
import type { Job, Transfer } from "@dl/transfer";
import type { FileSync } from "../file-sync.js";
import type { Folder, Judgement } from "../folder.js";
import { decide, digestIn, stateOf } from "../judge.js";
import { Marks } from "../mark.js";
import { keyOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import type { AcceptedFile } from "../recorder.js";
import type { EndedTransfer } from "../transfers.js";

/** A transfer has failed, and is all that there is to say of its archive. */
export class FailedAttempt<E> extends Error {
  constructor(readonly attempt: EndedTransfer<E>) {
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
  readonly attempts: Array<EndedTransfer<E>> = [];
  /** Set once it is known to be the source's version. */
  line: FileRecord | undefined;
  isOnDisk = false;
  readonly #marks = new Marks();

  constructor(
    private readonly sync: FileSync<E>,
    readonly entry: E,
    private readonly isKept: boolean,
    private readonly signal: AbortSignal,
  ) {}

  get path(): string {
    return this.sync.folder.absolute(this.entry.path);
  }

  /** Whether it has to be on disk, or is anyway. Another archive's member may have taken the path that it left. */
  get isLocal(): boolean {
    const { folder } = this.sync;
    const { path } = this.entry;
    return this.isKept || (folder.fileAt(path) !== undefined && folder.record.get(path)?.archive === undefined);
  }

  /** Makes sure of the source's version, and says whether that is `earlier`. Only then may it not be on disk. */
  async update(earlier: FileRecord | undefined, onPrefix: OnPrefix): Promise<boolean> {
    const { folder } = this.sync;
    const decision = this.isLocal ? "fetch" : decisionOn(folder, this.entry, earlier);
    if (decision === "keep") this.line = earlier;
    else if (decision === "fetch") await this.#fetch(await this.#sight(), onPrefix);
    else {
      const judgement = folder.judge(this.entry);
      await this.#fetch({ ...judgement, recorded: earlier, found: undefined, state: "consumed", decision }, onPrefix);
    }
    const [was, is] = [earlier, this.line].map((line) => line && digestIn(line)?.hex);
    return !this.isOnDisk || (was !== undefined && was === is);
  }

  /** For one that had to be fetched to be recognised. */
  adopt(attempt: EndedTransfer<E>): void {
    this.#take(attempt, attempt.judgement.state === "unrecorded" || attempt.judgement.recorded?.passing === true);
  }

  /** Its listing's mark, if a reply with these validators bears that out. */
  markFor(validators: string | undefined, earlier: FileRecord | undefined): string | undefined {
    return this.#marks.isBorneOut(this.entry, validators, earlier) ? this.entry.version : undefined;
  }

  /** Removes it, unless it is kept or was there before. */
  async leave(): Promise<void> {
    const { folder } = this.sync;
    const { line, entry } = this;
    if (!line?.passing || !this.isOnDisk || stateOf(line, folder.fileAt(entry.path)) !== "untouched") return;
    await whenNotBusy(() => rm(this.path, { force: true }));
    folder.record.put({ path: entry.path, at: Math.max(Date.now(), line.at + 1) });
  }

  /** For an archive that is of no use. */
  async discard(): Promise<void> {
    await this.leave();
    removePartial(this.path);
  }

  async #sight(): Promise<Judgement> {
    const { folder } = this.sync;
    const judgement = folder.judge(this.entry);
    if (!judgement.found) return { ...judgement, state: "absent", decision: "fetch" };
    return judgement.state === "touched" ? folder.lookCloser(this.entry, judgement, this.signal) : judgement;
  }

  async #fetch(judgement: Judgement, onPrefix: OnPrefix): Promise<void> {
    const { entry } = this;
    const isPassing = !judgement.found || judgement.recorded?.passing === true;
    if (judgement.decision === "keep") {
      const isRecorded = judgement.state === "untouched";
      const result = { status: "skipped", sha256: undefined, verified: false } as const;
      return isRecorded ? this.#record(judgement, result, isPassing) : this.#trust(judgement);
    }
    const extras: Partial<Job> = { onPrefix: (partPath, length) => onPrefix(partPath, length, transfer) };
    const transfer: Transfer = this.sync.transfers.start(entry, judgement, extras);
    const attempt = { entry, judgement, transfer, outcome: await transfer.outcome };
    this.attempts.push(attempt);
    this.#take(attempt, isPassing);
  }

  #take(attempt: EndedTransfer<E>, isPassing: boolean): void {
    const { judgement, outcome } = attempt;
    if ("error" in outcome) throw new FailedAttempt(attempt);
    if (outcome.status === "skipped" && judgement.state === "consumed" && !judgement.found) {
      const earlier = judgement.recorded as FileRecord;
      this.line = { ...earlier, mark: this.markFor(earlier.validators, earlier) };
    } else this.#record(judgement, outcome, isPassing && (outcome.status === "downloaded" || !!judgement.recorded));
  }

  #record(judgement: Judgement, result: AcceptedFile, isPassing: boolean): void {
    const { folder, recorder } = this.sync;
    const line = recorder.remember(this.entry, judgement, result) as FileRecord;
    const passing = (isPassing && !this.isKept) || undefined;
    this.line = line.passing === passing ? line : folder.record.amend(line, { passing });
    // A kill before this is written would leave the archive for good, as if it were the user's.
    folder.record.flush();
    this.isOnDisk = true;
  }

  /** For a file that is trusted unseen, and so goes on no record. */
  #trust({ found }: Judgement): void {
    this.line = { path: this.entry.path, at: Date.now(), size: found?.size, key: "" };
    this.isOnDisk = true;
  }
}

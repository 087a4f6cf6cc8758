import { once } from "node:events";
import { type Claim, tryClaim, waitForClaim } from "@dl/file-claim";
import { type Entry, Namer } from "@dl/manifest";
import { isInUse } from "@dl/part-writer";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { archiveFormatOf, type DiskNames, diskNamesOf } from "@dl/resolve";
import type { Outcome } from "@dl/transfer";
import pLimit from "p-limit";
import { digestOf } from "../record/keys.js";
import type { Attempt } from "../transfers.js";
import type { Unlisted } from "../unlisted.js";
import { FailedAttempt } from "./archive-files.js";
import { type ArchiveRecord, readArchiveRecord, recordedMembers } from "./archive-record.js";
import { checkFormat, unpinnedTest } from "./choice.js";
import { findDropped } from "./dropped.js";
import { Unpacking } from "./unpacking.js";
import type { Turn, Workshop } from "./workshop.js";

/** Enough to keep a host's connections busy with small ones. Each may hold its archive and its members on the disk. */
const ARCHIVES_AT_ONCE = 16;

/** Undefined if it needed no transfer, and has been told. One that its server has named may be no archive after all. */
export type ArchiveAttempt<E> = (Attempt<E> & { isRecorded?: boolean }) | undefined;

/** A sync's archives. They are fetched and unpacked side by side, and published in the order that they were given. */
export class Archives<E extends Entry> {
  readonly #names: DiskNames;
  readonly #limit = pLimit(ARCHIVES_AT_ONCE);
  #owners: Namer;
  /** The archives that have had their turn, by path. One that has failed has no entry. */
  readonly #ended = new Map<string, E | undefined>();
  /** By path, those that are still on disk because none of their members was chosen. */
  readonly #empty = new Map<string, Unpacking<E>>();
  #lastEnd: Promise<unknown> = Promise.resolve();
  #allWork: Promise<unknown> = Promise.resolve();
  #lastClaim: Promise<unknown> = Promise.resolve();
  #hasMembers = false;

  constructor(private readonly shop: Workshop<E>) {
    this.#names = diskNamesOf(shop.folder.root);
    this.#owners = this.#newOwners();
  }

  /** Whether there were archives, all sound, and not one of them had a member to give. */
  get areAllEmpty(): boolean {
    return !this.#hasMembers && this.#ended.size > 0 && [...this.#ended.values()].every(Boolean);
  }

  /**
   * Takes a place in the order at once. `work` gets the function that makes one attempt, and must not reject.
   * Resolves when `work` has, which for a failure may be before its turn.
   */
  add(
    given: E,
    signal: AbortSignal,
    work: (attempt: () => Promise<ArchiveAttempt<E>>) => Promise<void>,
  ): Promise<void> {
    const earlier = this.#lastEnd;
    const progress: Progress<E> = { entry: given, isCurrent: false };
    let endTurn = (): void => {};
    const isOver = new Promise<void>((resolve) => {
      endTurn = resolve;
    });
    const turn: Turn = {
      come: () => unlessAborted(earlier, signal),
      isTaken: (path) => this.#owners.has(path),
      pass() {
        progress.isCurrent = true;
        endTurn();
      },
    };
    const worked = this.#limit(async () => {
      const claim = await this.#claim(given, signal);
      await work(() => this.#attempt(progress, turn, signal));
      claim?.release();
      endTurn();
    });
    void earlier.then(() => this.#ended.has(given.path) && this.#startOver());
    this.#lastEnd = Promise.all([earlier, isOver]).then(() => this.#takePaths(progress));
    this.#allWork = this.#allWork.then(() => worked);
    return worked;
  }

  async ended(): Promise<void> {
    await Promise.all([this.#lastEnd, this.#allWork]);
  }

  /** One that cannot be removed is still marked as passing, and goes with the next run. */
  async removeEmpty(): Promise<void> {
    const empty = [...this.#empty.values()];
    this.#empty.clear();
    await Promise.allSettled(empty.map((unpacking) => unpacking.leave()));
  }

  /** Once all have ended: the members that an archive no longer has, though its globs would take them. */
  dropped(): Unlisted[] {
    const { folder, isEntryPath } = this.shop;
    folder.record.refresh();
    const current = [...this.#ended.values()].filter((entry) => entry !== undefined);
    return findDropped(folder, current, (path) => this.#owners.has(path) || isEntryPath?.(path) === true);
  }

  async #attempt(progress: Progress<E>, turn: Turn, signal: AbortSignal): Promise<ArchiveAttempt<E>> {
    const { folder, transfers } = this.shop;
    const named = folder.named(progress.entry);
    folder.routes.check((named ?? progress.entry).path);
    const fetched = named ? undefined : await transfers.unnamed(progress.entry);
    const entry = named ?? (fetched as Attempt<E>).entry;
    const format = archiveFormatOf(entry.path);
    if (fetched && (format === undefined || "error" in fetched.outcome)) return fetched;
    progress.entry = entry;

    const unpacking = new Unpacking(this.shop, entry, this.#names, turn, signal);
    try {
      checkFormat(entry.path);
      this.#empty.delete(entry.path);
      const record = await unpacking.run(fetched);
      const mayBeSlip = record.listBytes === 0 && !this.#hasMembers && this.#empty.size < ARCHIVES_AT_ONCE;
      if (mayBeSlip) this.#empty.set(entry.path, unpacking);
      else await unpacking.leave();
      return this.#success(entry, record, unpacking);
    } catch (error) {
      const attempts = [...new Set([...unpacking.attempts, ...(fetched ? [fetched] : [])])];
      const failed = error instanceof FailedAttempt ? (error.attempt as Attempt<E>) : undefined;
      const last = this.#lastOf(attempts, failed);
      if (!last) throw error;
      if (failed && "error" in failed.outcome && isInUse(failed.outcome.error)) return failed;
      const path = folder.absolute(entry.path);
      return { ...last, entry, outcome: failed ? { ...failed.outcome, path } : failureOf(error, path, signal) };
    }
  }

  #success(entry: E, { files, isPartial }: ArchiveRecord, { attempts, hasPublished }: Unpacking<E>): ArchiveAttempt<E> {
    const size = files.reduce((sum, file) => sum + (file.size ?? 0), 0);
    const sha256 = files.length === 1 ? files[0]?.sha256 : undefined;
    const verified = !isPartial && (entry.unpack?.parts ?? [entry]).every(({ checksum }) => checksum !== undefined);
    const last = this.#lastOf(attempts);
    if (!last) return void this.shop.emit({ type: "kept", entry, size, sha256, verified });
    const fetchedBytes = attempts.reduce((sum, { transfer }) => sum + transfer.progress().fetchedBytes, 0);
    const status = hasPublished ? "downloaded" : "skipped";
    const path = this.shop.folder.absolute(entry.path);
    return { ...last, entry, isRecorded: true, outcome: { status, path, size, fetchedBytes, sha256, verified } };
  }

  /** An entry ends with one transfer, so the others are withdrawn. */
  #lastOf(attempts: Array<Attempt<E>>, last = attempts.at(-1)): Attempt<E> | undefined {
    for (const { transfer } of attempts)
      if (transfer !== last?.transfer) this.shop.emit({ type: "withdrawn", transfer });
    return last;
  }

  /**
   * Keeps other runs off the archive. Claims are taken in order, so that two runs cannot each wait for the turn of one
   * that the other holds. A folder that takes none cannot be written to, or the run is over: the work will say which.
   */
  #claim(entry: E, signal: AbortSignal): Promise<Claim | undefined> {
    const { record } = this.shop.folder;
    const claim = this.#lastClaim.then(async () => {
      record.prepareToWrite();
      const file = record.claimFileFor(digestOf(`archive ${entry.path}`));
      let held = tryClaim(file);
      if (!held) this.shop.emit({ type: "waiting", entry });
      held ??= await waitForClaim(file, { timeoutMs: Infinity, signal });
      record.refresh();
      return held;
    });
    const settled = claim.catch(() => undefined);
    this.#lastClaim = settled;
    return settled;
  }

  /** One that has failed still holds the paths that it had. */
  #takePaths({ entry, isCurrent }: Progress<E>): void {
    const { root } = this.shop.folder;
    if (archiveFormatOf(entry.path) === undefined) return;
    this.#ended.set(entry.path, isCurrent ? entry : undefined);
    try {
      const isUnpinned = unpinnedTest(entry);
      for (const member of readArchiveRecord(root, entry.path) ? recordedMembers(root, entry.path) : []) {
        this.#hasMembers = true;
        if (!isUnpinned(member)) this.#owners.claimExactly(member.path);
      }
    } catch {
      // With no list to go by, nothing of it is deleted.
      this.#ended.set(entry.path, undefined);
    }
  }

  /** A queue may be given an archive again, which must not then stand in its own way. */
  #startOver(): void {
    this.#ended.clear();
    this.#owners = this.#newOwners();
  }

  #newOwners(): Namer {
    return new Namer({ isExact: this.#names.isExact, hasSidecars: false });
  }
}

interface Progress<E> {
  /** Under its name, once that is known. */
  entry: E;
  isCurrent: boolean;
}

async function unlessAborted(promise: Promise<unknown>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const done = new AbortController();
  await Promise.race([promise, once(signal, "abort", { signal: done.signal })]).finally(() => done.abort());
  signal.throwIfAborted();
}

function failureOf(cause: unknown, path: string, signal: AbortSignal): Outcome {
  const error = signal.aborted ? new DownloadError("cancelled", "The download was cancelled.") : toDownloadError(cause);
  return { status: signal.aborted ? "cancelled" : "failed", path, error, keptBytes: 0, partialUnsafe: false };
}

import { tryClaim, waitForClaim } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { isInUse } from "@dl/part-writer";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import { type DiskNames, diskNamesOf } from "@dl/resolve/internal";
import type { Outcome } from "@dl/transfer";
import pLimit from "p-limit";
import type { EntryAttempt, FileSync, Rest } from "../file-sync.js";
import { holderOf } from "../record/holders.js";
import { digestOf } from "../record/keys.js";
import type { EndedTransfer } from "../transfers.js";
import { FailedAttempt } from "./archive-files.js";
import type { ArchiveRecord } from "./archive-record.js";
import { ArchiveSync } from "./archive-sync.js";
import { checkFormat } from "./choice.js";

/** Enough to keep a host's connections busy with small ones. Each may hold its archive and its members on the disk. */
const ARCHIVES_AT_ONCE = 16;

type StepResult<E> = Awaited<ReturnType<EntryAttempt<E>>>;

/** A sync's archives, which are fetched and unpacked side by side. Each ends as one entry does. */
export class Archives<E extends Entry> {
  readonly #names: DiskNames;
  readonly #limit = pLimit(ARCHIVES_AT_ONCE);
  /** By path, those that are still on disk because none of their members was chosen. */
  readonly #unchosen = new Map<string, ArchiveSync<E>>();
  #hasMembers = false;

  constructor(private readonly files: FileSync<E>) {
    this.#names = diskNamesOf(files.folder.root);
  }

  /** Whether there were archives, all sound, and not one of them had a member to give. */
  get gaveNothing(): boolean {
    const { wanted } = this.files.folder;
    return !this.#hasMembers && wanted.readArchives.size > 0 && !wanted.hasUnreadArchive;
  }

  /** Never rejects. `fetched` is the transfer that has shown it to be an archive, if that took one. */
  work(entry: E, signal: AbortSignal | undefined, fetched?: EndedTransfer<E>): Promise<Rest | undefined> {
    const { files } = this;
    return this.#limit(async () => {
      let isRead = false;
      const rest = await files.work(entry, signal, () => {
        return this.#read(entry, fetched, signal ?? new AbortController().signal, () => (isRead = true));
      });
      files.folder.wanted.hasUnreadArchive ||= !isRead;
      return rest;
    });
  }

  /** One that cannot be removed is still marked as passing, and goes with the next run. */
  async removeUnchosen(): Promise<void> {
    const unchosen = [...this.#unchosen.values()];
    this.#unchosen.clear();
    await Promise.allSettled(unchosen.map((unpacking) => unpacking.leave()));
  }

  /** @param onRead Told once all that it gives is known. */
  async #read(
    given: E,
    fetched: EndedTransfer<E> | undefined,
    signal: AbortSignal,
    onRead: () => void,
  ): Promise<StepResult<E>> {
    const { folder, options } = this.files;
    const entry = folder.named(given) ?? given;
    folder.pathGuard.check(entry.path);
    if (entry.path !== given.path) folder.options.wants?.onNamed?.(entry.path, given);
    options.syncOf?.(given)?.sawSource(holderOf(given));
    options.syncOf?.(given)?.takeOn(entry.path, holderOf(given));

    const unpacking = new ArchiveSync(this.files, entry, this.#names, signal, fetched);
    return this.#underClaim(unpacking, signal, async () => {
      if (!fetched) await checkFormat(entry.path);
      this.#unchosen.delete(entry.path);
      const record = await unpacking.read();
      onRead();
      this.#hasMembers ||= record.listBytes > 0;
      const finish = (): Promise<StepResult<E>> => this.#finish(unpacking, record);
      // No claim is held meanwhile, or two runs could each wait for an archive that the other holds.
      return unpacking.hasDeferred ? () => this.#underClaim(unpacking, signal, finish) : finish();
    });
  }

  /** Keeps other runs off the archive, and turns a failure into the end of one of its transfers. */
  async #underClaim(
    unpacking: ArchiveSync<E>,
    signal: AbortSignal,
    work: () => Promise<StepResult<E>>,
  ): Promise<StepResult<E>> {
    const { folder, emit } = this.files;
    const { entry } = unpacking;
    try {
      folder.record.prepareToWrite();
      const file = folder.record.claimFileFor(digestOf(`archive ${entry.path}`));
      const free = tryClaim(file);
      if (!free) emit({ type: "waiting", entry });
      const claim = free ?? (await waitForClaim(file, { timeoutMs: Infinity, signal }));
      try {
        folder.record.refresh();
        return await work();
      } finally {
        folder.record.flush();
        claim.release();
      }
    } catch (thrown) {
      const error = unpacking.isOnDisk && !signal.aborted ? withKeptHint(thrown, entry.path) : thrown;
      const failed = error instanceof FailedAttempt ? (error.attempt as EndedTransfer<E>) : undefined;
      const last = this.#lastOf(unpacking.attempts, failed);
      if (!last) throw error;
      if (failed && "error" in failed.outcome && isInUse(failed.outcome.error)) return failed;
      const path = folder.absolute(entry.path);
      return { ...last, entry, outcome: failed ? { ...failed.outcome, path } : failureOf(error, path, signal) };
    }
  }

  async #finish(unpacking: ArchiveSync<E>, { files, isPartial, listBytes }: ArchiveRecord): Promise<StepResult<E>> {
    const { entry, attempts } = unpacking;
    const status = (await unpacking.finish()) ? "downloaded" : "skipped";
    const mayBeSlip = listBytes === 0 && !this.#hasMembers && this.#unchosen.size < ARCHIVES_AT_ONCE;
    if (mayBeSlip) this.#unchosen.set(entry.path, unpacking);
    else await unpacking.leave();

    const size = files.reduce((sum, file) => sum + (file.size ?? 0), 0);
    const sha256 = files.length === 1 ? files[0]?.sha256 : undefined;
    const verified = !isPartial && (entry.unpack?.parts ?? [entry]).every(({ checksum }) => checksum !== undefined);
    const last = this.#lastOf(attempts);
    if (!last) return void this.files.emit({ type: "kept", entry, size, sha256, verified });
    const fetchedBytes = attempts.reduce((sum, { transfer }) => sum + transfer.progress().fetchedBytes, 0);
    const path = this.files.folder.absolute(entry.path);
    return { ...last, entry, isRecorded: true, outcome: { status, path, size, fetchedBytes, sha256, verified } };
  }

  /** An entry ends with one transfer, so the others are withdrawn. */
  #lastOf(attempts: Array<EndedTransfer<E>>, last = attempts.at(-1)): EndedTransfer<E> | undefined {
    for (const { transfer } of attempts)
      if (transfer !== last?.transfer) this.files.emit({ type: "withdrawn", transfer });
    return last;
  }
}

function withKeptHint(cause: unknown, path: string): DownloadError {
  const { code, message, hint } = toDownloadError(cause);
  const kept = printable(`${path} is kept, so the next try needs no download.`);
  return new DownloadError(code, message, { hint: hint ? `${hint} ${kept}` : kept, cause });
}

function failureOf(cause: unknown, path: string, signal: AbortSignal): Outcome {
  const error = signal.aborted ? new DownloadError("cancelled", "The download was cancelled.") : toDownloadError(cause);
  return { status: signal.aborted ? "cancelled" : "failed", path, error, keptBytes: 0, partialUnsafe: false };
}

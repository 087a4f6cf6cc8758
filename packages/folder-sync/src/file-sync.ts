import type { Entry } from "@dl/manifest";
import { isInUse, SMALL_FILE_BYTES, waitUntilFree } from "@dl/part-writer/internal";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import { archiveFormatOf, type Census, isToUnpack, mayBeToUnpack, stemOf } from "@dl/resolve/internal";
import type { Success } from "@dl/transfer";
import { Actions } from "./actions/actions.js";
import type { SyncEvent } from "./events.js";
import { makeExecutable } from "./executable.js";
import type { Folder, Judgement } from "./folder.js";
import { decide } from "./judge.js";
import { Landing } from "./landing.js";
import { takesNumber } from "./late-names.js";
import { checkNeeds } from "./needs.js";
import { holdersOf, isSameAddress } from "./record/holders.js";
import type { FileRecord } from "./record/lines.js";
import type { SyncInProgress } from "./record/unfinished.js";
import { type AcceptedFile, Recorder } from "./recorder.js";
import { sidecarMarkOf } from "./sidecar.js";
import { ALREADY_CONSUMED, type EndedTransfer, type TransferOptions, Transfers } from "./transfers.js";

export interface FolderSyncOptions<E> extends TransferOptions<E> {
  /** The paths or descriptors of files that the run reads, such as its list. They are never replaced or moved. */
  inputs?: ReadonlyArray<string | number>;
  /** A shell command to run once on each file, with `{}` for its path. */
  action?: { command: string; stdoutIsTaken?: boolean };
  /** @internal The sync that an entry is part of, which keeps on disk that the entry is wanted until it is in place. */
  syncOf?: (entry: E) => SyncInProgress | undefined;
  /** @internal For a sync that deletes what its sources have dropped. It is asked at the end, and gives nothing if in doubt. */
  census?: () => Census | undefined;
  /** Give the downloader the same one. */
  signal?: AbortSignal;
  onEvent?: (event: SyncEvent<E>) => void;
}

/**
 * One try at an entry. It gives the transfer that decided it, or nothing if it has been told as kept. Or it gives the
 * next step, if that has to wait until the rest of the run has shown what is wanted.
 */
export type EntryAttempt<E> = () => Promise<
  (EndedTransfer<E> & { isRecorded?: boolean }) | EntryAttempt<E> | undefined
>;

/** What is left to do of an entry once all the others have had their turn. Never rejects. */
export type Rest = (() => Promise<unknown>) & { isOfArchive?: boolean };

const MOST_MISNAMED = 20;

/** Takes one entry at a time all the way: it is judged, fetched, recorded and acted on, and its end is told. */
export class FileSync<E extends Entry> {
  readonly landing: Landing;
  readonly recorder: Recorder;
  readonly transfers: Transfers<E>;
  readonly #actions: Actions | undefined;
  failureCount = 0;
  #isHalted = false;
  #hasToldOfMissed = false;
  #misnamedCount = 0;

  /** @param unpack Takes over an entry that has proved to be an archive only by its bytes. */
  constructor(
    readonly folder: Folder,
    readonly options: FolderSyncOptions<E>,
    private readonly unpack: (entry: E, signal?: AbortSignal, fetched?: EndedTransfer<E>) => Promise<Rest | undefined>,
  ) {
    const { inputs = [], action, signal } = options;
    this.recorder = new Recorder(folder);
    this.landing = new Landing(folder, inputs, this.emit);
    this.transfers = new Transfers(folder, this.landing, options, this.emit);
    this.#actions = action && new Actions(folder, action.command, { signal, stdoutIsTaken: action.stdoutIsTaken });
  }

  get isStopped(): boolean {
    return this.#isHalted || !!this.options.signal?.aborted;
  }

  /** Never rejects. An archive has steps of its own. */
  async work(entry: E, signal = this.options.signal, step?: EntryAttempt<E>): Promise<Rest | undefined> {
    try {
      const named = !step && entry.unpack && this.folder.named(entry);
      if (named && (await this.#isArchiveBehindFolder(named, signal))) return await this.unpack(named, signal);
      while (!this.isStopped && !signal?.aborted) {
        const attempt = await (step ? step() : this.#attempt(entry, signal, false));
        if (typeof attempt === "function") return async () => (await this.work(entry, signal, attempt))?.();
        if (!attempt) return undefined;
        const { outcome, transfer } = attempt;
        if (!("error" in outcome || attempt.isRecorded)) {
          const archive =
            this.#mayBeArchive(attempt.entry, outcome.offeredName) && (await this.#asArchive(attempt, outcome));
          if (archive) return await this.unpack(archive.entry, signal, archive);
          this.#tellIfMisnamed(attempt.entry, outcome);
        }
        // Only now may its server have given it the folder's name.
        const mayHaveMetFolder = entry.isNamed === false && "error" in outcome && outcome.error.code === "validation";
        if (mayHaveMetFolder && !step && (await this.#isArchiveBehindFolder(attempt.entry, signal))) {
          this.emit({ type: "withdrawn", transfer });
          return await this.unpack(attempt.entry, signal);
        }
        if (!("error" in outcome && isInUse(outcome.error))) return void this.#conclude(attempt, signal);
        this.emit({ type: "withdrawn", transfer });
        this.emit({ type: "waiting", entry: attempt.entry });
        await waitUntilFree(this.folder.absolute(attempt.entry.path), signal);
        this.folder.record.refresh();
      }
    } catch (error) {
      if (!this.isStopped && !signal?.aborted)
        return void this.emit({ type: "refused", entry, error: toDownloadError(error) });
    }
    return void this.emit({ type: "stopped", entry });
  }

  /** Records a file that is in place, and runs its action. */
  accept(entry: E, result: AcceptedFile, judgement = this.folder.judge(entry)): void {
    // Before it is recorded, or the next run would take the change of mode for a possible edit.
    this.#giveMode(entry, entry.path);
    if (!this.folder.keepsRecord) return;
    const line = this.recorder.remember(entry, judgement, result);
    // One that a kill kept off the record would cost a download to recognise.
    if (result.status === "downloaded" && (line?.size ?? 0) > SMALL_FILE_BYTES) this.folder.record.flush();
    this.act(entry, line);
  }

  async finishActions(): Promise<void> {
    await this.#actions?.finish();
  }

  readonly emit = (event: SyncEvent<E>): void => {
    if (event.type === "transferred") this.#noteEnd(event.entry, !("error" in event.outcome));
    else if (event.type === "kept") this.#noteEnd(event.entry, true);
    else if (event.type === "refused" || event.type === "stopped") this.#noteEnd(event.entry, false);
    this.options.onEvent?.(event);
  };

  /** Does what is asked for an entry's file or one of its members, once that is in place. */
  act(entry: E, file: FileRecord | undefined): void {
    if (!file || file.link !== undefined) return;
    if (file.path !== entry.path) this.#giveMode(entry, file.path);
    if (!this.#actions) return;
    this.#actions.start(file, (error) => this.emit({ type: "action-failed", entry, error }));
    if (this.#hasToldOfMissed || !this.#actions.hasMissed(file)) return;
    this.#hasToldOfMissed = true;
    const message = `The command is not run on files that an earlier one removed, such as ${file.path}. --force fetches them again.`;
    this.emit({ type: "note", message });
  }

  #giveMode(entry: E, path: string): void {
    if (!entry.executable || makeExecutable(this.folder.absolute(path))) return;
    const error = new DownloadError("permission", printable(`${path} is in place, but cannot be made executable.`), {
      hint: "Use a folder of your own, on a disk that keeps modes.",
    });
    this.emit({ type: "action-failed", entry, error });
  }

  #noteEnd(entry: E, isInPlace: boolean): void {
    this.options.syncOf?.(entry)?.conclude(entry, isInPlace);
    if (!isInPlace) this.failureCount++;
  }

  /** @param isLate Every other entry has had its turn, and what was dropped has been deleted. */
  async #attempt(given: E, signal: AbortSignal | undefined, isLate: boolean): ReturnType<EntryAttempt<E>> {
    const { folder, transfers } = this;
    if (given.sidecar && !given.checksum) await this.#readNewSidecar(given, signal);
    const entry = folder.named(given);
    folder.pathGuard.check((entry ?? given).path);
    if (!entry) return transfers.unnamed(given);
    const kind = folder.pathGuard.kindOf(entry.path);
    // A link may lead to another entry's place, and what is in the way may yet be deleted.
    if (kind === "linked") folder.pathGuard.want(entry.path);
    if (kind !== "direct" && !isLate) return () => this.#attempt(given, signal, true);
    if (isLate && transfers.ifTaken(entry) === "set-aside") await this.landing.clearWay(entry);
    const idle = this.#actions?.whenIdle(entry.path, signal);
    if (idle) {
      this.emit({ type: "note", message: `An earlier command is still running on ${entry.path}. Waiting for it.` });
      await idle;
      folder.record.refresh();
    }

    let judgement = folder.judge(entry, true);
    if (judgement.state === "touched" && judgement.decision !== "keep" && judgement.decision !== "fetch") {
      judgement = await folder.lookCloser(entry, judgement, signal);
    }
    const progress = this.options.syncOf?.(entry);
    progress?.sawSource(judgement.holder);
    // An earlier run may have fetched it as a file, and only a transfer can be handed over.
    if (judgement.decision === "keep" && this.#mayBeArchive(entry) && (await this.#missingExtensionOf(entry))) {
      judgement = { ...judgement, decision: "ask" };
    }
    if (judgement.decision === "keep") {
      const isCheckedByName = entry.checksum !== undefined && given.checksum === undefined;
      return isCheckedByName && !folder.options.skipExisting
        ? this.#askAgain(given, entry)
        : void this.#keep(entry, judgement);
    }
    if (!isLate && this.#dependsOnOthers(judgement)) return () => this.#attempt(given, signal, true);

    if (entry.needs && !isLate) return () => this.#attempt(given, signal, true);
    if (entry.needs) await checkNeeds(entry, folder, signal);

    progress?.takeOn(entry.path, judgement.holder);
    const attempt = await (entry === given
      ? transfers.named(entry, judgement, signal)
      : transfers.unnamed(given, { entry, judgement }));
    const isRefused = "error" in attempt.outcome && attempt.outcome.error.code === "validation";
    return isRefused && !isLate ? this.#getAround(attempt, signal) : attempt;
  }

  #mayBeArchive(entry: E, offered?: string): boolean {
    return mayBeToUnpack(entry) || (offered !== undefined && isToUnpack({ path: offered, unpack: entry.unpack }));
  }

  /** The folder that has its name may well hold its own members, from a run that is no longer on record. */
  async #isArchiveBehindFolder(entry: E, signal: AbortSignal | undefined): Promise<boolean> {
    if (!mayBeToUnpack(entry) || isToUnpack(entry) || this.folder.pathGuard.obstacleTo(entry.path) !== entry.path)
      return false;
    return (await import("./archives/recognition.js")).recogniseRemotely(this, entry, signal);
  }

  async #missingExtensionOf(entry: E, offered?: string): Promise<string | undefined> {
    return (await import("./archives/recognition.js")).missingExtensionOf(this.folder, entry, offered);
  }

  /** Undefined if it is none after all. */
  async #asArchive(attempt: EndedTransfer<E>, outcome: Success): Promise<EndedTransfer<E> | undefined> {
    if (isToUnpack(attempt.entry)) return attempt;
    const extension = await this.#missingExtensionOf(attempt.entry, outcome.offeredName);
    if (!extension) return undefined;
    const archive = await (await import("./archives/recognition.js")).renamed(this, attempt, outcome, extension);
    this.options.syncOf?.(attempt.entry)?.drop(attempt.entry);
    return archive;
  }

  /** Kaggle sends a large `labels.csv` as `labels.csv.zip`. */
  #tellIfMisnamed(entry: E, { status, offeredName = "" }: Success): void {
    const { path, unpack } = entry;
    if (unpack || status !== "downloaded" || !archiveFormatOf(offeredName) || archiveFormatOf(path)) return;
    // Its server will not name it again while it is unchanged.
    if (this.folder.keepsRecord) this.folder.aliases.add(entry, path + offeredName.slice(stemOf(offeredName).length));
    if (++this.#misnamedCount > MOST_MISNAMED) return;
    const message = `${path} is an archive, which its server calls ${offeredName}. --extract unpacks it.`;
    this.emit({ type: "note", message: printable(message) });
  }

  /** One that the file has been checked by already is read only if new bytes come. */
  async #readNewSidecar(entry: E, signal: AbortSignal | undefined): Promise<void> {
    const { folder } = this;
    if (folder.options.skipExisting && folder.stateAt(entry.path) !== "absent") entry.sidecar = undefined;
    else if (folder.record.get(entry.path)?.sidecar !== sidecarMarkOf(entry)) {
      entry.checksum = await this.transfers.sidecarChecksum(entry, signal);
      // Its mark goes on record all the same, or every run would read it.
      if (!entry.checksum) entry.sidecar &&= { ...entry.sidecar, hasNoDigest: true };
    }
  }

  /** Whether the file at the path may be an archive's, or one that this run deletes. */
  #dependsOnOthers({ holder, recorded, state }: Judgement): boolean {
    if (!recorded || state === "absent") return false;
    if (recorded.archive !== undefined || recorded.isShared) return true;
    return !!this.options.census && !holdersOf(recorded).every((each) => isSameAddress(each, holder));
  }

  /** For a transfer that may have met a folder at its path. */
  async #getAround(attempt: EndedTransfer<E>, signal: AbortSignal | undefined): ReturnType<EntryAttempt<E>> {
    const { entry, transfer } = attempt;
    const [obstacle, ifTaken] = [this.folder.pathGuard.obstacleTo(entry.path), this.transfers.ifTaken(entry)];
    const isNumbered = takesNumber(ifTaken) && obstacle === entry.path;
    if (!isNumbered && (obstacle === undefined || ifTaken !== "set-aside")) return attempt;
    this.emit({ type: "withdrawn", transfer });
    if (isNumbered) return this.#attempt(this.landing.naming.renumbered(entry), signal, true);
    return () => this.#attempt(entry, signal, true);
  }

  /** A checksum that goes with a server's name does not show that the link, such as /latest, still offers that name. */
  async #askAgain(given: E, checked: E): Promise<EndedTransfer<E>> {
    const entry = { ...checked, checksum: undefined };
    const attempt = await this.transfers.unnamed(given, { entry, judgement: this.folder.judge(entry) });
    if (attempt.entry !== entry || "error" in attempt.outcome) return attempt;
    return { ...attempt, entry: checked, outcome: { ...attempt.outcome, verified: true } };
  }

  #keep(entry: E, judgement: Judgement): void {
    const { holder, recorded, state, found } = judgement;
    const isProved = !this.folder.options.skipExisting || decide(entry, holder.key, recorded, state) === "keep";
    const verified = isProved && entry.checksum !== undefined;
    const sha256 = state === "untouched" ? recorded?.sha256 : undefined;
    this.emit({ type: "kept", entry, size: found?.size ?? recorded?.size ?? 0, sha256, verified });
    if (state === "untouched")
      this.folder.copies?.remember(
        { path: this.folder.absolute(entry.path), written: found, sha256, verified },
        entry.checksum,
      );
    if (isProved) this.accept(entry, { status: "skipped", sha256, verified }, judgement);
    else this.#giveMode(entry, entry.path);
    if (!isProved && recorded && state === "untouched") this.act(entry, this.folder.record.share(recorded, holder));
  }

  #conclude(attempt: EndedTransfer<E> & { isRecorded?: boolean }, signal: AbortSignal | undefined): void {
    const { entry, judgement, transfer, outcome, isRecorded } = attempt;
    if ("error" in outcome && outcome.error === ALREADY_CONSUMED) {
      this.emit({ type: "withdrawn", transfer });
      return this.#keep(entry, { ...judgement, decision: "keep" });
    }
    if ("error" in outcome) {
      if ((outcome.status === "cancelled" && signal === this.options.signal) || outcome.diskIsFull)
        this.#isHalted = true;
    } else if (!isRecorded && (outcome.status === "downloaded" || !this.folder.options.skipExisting)) {
      // Another run may have fetched it and run its action meanwhile.
      if (this.#actions) this.folder.record.refresh();
      this.accept(entry, outcome, judgement);
    }
    this.emit({ type: "transferred", entry, transfer, outcome });
  }
}

import type { Entry } from "@dl/manifest";
import { isInUse, waitUntilFree } from "@dl/part-writer";
import { toDownloadError } from "@dl/paths-errors";
import { Actions } from "./actions/actions.js";
import type { ArchiveAttempt } from "./archives/archives.js";
import type { Workshop } from "./archives/workshop.js";
import { decide } from "./decision.js";
import { Displacer } from "./displacer.js";
import type { SyncEvent } from "./events.js";
import type { Folder, Sighting } from "./folder.js";
import { keyOf } from "./record/keys.js";
import type { FileRecord } from "./record/lines.js";
import type { SyncInProgress } from "./record/unfinished.js";
import { Recorder, type Result } from "./recorder.js";
import { ALREADY_CONSUMED, type Attempt, type TransferOptions, Transfers } from "./transfers.js";
import type { Unlisted } from "./unlisted.js";

export interface FileSyncOptions<E> extends TransferOptions<E> {
  /** The paths or descriptors of files that the run reads, such as its list. They are never replaced or moved. */
  inputs?: ReadonlyArray<string | number>;
  /** A shell command to run once on each file, with `{}` for its path. */
  action?: { command: string; stdoutIsTaken?: boolean };
  /** The sync that an entry is part of, which keeps on disk that the entry is wanted until it is in place. */
  syncOf?: (entry: E) => SyncInProgress | undefined;
  /** Give the downloader the same one. */
  signal?: AbortSignal;
  onEvent?: (event: SyncEvent<E>) => void;
}

/** Takes one entry at a time all the way: it is judged, fetched, recorded and acted on, and its end is told. */
export class FileSync<E extends Entry> {
  readonly displacer: Displacer;
  readonly #recorder: Recorder;
  readonly #transfers: Transfers<E>;
  readonly #actions: Actions | undefined;
  /**
   * Entries that wait for the rest: those with a file or folder in their way, which a deletion may yet remove, and those
   * behind a link, which may lead to another's place. Undefined once it is too late.
   */
  #putOff: E[] | undefined = [];
  /** Their files may still lie under an earlier path, which is then not deleted. */
  readonly #failedKeys = new Set<string | undefined>();
  #isHalted = false;
  #hasToldOfMissed = false;

  constructor(
    private readonly folder: Folder,
    private readonly options: FileSyncOptions<E>,
  ) {
    const { inputs = [], action, signal } = options;
    this.#recorder = new Recorder(folder);
    this.displacer = new Displacer(folder, inputs, this.#emit);
    this.#transfers = new Transfers(folder, this.displacer, options, this.#emit);
    this.#actions = action && new Actions(folder, action.command, { signal, stdoutIsTaken: action.stdoutIsTaken });
  }

  get isStopped(): boolean {
    return this.#isHalted || !!this.options.signal?.aborted;
  }

  /** Never rejects. `unpack` makes each attempt at an archive. */
  async work(entry: E, signal = this.options.signal, unpack?: () => Promise<ArchiveAttempt<E>>): Promise<void> {
    const isStopped = (): boolean => this.isStopped || !!signal?.aborted;
    try {
      while (!isStopped()) {
        const attempt = await (unpack ? unpack() : this.#attempt(entry, signal));
        if (!attempt) return;
        const { outcome, transfer } = attempt;
        if (!("error" in outcome && isInUse(outcome.error))) return this.#conclude(attempt, signal);
        this.#emit({ type: "withdrawn", transfer });
        this.#emit({ type: "waiting", entry: attempt.entry });
        await waitUntilFree(this.folder.absolute(attempt.entry.path), signal);
        this.folder.record.refresh();
      }
    } catch (error) {
      if (!isStopped()) return this.#emit({ type: "refused", entry, error: toDownloadError(error) });
    }
    this.#emit({ type: "stopped", entry });
  }

  /** Records a file that is in place, and runs its action. */
  accept(entry: E, result: Result, sighting = this.folder.sight(entry)): void {
    if (this.folder.keepsRecord) this.#act(entry, this.#recorder.remember(entry, sighting, result));
  }

  async delete(file: Unlisted): Promise<void> {
    const isOnlyCopy = this.#failedKeys.has(this.folder.record.get(file.path)?.key);
    if (!isOnlyCopy) await this.displacer.delete(file);
  }

  /** Gives the entries that have been put off. From now on, none is. */
  stopPuttingOff(): E[] {
    const entries = this.#putOff ?? [];
    this.#putOff = undefined;
    return entries;
  }

  async finishActions(): Promise<void> {
    await this.#actions?.finish();
  }

  /** The same means, for an archive and its members. */
  workshop(): Omit<Workshop<E>, "isEntryPath"> {
    const { folder, displacer } = this;
    const act = this.#actions && ((archive: E, file: FileRecord | undefined): void => this.#act(archive, file));
    return { folder, displacer, transfers: this.#transfers, recorder: this.#recorder, emit: this.#emit, act };
  }

  readonly #emit = (event: SyncEvent<E>): void => {
    if (event.type === "transferred") this.#noteEnd(event.entry, !("error" in event.outcome));
    else if (event.type === "kept") this.#noteEnd(event.entry, true);
    else if (event.type === "refused" || event.type === "stopped") this.#noteEnd(event.entry, false);
    this.options.onEvent?.(event);
  };

  #noteEnd(entry: E, isInPlace: boolean): void {
    this.options.syncOf?.(entry)?.conclude(entry, isInPlace);
    if (!isInPlace && entry.listing !== undefined && !this.isStopped) this.#failedKeys.add(keyOf(entry));
  }

  #act(entry: E, file: FileRecord | undefined): void {
    if (!file || !this.#actions) return;
    this.#actions.start(file, (error) => this.#emit({ type: "action-failed", entry, error }));
    if (this.#hasToldOfMissed || !this.#actions.hasMissed(file)) return;
    this.#hasToldOfMissed = true;
    const message = `The command is not run on files that an earlier one removed, such as ${file.path}. --force fetches them again.`;
    this.#emit({ type: "note", message });
  }

  /** Undefined if the file is kept with no transfer, or put off. */
  async #attempt(given: E, signal: AbortSignal | undefined): Promise<Attempt<E> | undefined> {
    const { folder } = this;
    const entry = folder.named(given);
    folder.routes.check((entry ?? given).path);
    if (!entry) return this.#transfers.unnamed(given);
    if (folder.routes.of(entry.path) === "linked") {
      folder.routes.want(entry.path);
      if (this.#putOff) return void this.#putOff.push(given);
    }
    const idle = this.#actions?.whenIdle(entry.path, signal);
    if (idle) {
      this.#emit({ type: "note", message: `An earlier command is still running on ${entry.path}. Waiting for it.` });
      await idle;
      folder.record.refresh();
    }

    let sighting = folder.sight(entry, true);
    if (sighting.standing === "touched" && sighting.decision !== "keep" && sighting.decision !== "fetch") {
      sighting = await folder.lookCloser(entry, sighting, signal);
    }
    if (sighting.decision === "keep") {
      const isCheckedByName = entry.checksum !== undefined && given.checksum === undefined;
      return isCheckedByName && !folder.options.skipExisting
        ? this.#askAgain(given, entry)
        : void this.#keep(entry, sighting);
    }

    this.options.syncOf?.(entry)?.takeOn(entry, sighting.key);
    return entry === given
      ? this.#transfers.named(entry, sighting, signal)
      : this.#transfers.unnamed(given, { entry, sighting });
  }

  /** A checksum that goes with a server's name does not show that the link, such as /latest, still offers that name. */
  async #askAgain(given: E, checked: E): Promise<Attempt<E>> {
    const entry = { ...checked, checksum: undefined };
    const attempt = await this.#transfers.unnamed(given, { entry, sighting: this.folder.sight(entry) });
    if (attempt.entry !== entry || "error" in attempt.outcome) return attempt;
    return { ...attempt, entry: checked, outcome: { ...attempt.outcome, verified: true } };
  }

  #keep(entry: E, sighting: Sighting): void {
    const { key, recorded, standing, found } = sighting;
    const isProved = !this.folder.options.skipExisting || decide(entry, key, recorded, standing) === "keep";
    const verified = isProved && entry.checksum !== undefined;
    const sha256 = standing === "untouched" ? recorded?.sha256 : undefined;
    this.#emit({ type: "kept", entry, size: found?.size ?? recorded?.size ?? 0, sha256, verified });
    if (standing === "untouched")
      this.folder.copies?.remember(
        { path: this.folder.absolute(entry.path), written: found, sha256, verified },
        entry.checksum,
      );
    if (isProved) this.accept(entry, { status: "skipped", sha256, verified }, sighting);
    else if (standing === "untouched") this.#act(entry, recorded);
  }

  #conclude(
    { entry, sighting, transfer, outcome, isRecorded }: NonNullable<ArchiveAttempt<E>>,
    signal: AbortSignal | undefined,
  ): void {
    if ("error" in outcome && outcome.error === ALREADY_CONSUMED) {
      this.#emit({ type: "withdrawn", transfer });
      return this.#keep(entry, { ...sighting, decision: "keep" });
    }
    if ("error" in outcome) {
      if ((outcome.status === "cancelled" && signal === this.options.signal) || outcome.diskIsFull)
        this.#isHalted = true;
      else if (this.#putOff && outcome.error.code === "validation" && this.folder.routes.isBlocked(entry.path)) {
        this.#putOff.push(entry);
        return this.#emit({ type: "withdrawn", transfer });
      }
    } else if (!isRecorded && (outcome.status === "downloaded" || !this.folder.options.skipExisting)) {
      // Another run may have fetched it and run its action meanwhile.
      if (this.#actions) this.folder.record.refresh();
      this.accept(entry, outcome, sighting);
    }
    this.#emit({ type: "transferred", entry, transfer, outcome });
  }
}

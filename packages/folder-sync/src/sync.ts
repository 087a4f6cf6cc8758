import { setImmediate as nextTurn } from "node:timers/promises";
import type { Entry } from "@dl/manifest";
import { isInUse, waitUntilFree } from "@dl/part-writer";
import { toDownloadError } from "@dl/paths-errors";
import { archiveFormatOf } from "@dl/resolve";
import type { OldFile } from "@dl/transfer";
import { Actions } from "./actions/actions.js";
import type { ArchiveAttempt, Archives } from "./archives/archives.js";
import { Backlog } from "./backlog.js";
import { Comparisons } from "./comparisons.js";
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

export interface FolderSyncOptions<E> extends TransferOptions<E> {
  /** The paths or descriptors of files that the run reads, such as its list. They are never replaced or moved. */
  inputs?: ReadonlyArray<string | number>;
  /** A shell command to run once on each file, with `{}` for its path. */
  action?: { command: string; stdoutIsTaken?: boolean };
  /** The sync that an entry is part of, which keeps on disk that the entry is wanted until it is in place. */
  syncOf?: (entry: E) => SyncInProgress | undefined;
  /** Whether an entry stands in a path's way, which an archive's member then leaves to it. */
  isEntryPath?: (path: string) => boolean;
  /** Give the downloader the same one. */
  signal?: AbortSignal;
  onEvent?: (event: SyncEvent<E>) => void;
}

const ENTRIES_A_TURN = 512;

/** Makes a folder match the entries that it is given. */
export class FolderSync<E extends Entry = Entry> {
  readonly #backlog = new Backlog<E>((entry) => this.#work(entry));
  readonly #emit: (event: SyncEvent<E>) => void;
  readonly #recorder: Recorder;
  readonly #displacer: Displacer;
  readonly #transfers: Transfers<E>;
  readonly #actions: Actions | undefined;
  readonly #comparisons: Comparisons;
  /**
   * Entries that wait for the rest: those with a file or folder in their way, which a deletion may yet remove, and those
   * behind a link, which may lead to another's place. Undefined once it is too late.
   */
  #blocked: E[] | undefined = [];
  /** Loaded for the first archive. */
  #archives: Promise<Archives<E>> | undefined;
  #isHalted = false;
  /** Their files may still lie under an earlier path, which is then not deleted. */
  readonly #failedKeys = new Set<string | undefined>();
  #added = 0;
  #hasToldOfMissed = false;

  constructor(
    private readonly folder: Folder,
    private readonly options: FolderSyncOptions<E>,
  ) {
    const { inputs = [], action, signal, onEvent = () => {} } = options;
    this.#emit = (event) => {
      if (event.type === "kept" || event.type === "refused") this.#noteEnd(event.entry, event.type === "kept");
      if (event.type === "transferred") this.#noteEnd(event.entry, !("error" in event.outcome));
      onEvent(event);
    };
    this.#comparisons = new Comparisons(folder, (message) => onEvent({ type: "note", message }));
    this.#recorder = new Recorder(folder);
    this.#displacer = new Displacer(folder, inputs, onEvent);
    this.#transfers = new Transfers(folder, this.#displacer, options, onEvent);
    this.#actions = action && new Actions(folder, action.command, { signal, stdoutIsTaken: action.stdoutIsTaken });
  }

  /** Whether the signal or a full disk has ended the run. */
  get isStopped(): boolean {
    return this.#isHalted || !!this.options.signal?.aborted;
  }

  /** Now and then gives a promise. Awaiting it lets downloads go on while a long list is added, in bounded memory. */
  add(entry: E): Promise<void> | undefined {
    this.#comparisons.consider(entry);
    return this.#queue(entry);
  }

  #queue(entry: E): Promise<void> | undefined {
    const { url } = entry;
    if (this.#mayBeArchive(entry)) void this.#unpack(entry);
    else this.#backlog.push(url.slice(0, url.indexOf("/", "https://".length)), entry);
    return ++this.#added % ENTRIES_A_TURN === 0 ? nextTurn().then(() => this.#backlog.hasRoom()) : undefined;
  }

  /**
   * Works one entry at once, for a caller that keeps its own order. `signal` stops this entry alone; its transfers are
   * the caller's to cancel. Never rejects.
   */
  syncOne(entry: E, signal: AbortSignal): Promise<void> {
    // No deletion will follow that could clear an entry's way.
    this.#blocked = undefined;
    this.#comparisons.consider(entry);
    return this.#mayBeArchive(entry) ? this.#unpack(entry, signal) : this.#work(entry, signal);
  }

  /** Waits for the entries that have been added so far. */
  async settle(): Promise<void> {
    this.#comparisons.tell();
    await this.#backlog.isEmpty();
    await (await this.#archives)?.ended();
  }

  /** Once settled: whether there were archives, all sound, and not one of them had a member to give. */
  async foundNoMembers(): Promise<boolean> {
    return (await this.#archives)?.areAllEmpty ?? false;
  }

  /** Waits for every entry and action, and unless the run was stopped, deletes what is `unlisted` or gone from its archive. */
  async finish(unlisted?: () => Iterable<Unlisted>): Promise<void> {
    await this.settle();
    const doomed = unlisted && !this.isStopped ? [...unlisted(), ...((await this.#archives)?.dropped() ?? [])] : [];
    for (const file of doomed) {
      const isOnlyCopy = this.#failedKeys.has(this.folder.record.get(file.path)?.key);
      if (!this.isStopped && !isOnlyCopy) await this.#displacer.delete(file);
    }
    const blocked = this.#blocked ?? [];
    this.#blocked = undefined;
    for (const entry of blocked) await this.#queue(entry);
    await this.settle();
    await this.#actions?.finish();
  }

  /** For files that arrive by other means, such as a torrent: give it as their `beforeReplace`. */
  makeWay(path: string, old: OldFile, entry?: E): Promise<void> {
    return this.#displacer.makeWay(path, old, entry);
  }

  /** For the same files, once they are in place or found to be current: records them, and runs their action. */
  accept(entry: E, result: Result, sighting = this.folder.sight(entry)): void {
    const { isTransient, recordFolder } = this.folder.options;
    if (!isTransient || recordFolder) this.#act(entry, this.#recorder.remember(entry, sighting, result));
  }

  #noteEnd(entry: E, isInPlace: boolean): void {
    this.options.syncOf?.(entry)?.conclude(entry.path, isInPlace);
    if (!isInPlace && entry.listing !== undefined) this.#failedKeys.add(keyOf(entry));
  }

  #act(entry: E, file: FileRecord | undefined): void {
    if (!file || !this.#actions) return;
    this.#actions.start(file, (error) => this.#emit({ type: "action-failed", entry, error }));
    if (this.#hasToldOfMissed || !this.#actions.hasMissed(file)) return;
    this.#hasToldOfMissed = true;
    const message = `The command is not run on files that an earlier one removed, such as ${file.path}. --force fetches them again.`;
    this.#emit({ type: "note", message });
  }

  #mayBeArchive(entry: E): boolean {
    const named = entry.unpack && this.folder.named(entry);
    return entry.unpack !== undefined && (!named || archiveFormatOf(named.path) !== undefined);
  }

  async #unpack(entry: E, signal = this.options.signal): Promise<void> {
    this.#archives ??= import("./archives/archives.js").then(
      ({ Archives }) =>
        new Archives<E>({
          folder: this.folder,
          transfers: this.#transfers,
          displacer: this.#displacer,
          recorder: this.#recorder,
          emit: this.#emit,
          act: this.#actions && ((archive, file) => this.#act(archive, file)),
          isEntryPath: this.options.isEntryPath,
        }),
    );
    await (await this.#archives).add(entry, signal ?? new AbortController().signal, (attempt) => {
      const named = this.folder.named(entry);
      if (named) this.options.syncOf?.(entry)?.takeOn(named, keyOf(entry));
      return this.#work(entry, signal, attempt);
    });
  }

  async #work(entry: E, signal = this.options.signal, unpack?: () => Promise<ArchiveAttempt<E>>): Promise<void> {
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

  /** Undefined if the file is kept with no transfer, or put off. */
  async #attempt(given: E, signal: AbortSignal | undefined): Promise<Attempt<E> | undefined> {
    const { folder } = this;
    const entry = folder.named(given);
    folder.routes.check((entry ?? given).path);
    if (!entry) return this.#transfers.unnamed(given);
    if (folder.routes.of(entry.path) === "linked") {
      folder.routes.want(entry.path);
      if (this.#blocked) return void this.#blocked.push(given);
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
    if (sighting.decision === "keep") return void this.#keep(entry, sighting);

    this.options.syncOf?.(entry)?.takeOn(entry, sighting.key);
    // A checksum ties an entry to the file that it had, whatever name its server offers now.
    const isSettled = entry === given || entry.checksum !== undefined;
    return isSettled
      ? this.#transfers.named(entry, sighting, signal)
      : this.#transfers.unnamed(given, { entry, sighting });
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
      else if (this.#blocked && outcome.error.code === "validation" && this.folder.routes.isBlocked(entry.path)) {
        this.#blocked.push(entry);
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

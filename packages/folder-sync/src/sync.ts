import { setImmediate as nextTurn } from "node:timers/promises";
import type { Entry } from "@dl/manifest";
import { isInUse, waitUntilFree } from "@dl/part-writer";
import { toDownloadError } from "@dl/paths-errors";
import type { OldFile } from "@dl/transfer";
import { Actions } from "./actions/actions.js";
import { Backlog } from "./backlog.js";
import { decide } from "./decision.js";
import { Displacer } from "./displacer.js";
import type { SyncEvent } from "./events.js";
import type { Folder, Sighting } from "./folder.js";
import type { FileRecord } from "./record/lines.js";
import { Recorder, type Result } from "./recorder.js";
import { type Attempt, type TransferOptions, Transfers } from "./transfers.js";
import type { Unlisted } from "./unlisted.js";

export interface FolderSyncOptions<E> extends TransferOptions<E> {
  /** The paths or descriptors of files that the run reads, such as its list. They are never replaced or moved. */
  inputs?: ReadonlyArray<string | number>;
  /** A shell command to run once on each file, with `{}` for its path. */
  action?: { command: string; stdoutIsTaken?: boolean };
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
  /** Entries with a file or folder in their way, which a deletion may yet remove. Undefined once it is too late. */
  #blocked: E[] | undefined = [];
  #isHalted = false;
  #added = 0;

  constructor(
    private readonly folder: Folder,
    private readonly options: FolderSyncOptions<E>,
  ) {
    const { inputs = [], action, signal, onEvent = () => {} } = options;
    this.#emit = onEvent;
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
    const { url } = entry;
    this.#backlog.push(url.slice(0, url.indexOf("/", "https://".length)), entry);
    return ++this.#added % ENTRIES_A_TURN === 0 ? nextTurn().then(() => this.#backlog.hasRoom()) : undefined;
  }

  /**
   * Works one entry at once, for a caller that keeps its own order. `signal` stops this entry alone; its transfers are
   * the caller's to cancel. Never rejects.
   */
  syncOne(entry: E, signal: AbortSignal): Promise<void> {
    // No deletion will follow that could clear an entry's way.
    this.#blocked = undefined;
    return this.#work(entry, signal);
  }

  /** Waits for the entries that have been added so far. */
  settle(): Promise<void> {
    return this.#backlog.isEmpty();
  }

  /** Waits for every entry and action, and deletes what is `unlisted` unless the run was stopped. */
  async finish(unlisted: () => Iterable<Unlisted> = () => []): Promise<void> {
    await this.#backlog.isEmpty();
    for (const file of this.isStopped ? [] : unlisted()) if (!this.isStopped) await this.#displacer.delete(file);
    const blocked = this.#blocked ?? [];
    this.#blocked = undefined;
    for (const entry of blocked) await this.add(entry);
    await this.#backlog.isEmpty();
    await this.#actions?.finish();
  }

  /** For files that arrive by other means, such as a torrent: give it as their `beforeReplace`. */
  makeWay(path: string, old: OldFile): Promise<void> {
    return this.#displacer.makeWay(path, old);
  }

  /** For the same files, once they are in place or found to be current: records them, and runs their action. */
  accept(entry: E, result: Result, sighting = this.folder.sight(entry)): void {
    if (!this.folder.options.isTransient) this.#act(entry, this.#recorder.remember(entry, sighting, result));
  }

  #act(entry: E, file: FileRecord | undefined): void {
    if (file) this.#actions?.start(file, (error) => this.#emit({ type: "action-failed", entry, error }));
  }

  async #work(entry: E, signal = this.options.signal): Promise<void> {
    const isStopped = (): boolean => this.isStopped || !!signal?.aborted;
    try {
      while (!isStopped()) {
        const attempt = await this.#attempt(entry, signal);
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

  /** Undefined if the file is kept with no transfer. */
  async #attempt(given: E, signal: AbortSignal | undefined): Promise<Attempt<E> | undefined> {
    const { folder } = this;
    const entry = folder.named(given);
    folder.routes.check((entry ?? given).path);
    if (!entry) return this.#transfers.unnamed(given);

    let sighting = folder.sight(entry, true);
    if (sighting.standing === "touched" && sighting.decision !== "keep" && sighting.decision !== "fetch") {
      sighting = await folder.lookCloser(entry, sighting, signal);
    }
    if (sighting.decision === "keep") return void this.#keep(entry, sighting);

    // A checksum ties an entry to the file that it had, whatever name its server offers now.
    const isSettled = entry === given || entry.checksum !== undefined;
    return isSettled ? this.#transfers.named(entry, sighting) : this.#transfers.unnamed(given, { entry, sighting });
  }

  #keep(entry: E, sighting: Sighting): void {
    const { key, recorded, standing, found } = sighting;
    const isProved = !this.folder.options.skipExisting || decide(entry, key, recorded, standing) === "keep";
    const verified = isProved && entry.checksum !== undefined;
    const sha256 = standing === "untouched" ? recorded?.sha256 : undefined;
    this.#emit({ type: "kept", entry, size: found?.size ?? recorded?.size ?? 0, sha256, verified });
    if (isProved) this.accept(entry, { status: "skipped", sha256, verified }, sighting);
    else if (standing === "untouched") this.#act(entry, recorded);
  }

  #conclude({ entry, sighting, transfer, outcome }: Attempt<E>, signal: AbortSignal | undefined): void {
    if ("error" in outcome) {
      if ((outcome.status === "cancelled" && signal === this.options.signal) || outcome.diskIsFull)
        this.#isHalted = true;
      else if (this.#blocked && outcome.error.code === "validation" && this.folder.routes.isBlocked(entry.path)) {
        this.#blocked.push(entry);
        return this.#emit({ type: "withdrawn", transfer });
      }
    } else if (outcome.status === "downloaded" || !this.folder.options.skipExisting) {
      // Another run may have fetched it and run its action meanwhile.
      if (this.#actions) this.folder.record.refresh();
      this.accept(entry, outcome, sighting);
    }
    this.#emit({ type: "transferred", entry, transfer, outcome });
  }
}

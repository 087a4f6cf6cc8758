import { setImmediate as nextTurn } from "node:timers/promises";
import { isInUse, waitUntilFree } from "@dl/part-writer";
import { toDownloadError } from "@dl/paths-errors";
import type { Downloader, Job, OldFile, Outcome, Transfer } from "@dl/transfer";
import { Actions } from "./actions/actions.js";
import { Backlog } from "./backlog.js";
import { decide } from "./decision.js";
import { Displacer } from "./displacer.js";
import type { SyncEntry } from "./entry.js";
import type { SyncEvent } from "./events.js";
import type { Folder, Sighting } from "./folder.js";
import { Recorder, type Result } from "./recorder.js";
import type { Unlisted } from "./unlisted.js";

export interface SyncOptions<E> {
  /** Each job's `context` is its entry. */
  downloader: Pick<Downloader, "add">;
  /** What a job gets besides its entry's own fields, such as a token or `resume`. Asked just before it is added. */
  prepareJob?: (entry: E) => Partial<Pick<Job, "url" | "headers" | "resume">>;
  /** Report a different file as a `conflict`, rather than replace it. */
  neverReplaces?: boolean;
  /** The paths or descriptors of files that the run reads, such as its list. They are never replaced or moved. */
  inputs?: ReadonlyArray<string | number>;
  /** A shell command to run once on each file, with `{}` for its path. */
  action?: { command: string; stdoutIsTaken?: boolean };
  /** Give the downloader the same one. */
  signal?: AbortSignal;
  onEvent?: (event: SyncEvent<E>) => void;
}

/** A transfer that has ended, and its entry under the name that it got. */
interface Attempt<E> {
  entry: E;
  sighting: Sighting;
  transfer: Transfer;
  outcome: Outcome;
}

const ENTRIES_A_TURN = 512;

/** Makes a folder match the entries that it is given. */
export class FolderSync<E extends SyncEntry = SyncEntry> {
  readonly #backlog = new Backlog<E>((entry) => this.#work(entry));
  readonly #emit: (event: SyncEvent<E>) => void;
  readonly #recorder: Recorder;
  readonly #displacer: Displacer;
  readonly #actions: Actions | undefined;
  /** Entries with a file or folder in their way, which a deletion may yet remove. Undefined once it is too late. */
  #blocked: E[] | undefined = [];
  #isHalted = false;
  #added = 0;

  constructor(
    private readonly folder: Folder,
    private readonly options: SyncOptions<E>,
  ) {
    const { inputs = [], action, signal, onEvent = () => {} } = options;
    this.#emit = onEvent;
    this.#recorder = new Recorder(folder);
    this.#displacer = new Displacer(folder, inputs, onEvent);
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
    this.folder.record.withdraw(path);
    return this.#displacer.makeWay(path, () => old.isPrefix());
  }

  /** For the same files, once they are in place or found to be current: records them, and runs their action. */
  accept(entry: E, result: Result, sighting = this.folder.sight(entry)): void {
    const file = this.#recorder.remember(entry, sighting, result);
    if (file) this.#actions?.start(file, (error) => this.#emit({ type: "action-failed", entry, error }));
  }

  async #work(entry: E): Promise<void> {
    try {
      while (!this.isStopped) {
        const attempt = await this.#attempt(entry);
        if (!attempt) return;
        const { outcome, transfer } = attempt;
        if (!("error" in outcome && isInUse(outcome.error))) return this.#conclude(attempt);
        this.#emit({ type: "withdrawn", transfer });
        this.#emit({ type: "waiting", entry: attempt.entry });
        await waitUntilFree(this.folder.absolute(attempt.entry.path), this.options.signal);
        this.folder.record.refresh();
      }
    } catch (error) {
      if (!this.isStopped) return this.#emit({ type: "refused", entry, error: toDownloadError(error) });
    }
    this.#emit({ type: "stopped", entry });
  }

  /** Undefined if the file is kept with no transfer. */
  async #attempt(given: E): Promise<Attempt<E> | undefined> {
    const { folder } = this;
    const entry = folder.named(given);
    folder.routes.check((entry ?? given).path);
    if (!entry) return this.#transferUnnamed(given, undefined);

    let sighting = folder.sight(entry, entry.formerPath === undefined);
    if (sighting.standing === "touched" && sighting.decision.startsWith("compare")) {
      sighting = await folder.lookCloser(entry, sighting, this.options.signal);
    }
    if (sighting.decision === "keep") return void this.#keep(entry, sighting);

    // A link such as /latest may by now offer another name, so the old one stands only for the same file.
    if (entry !== given && !entry.checksum) {
      const unchanged = sighting.decision === "ask" && (await this.#confirm(entry, sighting, entry.path));
      return unchanged || this.#transferUnnamed(given, sighting);
    }
    const formerPath = sighting.standing === "absent" ? folder.formerFileOf(entry) : undefined;
    return (formerPath && (await this.#bringOver(entry, sighting, formerPath))) || this.#transfer(entry, sighting);
  }

  #keep(entry: E, sighting: Sighting): void {
    const { key, recorded, standing, found } = sighting;
    const isProved = !this.folder.options.skipExisting || decide(entry, key, recorded, standing) === "keep";
    const verified = isProved && entry.checksum !== undefined;
    const sha256 = standing === "untouched" ? recorded?.sha256 : undefined;
    this.#emit({ type: "kept", entry, size: found?.size ?? recorded?.size ?? 0, sha256, verified });
    if (isProved) this.accept(entry, { status: "skipped", sha256, verified }, sighting);
    else if (recorded && standing === "untouched") {
      this.#actions?.start(recorded, (error) => this.#emit({ type: "action-failed", entry, error }));
    }
  }

  async #transfer(entry: E, sighting: Sighting): Promise<Attempt<E>> {
    const job = this.#jobOf(entry, sighting, () => entry.path);
    const transfer = this.options.downloader.add(job);
    return { entry, sighting, transfer, outcome: await transfer.outcome };
  }

  async #transferUnnamed(given: E, earlier: Sighting | undefined): Promise<Attempt<E>> {
    const { folder } = this;
    let entry = given;
    const { key } = folder.sight(given, true);
    const isSuspect = earlier !== undefined && earlier.decision !== "compare";
    const decision = folder.options.force ? "fetch" : isSuspect ? "compare-whole" : "compare";
    let sighting: Sighting = { key, recorded: undefined, found: undefined, standing: "unrecorded", decision };
    const job = this.#jobOf(given, sighting, () => entry.path);
    job.beforePublish = ({ size }) => this.#announceChange(entry.path, size);
    job.to = ({ filename }) => {
      entry = folder.name(given, filename, !!(folder.options.skipExisting || this.options.neverReplaces));
      sighting = { ...folder.sight(entry, true), decision };
      return { path: folder.absolute(entry.path), checksum: entry.checksum };
    };
    const transfer = this.options.downloader.add(job);
    const outcome = await transfer.outcome;
    return { entry, sighting, transfer, outcome };
  }

  /** Undefined if the file at `path` is not the server's. Nothing is replaced. */
  async #confirm(entry: E, sighting: Sighting, path: string): Promise<Attempt<E> | undefined> {
    const ifExists = this.folder.options.skipExisting ? "skip" : "confirm";
    const job = this.#jobOf(entry, sighting, () => path);
    const transfer = this.options.downloader.add({ ...job, to: this.folder.absolute(path), ifExists });
    const outcome = await transfer.outcome;
    if (!("error" in outcome && outcome.error.code === "conflict")) return { entry, sighting, transfer, outcome };
    return void this.#emit({ type: "withdrawn", transfer });
  }

  async #bringOver(entry: E, sighting: Sighting, formerPath: string): Promise<Attempt<E> | undefined> {
    const { key } = sighting;
    const former = this.folder.sight({ ...entry, path: formerPath });
    const attempt = await this.#confirm(entry, { ...former, key }, formerPath);
    if (!attempt || "error" in attempt.outcome) return attempt;
    if (this.folder.fileAt(entry.path)) return void this.#emit({ type: "withdrawn", transfer: attempt.transfer });
    await this.#displacer.move(formerPath, entry.path);
    if (former.recorded) this.folder.record.forget(formerPath);
    this.#emit({ type: "moved", path: formerPath, to: entry.path });
    const outcome = { ...attempt.outcome, path: this.folder.absolute(entry.path) };
    return { ...attempt, sighting, outcome };
  }

  #jobOf(entry: E, { recorded, standing, decision }: Sighting, pathNow: () => string): Job {
    const { folder, options } = this;
    let ifExists: Job["ifExists"] = decision === "fetch" && standing !== "absent" ? "replace" : "update";
    if (options.neverReplaces && standing !== "consumed") ifExists = "confirm";
    return {
      context: entry,
      url: entry.url,
      to: folder.absolute(entry.path),
      mirrors: entry.mirrors,
      checksum: entry.checksum,
      size: entry.size,
      headers: entry.headers,
      etagIsMd5: entry.etagIsMd5,
      ifExists: folder.options.skipExisting ? "skip" : ifExists,
      knownVersion: decision === "ask" ? recorded?.validators : undefined,
      distrustExisting: decision === "compare-whole" || ifExists === "replace",
      beforePublish: recorded && (({ size }) => this.#announceChange(entry.path, size)),
      beforeReplace: (old) => this.#displacer.makeWay(pathNow(), () => old.isPrefix()),
      ...options.prepareJob?.(entry),
    };
  }

  /** After a crash, a new file with the old one's size and time would pass for it, unless the record is told first. */
  #announceChange(path: string, size: number): void {
    const { record } = this.folder;
    if (record.get(path)?.size !== size) return;
    record.withdraw(path);
    record.commit();
  }

  #conclude({ entry, sighting, transfer, outcome }: Attempt<E>): void {
    if ("error" in outcome) {
      if (outcome.status === "cancelled" || outcome.diskIsFull) this.#isHalted = true;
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

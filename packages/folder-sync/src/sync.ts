import { setImmediate as nextTurn } from "node:timers/promises";
import type { Entry } from "@dl/manifest";
import { archiveFormatOf } from "@dl/resolve";
import type { OldFile } from "@dl/transfer";
import type { Archives } from "./archives/archives.js";
import { Backlog } from "./backlog.js";
import { Comparisons } from "./comparisons.js";
import { FileSync, type FileSyncOptions } from "./file-sync.js";
import type { Folder } from "./folder.js";
import { keyOf } from "./record/keys.js";
import type { Result } from "./recorder.js";
import type { Unlisted } from "./unlisted.js";

export interface FolderSyncOptions<E> extends FileSyncOptions<E> {
  /** Whether an entry stands in a path's way, which an archive's member then leaves to it. */
  isEntryPath?: (path: string) => boolean;
}

const ENTRIES_A_TURN = 512;

/** Makes a folder match the entries that it is given. It decides their order, and leaves each one to `FileSync`. */
export class FolderSync<E extends Entry = Entry> {
  readonly #files: FileSync<E>;
  readonly #backlog = new Backlog<E>((entry) => this.#files.work(entry));
  readonly #comparisons: Comparisons;
  /** Loaded for the first archive. */
  #archives: Promise<Archives<E>> | undefined;
  #added = 0;

  constructor(
    private readonly folder: Folder,
    private readonly options: FolderSyncOptions<E>,
  ) {
    this.#files = new FileSync(folder, options);
    this.#comparisons = new Comparisons(folder, (message) => options.onEvent?.({ type: "note", message }));
  }

  /** Whether the signal or a full disk has ended the run. */
  get isStopped(): boolean {
    return this.#files.isStopped;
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
    this.#files.stopPuttingOff();
    this.#comparisons.consider(entry);
    return this.#mayBeArchive(entry) ? this.#unpack(entry, signal) : this.#files.work(entry, signal);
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

  /** The first archives whose choice of members matches nothing stay until this is called, for a better choice. */
  async removeEmptyArchives(): Promise<void> {
    await (await this.#archives)?.removeEmpty();
  }

  /** Waits for every entry and action, and unless the run was stopped, deletes what is `unlisted` or gone from its archive. */
  async finish(unlisted?: () => Iterable<Unlisted>): Promise<void> {
    await this.settle();
    const doomed = unlisted && !this.isStopped ? [...unlisted(), ...((await this.#archives)?.dropped() ?? [])] : [];
    for (const file of doomed) if (!this.isStopped) await this.#files.delete(file);
    for (const entry of this.#files.stopPuttingOff()) await this.#queue(entry);
    await this.settle();
    await this.#files.finishActions();
  }

  /** For files that arrive by other means, such as a torrent: give it as their `beforeReplace`. */
  makeWay(path: string, old: OldFile, entry?: E): Promise<void> {
    return this.#files.displacer.makeWay(path, old, entry);
  }

  /** For the same files, once they are in place or found to be current: records them, and runs their action. */
  accept(entry: E, result: Result): void {
    this.#files.accept(entry, result);
  }

  #mayBeArchive(entry: E): boolean {
    const named = entry.unpack && this.folder.named(entry);
    return entry.unpack !== undefined && (!named || archiveFormatOf(named.path) !== undefined);
  }

  async #unpack(entry: E, signal = this.options.signal): Promise<void> {
    this.#archives ??= import("./archives/archives.js").then(
      ({ Archives }) => new Archives<E>({ ...this.#files.workshop(), isEntryPath: this.options.isEntryPath }),
    );
    await (await this.#archives).add(entry, signal ?? new AbortController().signal, (attempt) => {
      const named = this.folder.named(entry);
      if (named) this.options.syncOf?.(entry)?.takeOn(named, keyOf(entry));
      return this.#files.work(entry, signal, attempt);
    });
  }
}

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Entry } from "@dl/manifest";
import type { OldFile } from "@dl/part-writer";
import { isToUnpack } from "@dl/resolve/internal";
import type { Archives } from "./archives/archives.js";
import { Backlog } from "./backlog.js";
import { Comparisons } from "./comparisons.js";
import { dropTestOf, findUnlisted, type Unlisted } from "./dropped.js";
import { FileSync, type FolderSyncOptions, type Rest } from "./file-sync.js";
import type { Folder } from "./folder.js";
import type { AcceptedFile } from "./recorder.js";
import type { EndedTransfer } from "./transfers.js";

const ENTRIES_A_TURN = 512;

/** Makes a folder match the entries that it is given. It decides their order, and leaves each one to `FileSync`. */
export class FolderSync<E extends Entry = Entry> {
  readonly #files: FileSync<E>;
  readonly #backlog = new Backlog<E>(async (entry) => {
    const rest = await this.#files.work(entry);
    if (rest && (entry.needs || rest.isOfArchive)) this.#last.push(rest);
    else if (rest) this.#lateFiles.push([hostOf(entry), rest]);
  });
  readonly #lateFiles: Array<[host: string, rest: Rest]> = [];
  /** Of archives, and of the files that need others. */
  readonly #last: Rest[] = [];
  readonly #comparisons: Comparisons;
  /** Loaded for the first archive. */
  #archives: Promise<Archives<E>> | undefined;
  #unpacking: Promise<unknown> = Promise.resolve();
  #added = 0;

  constructor(
    private readonly folder: Folder,
    private readonly options: FolderSyncOptions<E>,
  ) {
    this.#files = new FileSync(folder, options, (entry, signal, fetched) => this.#unpack(entry, signal, fetched));
    this.#comparisons = new Comparisons(folder, (message) => options.onEvent?.({ type: "note", message }));
  }

  /** Whether the signal or a full disk has ended the run. */
  get isStopped(): boolean {
    return this.#files.isStopped;
  }

  /** @internal Whether any entry so far has been taken for an archive. */
  get hasArchives(): boolean {
    return this.#archives !== undefined;
  }

  /** Now and then gives a promise. Awaiting it lets downloads go on while a long list is added, in bounded memory. */
  add(entry: E): Promise<void> | undefined {
    this.#comparisons.consider(entry);
    this.folder.wanted.add(entry);
    if (this.#isArchive(entry)) {
      const unpacking = this.#unpack(entry).then((rest) => rest && this.#last.push(rest));
      this.#unpacking = this.#unpacking.then(() => unpacking);
    } else this.#backlog.push(hostOf(entry) + (isLargeObject(entry) ? " large" : ""), entry);
    return ++this.#added % ENTRIES_A_TURN === 0 ? nextTurn().then(() => this.#backlog.hasRoom()) : undefined;
  }

  /**
   * Works one entry at once, for a caller that keeps its own order. It should do the rest, if there is one, when the
   * folder has no other work, and that of files before that of archives. `signal` stops this entry alone; its transfers
   * are the caller's to cancel. Never rejects.
   * @internal
   */
  syncOne(entry: E, signal: AbortSignal): Promise<Rest | undefined> {
    this.#comparisons.consider(entry);
    return this.#isArchive(entry) ? this.#unpack(entry, signal) : this.#files.work(entry, signal);
  }

  /** @internal For an entry that has failed only because it is no file, and that the caller reads in another way. */
  withdrawFailure(): void {
    this.#files.failureCount--;
  }

  /** Waits until each entry that has been added so far has ended, or is waiting for `finish`. */
  async settle(): Promise<void> {
    this.#comparisons.tell();
    await this.#backlog.isEmpty();
    await this.#unpacking;
  }

  /** @internal Once settled: whether there were archives, all sound, and not one of them had a member to give. */
  async foundNoMembers(): Promise<boolean> {
    return (await this.#archives)?.gaveNothing ?? false;
  }

  /** @internal The first archives whose choice of members matches nothing stay until this is called, for a better choice. */
  async removeUnchosenArchives(): Promise<void> {
    await (await this.#archives)?.removeUnchosen();
  }

  /**
   * Waits for every entry and action, and unless one failed or the run was stopped, deletes what is `unlisted`. Says
   * whether it came to deleting, even if there was nothing to delete.
   */
  async finish(unlisted?: () => Iterable<Unlisted>): Promise<boolean> {
    const { folder } = this;
    await this.settle();
    // A file that failed may have been meant to take the place of one that was dropped.
    const mayDelete = !this.isStopped && this.#files.failureCount === 0;
    const census = mayDelete && !folder.wanted.hasUnreadArchive ? this.options.census?.() : undefined;
    if (census) this.#files.landing.isDropped = dropTestOf(folder, census);
    const dropped = census ? findUnlisted(folder, census) : mayDelete && unlisted ? [...unlisted()] : undefined;
    for (const file of dropped ?? []) if (!this.isStopped) await this.#files.landing.delete(file);
    folder.pathGuard.forget();

    // Files first, since an archive's record already says what it wants, and a file has to be fetched to tell.
    const late = this.#lateFiles.splice(0);
    const backlog = new Backlog<number>(async (index) => void (await late[index]?.[1]()));
    await backlog.pushAll(late.map(([host], index) => [host, index]));
    await backlog.isEmpty();
    for (const rest of this.#last.splice(0)) await rest();
    await this.#files.finishActions();
    return dropped !== undefined;
  }

  /** For files that arrive by other means, such as a torrent: give it as their `beforeReplace`. */
  async makeWay(path: string, old: OldFile, entry?: E): Promise<void> {
    await this.#files.landing.makeWay({ url: "", ...entry, path }, old, "set-aside");
  }

  /** For the same files, once they are in place or found to be current: records them, and runs their action. */
  accept(entry: E, result: AcceptedFile): void {
    this.#files.accept(entry, result);
  }

  #isArchive(entry: E): boolean {
    const named = entry.unpack && this.folder.named(entry);
    return named !== undefined && isToUnpack(named);
  }

  async #unpack(entry: E, signal = this.options.signal, fetched?: EndedTransfer<E>): Promise<Rest | undefined> {
    this.#archives ??= import("./archives/archives.js").then(({ Archives }) => new Archives(this.#files));
    const rest = await (await this.#archives).work(entry, signal, fetched);
    return rest && Object.assign(rest, { isOfArchive: true });
  }
}

function hostOf({ url }: Entry): string {
  return url.slice(0, url.indexOf("/", "https://".length));
}

/** One that should not wait behind all of a bucket's small objects, since it can come beside them. */
function isLargeObject({ pace, size = 0 }: Entry): boolean {
  return pace === "bulk" && size >= 16 * 1024 * 1024;
}

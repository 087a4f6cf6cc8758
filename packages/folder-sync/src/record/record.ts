import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { liveOwner, removeFile, sleepSync } from "@dl/file-claim/internal";
import { lstatOf, sidecarsOf } from "@dl/paths-errors";
import { readArchiveRecord } from "../archives/archive-record.js";
import { listFolder, RECORD_FOLDER, removeIfEmpty } from "../paths.js";
import { FileIndex } from "./file-index.js";
import { joinedBy } from "./holders.js";
import { Journal, type RawLine } from "./journal.js";
import { type FileRecord, type Holder, type NameRecord, parseLine, peekPath, type RecordLine } from "./lines.js";
import { readOldRecords } from "./migration.js";
import { Reservations } from "./reservations.js";

/** In the record's folder: the notes of the syncs that ended whole. */
export const FINISHED_FOLDER = "finished";
const LOGS_BEFORE_COMPACTING = 8;
const ALONE_MS = 50;
/** About 60,000 files. None of a longer log is held in memory, since the heap grows to four times what it holds. */
const PARSED_LOG_BYTES = 16 * 1024 * 1024;

/** What a folder's `.dropdeck/` says of its files. Opening it writes nothing. */
export class FolderRecord {
  /** Without this process's new paths, until `refresh`: a first run has no need to hold them. */
  readonly #files = new FileIndex();
  readonly #names = new Map<string, NameRecord>();
  readonly #folder: string;
  readonly #journal: Journal;
  readonly #reservations: Reservations;
  readonly #oldFiles: string[];
  /** Those that this process has given, and whose files have not come. */
  readonly #unusedNames = new Set<string>();
  #supersededLines = 0;
  #aloneUntilMs = 0;
  #hasCompany = false;
  #logsSeen = 0;
  #committing: Promise<void> | undefined;
  #scratch: string | undefined;

  /**
   * @param onFailure Told when the record cannot be written.
   * @param elsewhere A place for it outside the folder.
   */
  constructor(
    private readonly root: string,
    private readonly onFailure: (error: unknown) => void = () => {},
    private readonly elsewhere?: string,
  ) {
    this.#folder = elsewhere ?? join(root, RECORD_FOLDER);
    this.#journal = new Journal(join(this.#folder, "record"), onFailure);
    this.#reservations = new Reservations(join(this.#folder, "names"));
    // In the order in which compacting moves them, so that no line is missed on its way.
    const old = elsewhere ? { files: [], lines: [] } : readOldRecords(root);
    this.#oldFiles = old.files;
    for (const line of old.lines) this.#merge(line);
    this.#readAll();
  }

  get isEmpty(): boolean {
    return this.#files.size === 0;
  }

  get(path: string): FileRecord | undefined {
    const found = this.#files.get(path);
    return found?.key === undefined ? undefined : found;
  }

  *files(): Iterable<FileRecord> {
    for (const file of this.#files.values()) if (file.key !== undefined) yield file;
  }

  /** Oldest first. */
  names(): NameRecord[] {
    return [...this.#names.values()].sort((a, b) => a.at - b.at);
  }

  flush(): void {
    this.#journal.flush();
  }

  /** Takes in what any process has written since. */
  refresh(): void {
    this.#journal.flush();
    this.#journal.read((line) => this.#take(line));
  }

  /** A time later than that of the path's last line, even if another machine's clock is ahead. */
  timeFor(path: string): number {
    return Math.max(Date.now(), (this.#files.get(path)?.at ?? 0) + 1);
  }

  /** Looks again for a path that has no line, since this process or another may just have given it one. */
  latest(path: string): FileRecord | undefined {
    if (!this.#files.has(path)) this.refresh();
    return this.get(path);
  }

  put(line: RecordLine): void {
    if ("path" in line && this.#takesAway(line)) this.#forgetFinishedSyncs();
    if ("name" in line || line.link !== undefined || this.#files.has(line.path)) this.#merge(line);
    if (this.#unusedNames.size > 0 && "path" in line) this.#unusedNames.delete(line.path);
    this.#journal.append(line);
  }

  /** Notes that one more source wants the file as it is. */
  share(file: FileRecord, holder: Holder): FileRecord {
    const changes = joinedBy(file, holder);
    return changes ? this.amend(file, changes) : file;
  }

  /** Changes a line without vouching anew for the file's bytes. */
  amend(file: FileRecord, changes: Partial<FileRecord>): FileRecord {
    const amended = { ...file, ...changes, at: file.at + 1 };
    this.put(amended);
    return amended;
  }

  /** Makes later runs read all of the file before they trust it. One that has no stamp is made no key's. */
  withdraw(path: string): void {
    const file = this.get(path);
    const known = file?.size === undefined ? { key: "" } : file;
    this.#journal.append({ path, ...known, at: this.timeFor(path), mtimeMs: undefined, left: undefined });
  }

  forget(path: string): void {
    this.put({ path, at: this.timeFor(path) });
  }

  /** Writes what is waiting, so that it outlasts a power cut. Rejects if it cannot. */
  commit(): Promise<void> {
    // One flush for all the files that arrive together.
    this.#committing ??= nextTurn().then(() => {
      this.#committing = undefined;
      this.#journal.commit();
    });
    return this.#committing;
  }

  /**
   * Call before reserving a name, and if it says so, look at `names` again. A process that is alone with the record, and
   * is no shard, spares itself a file for each name. It checks every so often, and a newcomer waits for that.
   */
  prepareToName(isShard: boolean): boolean {
    const nowMs = Date.now();
    if (nowMs < this.#aloneUntilMs || this.#hasCompany) return false;
    const isFirst = this.#aloneUntilMs === 0;
    this.#journal.join();
    this.#hasCompany = isShard || !this.#journal.isAlone();
    this.#aloneUntilMs = nowMs + ALONE_MS;
    if (this.#hasCompany && isFirst) sleepSync(2 * ALONE_MS);
    // One that has come and gone meanwhile has left its names in a log.
    const logs = this.#journal.logs().length;
    const hasNews = isFirst || this.#hasCompany || logs !== this.#logsSeen;
    this.#logsSeen = logs;
    if (hasNews) this.#readAll();
    return hasNews;
  }

  isReserved(name: string): boolean {
    return this.#names.has(name) || this.#reservations.has(name);
  }

  /** Gives whoever has the name, which is `asked` unless another process was first. */
  reserve(asked: NameRecord): NameRecord | undefined {
    const holder = this.#names.get(asked.name) ?? (this.#hasCompany ? this.#reservations.make(asked) : asked);
    if (holder === asked) this.#unusedNames.add(asked.name);
    if (holder === asked && !this.#hasCompany) this.#journal.append(asked, true);
    this.#merge(holder);
    return holder;
  }

  /** Makes the record's folder. */
  prepareToWrite(): void {
    this.#journal.join();
  }

  /** A folder for this process's unpublished files. It goes with `close`, or with the next run after a kill. */
  scratchFolder(): string {
    const parent = join(this.#folder, "unpacking");
    if (this.#scratch) return this.#scratch;
    this.#scratch = join(parent, `${this.#journal.join()}.staged`);
    for (const name of listFolder(parent).filter((each) => each.endsWith(".staged"))) {
      const claim = this.claimFileFor(basename(name, ".staged"));
      if (!liveOwner(claim)) rmSync(join(parent, name), { recursive: true, force: true });
    }
    return this.#scratch;
  }

  /** A path for a claim that is this folder's own. */
  claimFileFor(name: string): string {
    return join(this.#folder, "record", `${name}.claim`);
  }

  /** Writes what is waiting, and compacts the record if it is untidy and no other process is using it. Never throws. */
  close(): void {
    try {
      this.#journal.flush();
      if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
      if (this.#oldFiles.length + this.#reservations.count > 0) this.#journal.join();
      if (this.#journal.hasJoined && this.#isUntidy()) this.#compact();
    } catch (error) {
      this.onFailure(error);
    }
    this.#journal.close();
    this.#files.close();
    for (const name of ["record", "unpacking", ""]) removeIfEmpty(join(this.#folder, name));
  }

  #takesAway({ path, size, sha256, link }: FileRecord): boolean {
    const old = this.get(path);
    return !!old && (old.size !== size || old.sha256 !== sha256 || old.link !== link);
  }

  /** Any of them may have had a file that has now gone or changed. */
  #forgetFinishedSyncs(): void {
    const notes = join(this.#folder, FINISHED_FOLDER);
    try {
      if (existsSync(notes)) rmSync(notes, { recursive: true, force: true });
    } catch (error) {
      this.onFailure(error);
    }
  }

  #isUntidy(): boolean {
    const strays = this.#oldFiles.length + this.#reservations.count + this.#unusedNames.size;
    return (
      strays > 0 || this.#supersededLines * 4 > this.#files.size || this.#journal.logs().length > LOGS_BEFORE_COMPACTING
    );
  }

  #compact(): void {
    // Whoever made these before we were found alone has finished. What a newcomer makes is left for a later run.
    for (const line of this.#reservations.read()) this.#merge(line);
    const logs = this.#journal.logs();
    if (!this.#journal.isAlone()) return;
    this.refresh();
    const isUsed = ({ name }: NameRecord): boolean => {
      const path = join(this.root, name);
      return !!(
        this.get(name) ??
        lstatOf(path) ??
        lstatOf(sidecarsOf(path).part) ??
        readArchiveRecord(this.root, name)
      );
    };
    this.#journal.rewrite(logs, this.names().filter(isUsed), this.files());
    this.#reservations.clear();
    for (const file of this.#oldFiles) removeFile(file);
  }

  #readAll(): void {
    for (const line of this.#reservations.read()) this.#merge(line);
    this.refresh();
  }

  #take({ bytes, start, end, file, offset, logBytes }: RawLine): void {
    const path = logBytes > PARSED_LOG_BYTES ? peekPath(bytes, start, end) : undefined;
    if (path !== undefined && !this.#files.has(path)) this.#files.setPlace(path, file, offset);
    else this.#merge(parseLine(bytes.toString("utf8", start, end)));
  }

  #merge(line: RecordLine | undefined): void {
    if (!line) return;
    // A record that is apart reserves no name, so several keys may last have had the same one.
    const id = "name" in line ? (this.elsewhere ? line.key : line.name) : line.path;
    const known = ("name" in line ? this.#names : this.#files).get(id);
    if (known && known.at !== line.at) this.#supersededLines++;
    if (!("name" in line)) this.#files.set(id, known ? later(known as FileRecord, line) : line);
    else if (!known || known.at <= line.at) this.#names.set(id, line);
  }
}

/** The line that holds. A file that one run found there is ours after all if another run was downloading it. */
function later(first: FileRecord, second: FileRecord): FileRecord {
  const [older, newer] = first.at <= second.at ? [first, second] : [second, first];
  const isSameFile = newer.mtimeMs === older.mtimeMs && newer.size === older.size && newer.key === older.key;
  const isOurs = newer.adopted && !older.adopted && isSameFile && (newer.sha256 ?? older.sha256) === older.sha256;
  return isOurs ? { ...newer, adopted: undefined } : newer;
}

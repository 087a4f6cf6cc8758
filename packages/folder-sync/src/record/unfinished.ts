// Syncs that have not ended well. docs/record-format.md describes their files.
import { randomBytes } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeFile, replaceFileSync } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { errnoOf, lstatOf, statOf } from "@dl/paths-errors";
import type { Folder } from "../folder.js";
import { listFolder, RECORD_FOLDER, removeIfEmpty } from "../paths.js";
import { holderOf } from "./holders.js";
import { digestOf, keyOf } from "./keys.js";
import { type FileRecord, type Holder, parseLine } from "./lines.js";
import { FINISHED_FOLDER } from "./record.js";

const UNFINISHED_FOLDER = `${RECORD_FOLDER}/unfinished`;
/** Disks keep time by a coarser clock than ours, or by another machine's. */
const CLOCK_SLACK_MS = 2000;

/** A sync that is under way, was killed, or failed in part. */
export interface UnfinishedSync {
  /** Relative to the folder. */
  file: string;
  bytes: number;
  /** The files that it took on. If it was killed, they may be in place, and have the `key` of their entries. */
  files: FileRecord[];
  unread: Unread[];
  /** What it named in all, so that a list of its failures can speak for it. */
  named: Named | undefined;
}

export interface Named {
  /** The sources of its files. */
  sources: string[];
  /** The paths of its archives. */
  archives: string[];
}

/** A source whose files are not all known, or a URL whose server has yet to name its file. */
interface Unread {
  /** Its key. */
  source: string;
  /** The digest of what narrowed the sync, if anything did. */
  scope?: string;
}

/** What a sync covers. */
interface Extent {
  /** Its addresses and lists, which count as unread if it is killed. */
  sources?: readonly string[];
  include?: readonly string[];
  shard?: string;
}

const sourceOf = ({ source, listing, listedAs }: Holder): Holder => ({ source, listing, listedAs });

const keyOfSource = (url: string): string => keyOf({ url, path: "" });

export function unfinishedSyncs(folder: Folder): UnfinishedSync[] {
  const names = listFolder(folder.absolute(UNFINISHED_FOLDER)).filter((name) => name.endsWith(".jsonl"));
  return names.flatMap((name) => {
    const file = `${UNFINISHED_FOLDER}/${name}`;
    try {
      const text = readFileSync(folder.absolute(file));
      const lines = text.toString().split("\n").filter(Boolean);
      const files = lines.map(parseLine).filter((line) => line !== undefined && "path" in line);
      const named = lines.find((line) => line.startsWith('{"named":'));
      return { file, bytes: text.length, files, unread: lines.flatMap(parseUnread), named: parseNamed(named) };
    } catch (error) {
      // It has just finished.
      if (errnoOf(error) === "ENOENT") return [];
      throw error;
    }
  });
}

function parseUnread(line: string): Unread[] {
  const [, source, scope] = /^\{"source":"(\w+)"(?:,"scope":"(\w+)")?\}$/.exec(line) ?? [];
  return source ? [{ source, scope }] : [];
}

function parseNamed(line = ""): Named | undefined {
  try {
    const { sources, archives } = JSON.parse(line).named;
    return { sources: sources.map(String), archives: archives.map(String) };
  } catch {
    return undefined;
  }
}

const textOf = (lines: readonly object[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** The files that a killed sync may have published too late for its record. They have no time, so only their bytes can tell. */
export function straysOf(folder: Folder, syncs = unfinishedSyncs(folder)): FileRecord[] {
  function isStray(intent: FileRecord): boolean {
    const line = folder.record.get(intent.path);
    const hasContent = (intent.sha256 ?? intent.link) !== undefined;
    if (intent.key === undefined || (line && (!hasContent || line.at >= intent.at))) return false;
    const changedAtMs = lstatOf(folder.absolute(intent.path))?.ctimeMs ?? 0;
    const isRecent = changedAtMs >= Math.max(intent.at - CLOCK_SLACK_MS, (line?.at ?? 0) + 1);
    return isRecent && (!hasContent || ["untouched", "touched"].includes(folder.stateAt(intent.path, intent)));
  }
  return syncs.flatMap(({ files }) => files.filter(isStray));
}

/** Keeps on disk that a sync has begun, and which files it has taken on, until it has ended well. Never throws. */
export class SyncInProgress {
  readonly #startedAtMs = Date.now();
  readonly #prefix: string;
  readonly #file: string;
  readonly #finished: string;
  readonly #earlier: Array<{
    file: string;
    bytes: number;
    lacking: Map<string, FileRecord>;
    unread: Map<string, Unread>;
  }>;
  readonly #isShard: boolean;
  readonly #scope: string | undefined;
  readonly #pending = new Map<string, Holder>();
  readonly #sources = new Set<string | undefined>();

  readonly #unread = new Map<string, Unread>();
  #hasFiles = false;
  #isWriteDue = false;
  #batch = "";
  #descriptor: number | undefined;

  /** @param name Says what is synced, so that a later sync of the same can take this one's place. */
  constructor(
    private readonly folder: Folder,
    name: string,
    { sources = [], include = [], shard }: Extent = {},
  ) {
    this.#isShard = shard !== undefined;
    this.#scope = include.length > 0 || this.#isShard ? digestOf(JSON.stringify([include, shard])) : undefined;
    const id = digestOf(JSON.stringify([name, shard]));
    this.#prefix = `${UNFINISHED_FOLDER}/${id}`;
    this.#finished = folder.absolute(`${RECORD_FOLDER}/${FINISHED_FOLDER}/${id}`);
    this.#file = folder.absolute(`${this.#prefix}-${randomBytes(6).toString("hex")}.jsonl`);
    const earlier = this.#guard(() => unfinishedSyncs(folder)) ?? [];
    const strays = straysOf(folder, earlier);
    for (const stray of strays) folder.record.put(stray);
    if (strays.length > 0) this.#guard(() => folder.record.refresh());
    this.#earlier = earlier.map(({ file, bytes, files, unread }) => ({
      file,
      bytes,
      lacking: new Map(files.filter(({ archive }) => archive === undefined).map((line) => [line.path, line])),
      unread: new Map(unread.map((each) => [each.source, each])),
    }));
    this.#batch = textOf(sources.map((source) => this.#unreadOf(source)));
    if (statOf(folder.root)) this.#write();
  }

  sawSource({ source }: Holder): void {
    this.#sources.add(source);
  }

  /** The source that an earlier sync failed to get the path's file for. */
  sourceLacking(path: string): Holder | undefined {
    const line = this.#earlier.find(({ lacking }) => lacking.has(path))?.lacking.get(path);
    return line?.source === undefined ? undefined : sourceOf(line);
  }

  /**
   * Notes the intent to give a path a file. It is on disk by the next turn of the event loop, and so before any answer
   * can come. A member comes with its `content`, and its archive answers for how it ends.
   */
  takeOn(path: string, holder: Holder, content?: Partial<FileRecord>): void {
    if (!this.#isWriteDue) process.nextTick(() => this.#batch && this.#write());
    this.#isWriteDue = true;
    if (!content) this.#pending.set(path, holder);
    this.#batch += `${JSON.stringify(Object.assign({ path, at: this.#startedAtMs }, holder, content))}\n`;
  }

  /** Says how a file has ended. */
  conclude(entry: Entry, isInPlace: boolean): void {
    if (isInPlace) {
      this.#hasFiles = true;
      this.drop(entry);
    } else if (entry.isNamed === false && this.folder.options.serverNames) {
      this.#unread.set(keyOf(entry), { source: keyOf(entry) });
    } else this.#pending.set(entry.path, holderOf(entry));
  }

  /** The entry is no longer lacking: it is in place, or is no file after all. */
  drop(entry: Entry): void {
    this.#pending.delete(entry.path);
    if (this.#unread.size > 0) this.#unread.delete(keyOf(entry));
    for (const { lacking, unread } of this.#earlier) {
      lacking.delete(entry.path);
      if (unread.size > 0) unread.delete(keyOf(entry));
    }
  }

  /**
   * Call before the folder is closed, with the sources that were read to their end and those that were not. It takes the
   * place of earlier syncs of the same name. If it is whole, it also makes up for any other whose files have all come
   * since and whose sources have all been read, as after a list of failures.
   */
  end(
    isWhole: boolean,
    { read = [], unread = [], archives = [] }: Partial<Record<"read" | "unread" | "archives", readonly string[]>> = {},
  ): void {
    const { folder } = this;
    const { record } = folder;
    this.#batch = "";
    if (this.#earlier.length > 0 || !isWhole) this.#guard(() => record.refresh());
    else record.flush();
    this.#strikeOff(read);
    this.#guard(() => {
      if (this.#descriptor !== undefined) closeSync(this.#descriptor);
      this.#descriptor = undefined;
      // A folder with nothing on record has nothing to pass for whole.
      if (isWhole || (record.isEmpty && !this.#isShard)) removeFile(this.#file);
      // A sync that had no file at all is most often a slip in an address, which the next one puts right.
      else this.#leaveWord(this.#hasFiles || this.#isShard ? unread : [], archives);
      for (const { file, bytes, lacking, unread } of this.#earlier) {
        // One that was still under way may have taken on more since, or failed.
        const isMadeUp = isWhole && lacking.size + unread.size === 0 && statOf(folder.absolute(file))?.size === bytes;
        if (isMadeUp || file.startsWith(this.#prefix)) removeFile(folder.absolute(file));
      }
    });
    removeIfEmpty(join(folder.root, UNFINISHED_FOLDER));
  }

  /** In place of `end`, for a sync that has learned nothing of the folder. Earlier ones stay as they are. */
  withdraw(): void {
    this.#earlier.length = 0;
    this.end(true);
  }

  /** Keeps on disk what this sync has asked of its addresses and got whole, since only they can say which files that is. */
  noteFinished(asked: string): void {
    if (!this.#hasFiles || this.hasFinished(asked)) return;
    this.#guard(() => {
      mkdirSync(dirname(this.#finished), { recursive: true });
      replaceFileSync(this.#finished, digestOf(asked));
    });
  }

  /** Whether the last sync of this name to end well asked the same, and no file has gone or changed since. */
  hasFinished(asked: string): boolean {
    return !!statOf(this.#finished) && this.#guard(() => readFileSync(this.#finished, "utf8")) === digestOf(asked);
  }

  /** In place of `end`, for a request that proved bad. If it had not yet come to a file, the folder is as it was. */
  abandon(): void {
    const isUntouched = !this.#hasFiles && this.#pending.size + this.#unread.size === 0;
    if (isUntouched) this.withdraw();
    else this.end(false);
  }

  /** Leaves in the earlier syncs only what still lacks. */
  #strikeOff(read: readonly string[]): void {
    const keys = new Set(this.#earlier.length > 0 ? read.map(keyOfSource) : []);
    for (const { lacking, unread } of this.#earlier) {
      for (const [path, { at }] of lacking) if ((this.folder.record.get(path)?.at ?? 0) > at) lacking.delete(path);
      for (const { source, scope } of unread.values()) {
        if (keys.has(source) && (this.#scope ?? scope) === scope) unread.delete(source);
      }
    }
  }

  #leaveWord(sources: readonly string[], archives: readonly string[]): void {
    for (const each of sources.map((source) => this.#unreadOf(source))) this.#unread.set(each.source, each);
    for (const { lacking, unread } of this.#earlier.filter(({ file }) => file.startsWith(this.#prefix))) {
      for (const [path, line] of lacking) if (!this.#pending.has(path)) this.#pending.set(path, line);
      for (const [source, each] of unread) this.#unread.set(source, each);
    }
    // With no key, since none of them has been published.
    const files = Array.from(this.#pending, ([path, holder]) => ({ path, at: this.#startedAtMs, ...sourceOf(holder) }));
    const named = { sources: [...this.#sources].filter(Boolean), archives };
    mkdirSync(this.folder.absolute(UNFINISHED_FOLDER), { recursive: true });
    replaceFileSync(
      this.#file,
      textOf([...this.#unread.values(), ...files, ...(archives.length > 0 ? [{ named }] : [])]),
    );
  }

  #unreadOf(source: string): Unread {
    return { source: keyOfSource(source), scope: this.#scope };
  }

  #write(): void {
    const batch = this.#batch;
    [this.#batch, this.#isWriteDue] = ["", false];
    this.#guard(() => {
      if (this.#descriptor === undefined) mkdirSync(this.folder.absolute(UNFINISHED_FOLDER), { recursive: true });
      this.#descriptor ??= openSync(this.#file, "a");
      writeFileSync(this.#descriptor, batch);
    });
  }

  #guard<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return void this.folder.options.onRecordFailure?.(error);
    }
  }
}

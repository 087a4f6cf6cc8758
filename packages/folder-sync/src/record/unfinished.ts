// Syncs that have not ended well. docs/record-format.md describes their files.
import { randomBytes } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeFile, replaceFileSync } from "@dl/file-claim";
import type { Entry } from "@dl/manifest";
import { errnoOf, statOf } from "@dl/paths-errors";
import type { Folder } from "../folder.js";
import { listFolder, RECORD_FOLDER, removeIfEmpty } from "../paths.js";
import { digestOf } from "./keys.js";
import { type FileRecord, parseLine } from "./lines.js";

const UNFINISHED_FOLDER = `${RECORD_FOLDER}/unfinished`;
/** Disks keep time by a coarser clock than ours, or by another machine's. */
const CLOCK_SLACK_MS = 2000;

/** A sync that is under way, was killed, or failed in part. */
export interface UnfinishedSync {
  /** Relative to the folder. */
  file: string;
  /** The files that it took on. If it was killed, they may be in place, and have the `key` of their entries. */
  files: FileRecord[];
}

export function unfinishedSyncs(folder: Folder): UnfinishedSync[] {
  const names = listFolder(folder.absolute(UNFINISHED_FOLDER)).filter((name) => name.endsWith(".jsonl"));
  return names.flatMap((name) => {
    const file = `${UNFINISHED_FOLDER}/${name}`;
    try {
      const lines = readFileSync(folder.absolute(file), "utf8").split("\n").filter(Boolean).map(parseLine);
      return { file, files: lines.filter((line) => line !== undefined && "path" in line) };
    } catch (error) {
      // It has just finished.
      if (errnoOf(error) === "ENOENT") return [];
      throw error;
    }
  });
}

/** The files that a killed sync published too late for its record. */
export function straysOf(folder: Folder, syncs = unfinishedSyncs(folder)): FileRecord[] {
  const isStray = ({ path, key, at }: FileRecord): boolean =>
    key !== undefined &&
    !folder.record.get(path) &&
    (statOf(folder.absolute(path))?.ctimeMs ?? 0) >= at - CLOCK_SLACK_MS;
  return syncs.flatMap(({ files }) => files.filter(isStray));
}

/** Keeps on disk that a sync has begun, and which files it has taken on, until it has ended well. Never throws. */
export class SyncInProgress {
  readonly #startedAtMs = Date.now();
  readonly #prefix: string;
  readonly #file: string;
  readonly #earlier: Array<{ file: string; lacking: Map<string, number> }>;
  readonly #pending = new Set<string>();
  readonly #listingDigests = new Map<string | undefined, string>();
  #batch = "";
  #descriptor: number | undefined;

  /**
   * @param sources Names what is synced, so that a later sync of the same can take this one's place.
   * @param shard Its share of that, if it has only one.
   */
  constructor(
    private readonly folder: Folder,
    sources: string,
    private readonly shard?: string,
  ) {
    this.#prefix = `${UNFINISHED_FOLDER}/${digestOf(JSON.stringify([sources, shard]))}`;
    this.#file = folder.absolute(`${this.#prefix}-${randomBytes(6).toString("hex")}.jsonl`);
    const earlier = this.#guard(() => unfinishedSyncs(folder)) ?? [];
    for (const stray of straysOf(folder, earlier)) folder.record.put(stray);
    this.#earlier = earlier.map(({ file, files }) => ({
      file,
      lacking: new Map(files.map(({ path, at }) => [path, at])),
    }));
    if (statOf(folder.root)) this.#write();
  }

  /** Call before the file is asked for. It is on disk before any answer can come. */
  takeOn({ path, listing, listedAs }: Entry, key: string): void {
    if (listing !== undefined && !this.#listingDigests.has(listing))
      this.#listingDigests.set(listing, digestOf(listing));
    if (this.#batch === "") process.nextTick(() => this.#batch && this.#write());
    this.#pending.add(path);
    const line: FileRecord = { path, at: this.#startedAtMs, key, listing: this.#listingDigests.get(listing), listedAs };
    this.#batch += `${JSON.stringify(line)}\n`;
  }

  /** Says how a file has ended. */
  conclude(path: string, isInPlace: boolean): void {
    if (!isInPlace) return void this.#pending.add(path);
    this.#pending.delete(path);
    for (const { lacking } of this.#earlier) lacking.delete(path);
  }

  /**
   * Call before the folder is closed. It takes the place of earlier syncs of the same sources. If it is whole, it also
   * makes up for any other whose files have all come since, as after a list of failures.
   */
  end(isWhole: boolean): void {
    const { folder } = this;
    const { record } = folder;
    this.#batch = "";
    if (this.#earlier.length > 0 || !isWhole) this.#guard(() => record.refresh());
    else record.flush();
    const hasCome = ([path, at]: [string, number]): boolean => (record.get(path)?.at ?? 0) > at;
    this.#guard(() => {
      if (this.#descriptor !== undefined) closeSync(this.#descriptor);
      this.#descriptor = undefined;
      // A folder with nothing on record has nothing to pass for whole.
      if (isWhole || (record.isEmpty && this.shard === undefined)) removeFile(this.#file);
      else {
        for (const { file, lacking } of this.#earlier)
          for (const each of file.startsWith(this.#prefix) ? lacking : [])
            if (!hasCome(each)) this.#pending.add(each[0]);
        const lines = Array.from(this.#pending, (path) => `${JSON.stringify({ path, at: this.#startedAtMs })}\n`);
        mkdirSync(folder.absolute(UNFINISHED_FOLDER), { recursive: true });
        replaceFileSync(this.#file, lines.join(""));
      }
      for (const { file, lacking } of this.#earlier) {
        const isMadeUp = isWhole && this.shard === undefined && [...lacking].every(hasCome);
        if (isMadeUp || file.startsWith(this.#prefix)) removeFile(folder.absolute(file));
      }
    });
    removeIfEmpty(join(folder.root, UNFINISHED_FOLDER));
  }

  #write(): void {
    const batch = this.#batch;
    this.#batch = "";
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

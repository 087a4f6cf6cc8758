import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type ByteRange, RangeSet } from "@dl/part-writer/internal";
import { isContained } from "@dl/paths-errors";
import type { Metainfo } from "../meta/metainfo.js";
import { isGenuine, pieceSize, type Span, spansOf } from "../meta/pieces.js";
import type { TorrentFile, TorrentJob, TorrentSuccess } from "../types.js";
import { OpenFiles } from "./open-files.js";
import { removePartial } from "./partials.js";
import { conflict, StoredFile } from "./stored-file.js";

const FILES_FLUSHED_AT_ONCE = 8;
const MAX_BUSY_MS = 20;

/** A torrent's selected files as pieces. Only verified pieces are given to it, and nothing else is written. */
export class Storage {
  readonly #files = new Map<number, StoredFile>();
  readonly #openFiles = new OpenFiles();
  readonly #verified = new Set<number>();
  readonly #ranges = new RangeSet();
  #isChecked = false;
  #verifiedBytes = 0;

  constructor(
    readonly metainfo: Metainfo,
    private readonly root: string,
    private readonly selected: TorrentFile[],
    private readonly job: TorrentJob,
    private readonly signal: AbortSignal,
  ) {
    const { ifExists, beforeReplace } = job;
    const { infoHash, content } = metainfo.info;
    const around = { infoHash, mayReplace: ifExists === "update", beforeReplace, openFiles: this.#openFiles, signal };
    const folders = new Set([root, dirname(root)]);
    for (const { index, path: relative, size } of selected) {
      const path = content.isFolder ? join(root, relative) : root;
      const folder = dirname(path);
      if (!folders.has(folder) && !isContained(folder, root))
        throw conflict(`${folder} is not a folder inside ${root}.`);
      folders.add(folder);
      this.#files.set(index, new StoredFile(path, size, around));
    }
  }

  /** Of the selected files. */
  get verifiedBytes(): number {
    return this.#verifiedBytes;
  }

  get ranges(): ByteRange[] {
    return this.#ranges.ranges;
  }

  /** Undefined for a file that is not selected. */
  verifiedBytesOf({ index }: TorrentFile): number | undefined {
    return this.#files.get(index)?.verifiedBytes;
  }

  has(piece: number): boolean {
    return this.#verified.has(piece);
  }

  /** A piece that reaches into a file that is not selected is not kept whole, so peers cannot have it from us. */
  canServe(piece: number): boolean {
    return this.has(piece) && spansOf(this.metainfo, piece).every(({ file }) => this.#files.has(file));
  }

  /** Hashes what is on disk, and returns the pieces that are still needed. */
  async check(): Promise<number[]> {
    const missing: number[] = [];
    let buffer: Buffer | undefined;
    let restedAtMs = performance.now();
    for (let piece = 0; piece < this.metainfo.info.content.pieceCount; piece++) {
      const spans = spansOf(this.metainfo, piece);
      const files = spans.map(({ file }) => this.#files.get(file));
      if (!files.some(Boolean)) continue;
      if (files.every((file) => file?.hasBytes)) {
        buffer ??= Buffer.allocUnsafe(pieceSize(this.metainfo, piece));
        const bytes = buffer.subarray(0, pieceSize(this.metainfo, piece));
        if (this.read(piece, 0, bytes) && isGenuine(this.metainfo, piece, bytes)) this.#record(piece, spans);
        else if (files.length === 1) files[0]?.assertReplaceable();
      }
      if (!this.has(piece)) missing.push(piece);
      if (performance.now() - restedAtMs < MAX_BUSY_MS) continue;
      await setImmediate(undefined, { signal: this.signal });
      restedAtMs = performance.now();
    }
    this.#isChecked = true;
    return missing;
  }

  /** After `check`: the least room on the disk that the files have yet to take. */
  unallocatedBytes(): number {
    return [...this.#files.values()].reduce((sum, file) => sum + file.unallocatedBytes(), 0);
  }

  /** Fills `bytes` from `offset` in the piece, and returns whether all were there. */
  read(piece: number, offset: number, bytes: Buffer): boolean {
    bytes.fill(0);
    return spansOf(this.metainfo, piece).every(({ file, position, start, end }) => {
      const [from, to] = [Math.max(start, offset), Math.min(end, offset + bytes.length)];
      if (from >= to) return true;
      return this.#files.get(file)?.read(position + from - start, bytes.subarray(from - offset, to - offset));
    });
  }

  async write(piece: number, bytes: Buffer): Promise<void> {
    const spans = spansOf(this.metainfo, piece);
    for (const { file, position, start, end } of spans) {
      this.signal.throwIfAborted();
      await this.#files.get(file)?.write(position, bytes.subarray(start, end));
    }
    this.#record(piece, spans);
  }

  /** Flushes every file and checks the job's own digests, once all the pieces are in. */
  async finish(): Promise<void> {
    const waiting = this.selected.values();
    const work = async (): Promise<void> => {
      for (const each of waiting) {
        this.signal.throwIfAborted();
        const file = this.#files.get(each.index) as StoredFile;
        await file.finish();
        const checksum = this.job.checksumOf?.(each);
        if (checksum) await file.assertDigest(checksum);
      }
    };
    const results = await Promise.allSettled(Array.from({ length: FILES_FLUSHED_AT_ONCE }, work));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  /** Gives the files their names. If it is stopped halfway, the next check finds both halves. */
  async publish(): Promise<TorrentSuccess["files"]> {
    const published: TorrentSuccess["files"] = [];
    for (const { index, path, size } of this.selected) {
      const file = this.#files.get(index) as StoredFile;
      published.push({
        index,
        path,
        size,
        savedAs: file.path,
        status: (await file.publish()) ? "downloaded" : "skipped",
      });
    }
    return published;
  }

  /** The verified bytes in partials. Until they have been checked, all of their bytes count. */
  partialBytes(): number {
    const bytesOf = (file: StoredFile): number =>
      this.#isChecked ? file.verifiedBytes : (lstatSync(file.partial, { throwIfNoEntry: false })?.size ?? 0);
    return [...this.#files.values()].reduce((sum, file) => sum + (file.hasPartial ? bytesOf(file) : 0), 0);
  }

  async close(): Promise<void> {
    for (const file of this.#files.values()) await file.idle();
    this.#openFiles.closeAll();
  }

  removePartials(): void {
    for (const file of this.#files.values()) if (file.hasPartial) removePartial(file.partial, this.root);
  }

  #record(piece: number, spans: Span[]): void {
    const offset = piece * this.metainfo.info.content.pieceLength;
    this.#verified.add(piece);
    this.#ranges.add(offset, offset + pieceSize(this.metainfo, piece));
    for (const { file: index, start, end } of spans) {
      const file = this.#files.get(index);
      if (!file) continue;
      file.verifiedBytes += end - start;
      this.#verifiedBytes += end - start;
    }
  }
}

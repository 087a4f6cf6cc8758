import fs from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { isFlushUnsupported, removeFile } from "@dl/file-claim/internal";
import { hashFile, publish } from "@dl/part-writer";
import { type Checksum, DownloadError, errnoOf, printable } from "@dl/paths-errors";
import type { TorrentJob } from "../types.js";
import type { OpenFiles } from "./open-files.js";
import { allocatedBytes, partialOf } from "./partials.js";

// Flushing as the bytes come leaves little to wait for at the end.
const FLUSH_EVERY_BYTES = 16 * 1024 * 1024;

type Stamp = Pick<fs.Stats, "ino" | "size" | "mtimeMs">;

// Whole `Stats` would be most of the memory that a torrent of many files takes.
const stampOf = ({ ino, size, mtimeMs }: fs.Stats): Stamp => ({ ino, size, mtimeMs });

export interface StorageContext extends Pick<TorrentJob, "beforeReplace"> {
  infoHash: string;
  mayReplace: boolean;
  openFiles: OpenFiles;
  signal: AbortSignal;
}

/**
 * One selected file. Its bytes are in its partial, or else in the file that already has its name. That one is never
 * written to: at the first byte that differs it is a conflict, or is copied to the partial.
 */
export class StoredFile {
  verifiedBytes = 0;
  /** What had the name when it was last looked at. */
  #existing: Stamp | undefined;
  #partialInode: number | undefined;
  #diverging: Promise<void> | undefined;
  #flushing: Promise<void> | undefined;
  #unflushedBytes = 0;

  constructor(
    readonly path: string,
    readonly size: number,
    private readonly around: StorageContext,
  ) {
    this.#existing = fileAt(path);
    if (this.#existing?.size !== size) this.assertReplaceable();
    const earlier = fs.lstatSync(this.partial, { throwIfNoEntry: false });
    const isUsable = earlier?.isFile() && earlier.nlink === 1 && (around.mayReplace || !this.#existing);
    if (isUsable) this.#partialInode = earlier?.ino;
  }

  get partial(): string {
    return partialOf(this.path, this.around.infoHash);
  }

  get hasPartial(): boolean {
    return this.#partialInode !== undefined;
  }

  get hasBytes(): boolean {
    return this.hasPartial || this.#existing !== undefined;
  }

  /** For when the file that has the name is known not to be the torrent's. */
  assertReplaceable(): void {
    if (this.#existing && !this.around.mayReplace) throw conflict(`${this.path} is not the file in the torrent.`);
  }

  /** The least that it has yet to take of the disk. */
  unallocatedBytes(): number {
    const heldBytes = this.hasPartial ? allocatedBytes(this.partial) : (this.#existing?.size ?? 0);
    return Math.max(0, this.size - Math.max(heldBytes, this.verifiedBytes));
  }

  /** Returns whether it could fill `bytes`. */
  read(position: number, bytes: Uint8Array): boolean {
    return this.hasBytes && fs.readSync(this.#open(), bytes, 0, bytes.length, position) === bytes.length;
  }

  async write(position: number, bytes: Buffer): Promise<void> {
    if (!this.hasPartial && this.#existing) {
      const held = Buffer.allocUnsafe(bytes.length);
      if (this.read(position, held) && held.equals(bytes)) return;
      await this.#diverge();
    }
    if (!this.hasPartial) this.#createPartial();
    // A write that fills the disk is short, and only the next one reports why.
    for (let done = 0; done < bytes.length; ) {
      done += fs.writeSync(this.#open(), bytes, done, bytes.length - done, position + done);
    }
    this.#unflushedBytes += bytes.length;
    // A failure is reported by `finish`.
    if (this.#unflushedBytes >= FLUSH_EVERY_BYTES) this.#flush().catch(() => {});
  }

  /** Once every piece is verified: leaves a whole, flushed partial, unless the file at the name is the right one. */
  async finish(): Promise<void> {
    if (!this.hasPartial && this.#existing?.size === this.size) return this.#assertUntouched();
    if (!this.hasPartial) await this.#diverge();
    fs.ftruncateSync(this.#open(), this.size);
    await this.#flush();
    this.#flushing = undefined;
  }

  /** After `finish`. */
  async assertDigest({ algorithm, hex }: Checksum): Promise<void> {
    const actual = await hashFile(this.hasPartial ? this.partial : this.path, algorithm, this.around.signal);
    if (actual === hex) return;
    const message = `The ${algorithm} checksum of ${this.path} does not match: expected ${hex}, got ${actual}.`;
    throw new DownloadError("integrity", printable(message), { hint: "Check that the checksum is for this torrent." });
  }

  /** After `finish`: gives the partial the name. Returns false if the file that has it was kept. */
  async publish(): Promise<boolean> {
    const { openFiles, beforeReplace, mayReplace, signal } = this.around;
    const { path, partial: partPath } = this;
    openFiles.close(path);
    openFiles.close(partPath);
    if (!this.hasPartial) return false;
    const ours = (): fs.Stats | undefined => fs.lstatSync(partPath, { throwIfNoEntry: false });
    const assertOurs = (): void => this.#assertOurs(ours());
    assertOurs();
    const options = { replace: mayReplace, keepEqual: true, beforeReplace, signal, assertOurs, flushed: ours() };
    const { kept } = await publish({ path, partPath, ...options });
    this.#partialInode = undefined;
    this.#existing = stampOf(fs.statSync(path));
    return !kept;
  }

  /** Resolves when nothing is using the partial. */
  async idle(): Promise<void> {
    await Promise.allSettled([this.#diverging, this.#flushing]);
  }

  #open(): number {
    if (!this.hasPartial) {
      return this.around.openFiles.use(this.path, () => fs.openSync(this.path, "r"));
    }
    return this.around.openFiles.use(this.partial, () => {
      this.#assertOurs(fs.lstatSync(this.partial, { throwIfNoEntry: false }));
      return fs.openSync(this.partial, fs.constants.O_RDWR | fs.constants.O_NOFOLLOW);
    });
  }

  #createPartial(): void {
    fs.mkdirSync(dirname(this.partial), { recursive: true });
    removeFile(this.partial);
    const descriptor = this.around.openFiles.use(this.partial, () => fs.openSync(this.partial, "wx+"));
    this.#partialInode = fs.fstatSync(descriptor).ino;
  }

  /** Starts the partial with what the existing file holds, whose good pieces are then not fetched. */
  #diverge(): Promise<void> {
    this.#diverging ??= (async () => {
      this.assertReplaceable();
      if (!this.#existing || this.size === 0) return this.#createPartial();
      removeFile(this.partial);
      try {
        const source = fs.createReadStream(this.path, { end: this.size - 1, highWaterMark: 1024 * 1024 });
        await pipeline(source, fs.createWriteStream(this.partial, { flags: "wx" }), { signal: this.around.signal });
        this.#assertUntouched();
      } catch (error) {
        removeFile(this.partial);
        throw error;
      }
      this.#partialInode = fs.lstatSync(this.partial).ino;
    })();
    return this.#diverging;
  }

  /** Once a flush has failed, all later ones do: Linux reports a lost write only once. */
  #flush(): Promise<void> {
    this.#unflushedBytes = 0;
    this.#flushing = (this.#flushing ?? Promise.resolve()).then(async () => {
      const handle = await fs.promises.open(this.partial, "r+");
      try {
        await handle.datasync();
      } catch (error) {
        if (!isFlushUnsupported(error)) throw error;
      } finally {
        await handle.close();
      }
    });
    return this.#flushing;
  }

  #assertUntouched(): void {
    const [then, now] = [this.#existing, fs.statSync(this.path, { throwIfNoEntry: false })];
    if (now?.ino === then?.ino && now?.size === then?.size && now?.mtimeMs === then?.mtimeMs) return;
    throw conflict(`${this.path} was changed during the download.`, "Run it again.");
  }

  #assertOurs(partial: fs.Stats | undefined): void {
    if (partial?.ino === this.#partialInode) return;
    throw conflict(`${this.partial} was removed or replaced during the download.`, "Run it again.");
  }
}

/** Throws if anything but a file has the path, or a file has that of one of its folders. */
function fileAt(path: string): Stamp | undefined {
  let there: fs.Stats;
  try {
    // Not `throwIfNoEntry`, which from Node 22 on hides ENOTDIR too.
    there = fs.statSync(path);
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw errnoOf(error) === "ENOTDIR" ? conflict(`A file is in the way of the folder ${dirname(path)}.`) : error;
  }
  if (!there.isFile()) throw conflict(`${path} is in the way, and is not a file.`);
  return stampOf(there);
}

export function conflict(message: string, hint = "Move it away, or choose another folder."): DownloadError {
  return new DownloadError("conflict", printable(message), { hint });
}

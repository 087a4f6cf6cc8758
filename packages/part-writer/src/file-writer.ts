import { existsSync } from "node:fs";
import type { Claim } from "@dl/file-claim";
import { DownloadError, lstatOf, printable, sidecarsOf } from "@dl/paths-errors";
import type { Checkpoint } from "./checkpoint.js";
import type { Expected } from "./digests.js";
import { DiskPartial } from "./disk-partial.js";
import { refuseIfTooLarge } from "./fat.js";
import { SMALL_FILE_BYTES } from "./hash-follower.js";
import { PartFile } from "./part-file.js";
import { PartialClaim } from "./partial-claim.js";
import {
  clearLeftovers,
  clearSlots,
  createPartial,
  hasLeftovers,
  inspectPartial,
  type Occupied,
  surveySlots,
} from "./partials.js";
import type { Pour } from "./pour.js";
import { publish, RenameError } from "./publish.js";
import { RangeSet } from "./range-set.js";
import { tryShortPath } from "./short-path.js";
import {
  type Content,
  type Leftover,
  OVERLAP_BYTES,
  type Published,
  type PublishOptions,
  Writer,
  type Written,
} from "./writer.js";

const CHECKPOINT_EVERY_MS = 1000;

export interface FileWriterOptions {
  /** Load an earlier partial, and write checkpoints for a later attempt. Default true. */
  resume?: boolean;
  /** What a loaded partial must hash to, unless `begin` says otherwise. */
  checksum?: Expected | readonly Expected[];
  /** The caller's own claim on `sidecarsOf(path).claim`, which the caller releases. */
  claim?: Claim;
  /** Lets the writer free a buffer that it has written, from the next write on. Default false. */
  ownsBuffers?: boolean;
  /** Default true. When false, even a small file is written to a partial. */
  startsInMemory?: boolean;
  /**
   * Hears, every MiB or so, that the first `length` bytes at `partPath` are written and proved to belong together. A
   * smaller length than before means that bytes were taken back. The last ones are not announced.
   */
  onPrefix?: (partPath: string, length: number) => void;
}

/**
 * Writes to `<path>.part`, and gives it the final name only when it is whole, verified and flushed.
 *
 * A small file that arrives quickly and in order stays in memory until then, and needs no claim and no checkpoint.
 * Anything else moves to the disk, under a claim: a `conflict` is thrown if another writer has it.
 */
export class FileWriter extends Writer {
  readonly #resume: boolean;
  readonly #ownsBuffers: boolean;
  readonly #startsInMemory: boolean;
  readonly #onPrefix: FileWriterOptions["onPrefix"];
  readonly #partialClaim: PartialClaim;
  #chunks: Buffer[] = [];
  #disk: DiskPartial | undefined;
  #timer: NodeJS.Timeout | undefined;
  #interruption: AbortController | undefined;
  /** The size of a verified file that could not be renamed, and that nothing may now remove. */
  #strandedBytes: number | undefined;
  /** Its partial, if any, was made only in order to publish it. */
  #arrivedInMemory = false;
  #closing: Promise<Leftover> | undefined;

  /** If an earlier partial was loaded, `held` and `content` describe it. Call `begin` to start over instead. */
  constructor(
    readonly path: string,
    {
      resume = true,
      checksum = [],
      claim,
      ownsBuffers = false,
      startsInMemory = true,
      onPrefix,
    }: FileWriterOptions = {},
  ) {
    super();
    this.#resume = resume;
    this.#ownsBuffers = ownsBuffers;
    this.#startsInMemory = startsInMemory;
    this.#onPrefix = onPrefix;
    this.#partialClaim = new PartialClaim(path, claim);
    this.checksums = [checksum].flat();
    if (!hasLeftovers(path) && !existsSync(sidecarsOf(path).claim)) return;
    try {
      this.#partialClaim.take();
      if (resume) this.#loadPartial();
    } catch (error) {
      this.#release();
      throw error;
    }
  }

  override get hasPartial(): boolean {
    return this.#disk !== undefined && !this.#arrivedInMemory;
  }

  override begin(content: Content, checksums: Expected | readonly Expected[] = this.checksums): void {
    super.begin(content, checksums);
    const { size = 0 } = content;
    if (size > SMALL_FILE_BYTES || !this.#startsInMemory) refuseIfTooLarge(this.#moveToDisk().file, this.path, size);
  }

  async publish(given: PublishOptions = {}): Promise<Published> {
    this.#stopTimer();
    const size = this.wholeSize();
    this.#partialClaim.check();
    this.#interruption = new AbortController();
    const signal = AbortSignal.any([this.#interruption.signal, ...(given.signal ? [given.signal] : [])]);
    const { path, checksums } = this;
    const file = { ...given, signal, path, checksums, chunks: this.#chunks, claim: this.#partialClaim.claim };
    this.#arrivedInMemory = !this.#disk;
    const result = this.#disk ? { remaining: file } : await tryShortPath(file);
    const published = "remaining" in result ? await this.#publishPartial(size, result.remaining) : result;
    this.#closing ??= this.#end(() => this.#partialClaim.claim?.isHeld() && clearLeftovers(path));
    await this.#closing;
    return published;
  }

  async #publishPartial(size: number, options: PublishOptions): Promise<Published> {
    await this.#partialClaim.waitToTake(options.signal);
    const disk = this.#moveToDisk();
    const sha256 = await disk.seal(size, this.checksums, options.modified);
    const file = { path: this.path, partPath: disk.file.path, size, sha256 };
    const flushed = disk.file.written();
    const assertOurs = (): void => this.#assertOurs(disk.file);
    assertOurs();
    // A network disk reports some failures only now, and Windows lets few programs open a file that is being written.
    disk.file.close();
    const onReady = async (written: Written): Promise<void> => {
      await options.beforePublish?.(file);
      options.onVerified?.({ size, sha256, written });
    };
    try {
      return { size, sha256, ...(await publish({ ...options, ...file, flushed, assertOurs, onReady })) };
    } catch (error) {
      if (error instanceof RenameError) this.#strandedBytes = size;
      const reopened = disk.file.hasItsName() && PartFile.reopen(file.partPath, size);
      if (reopened) this.#disk = this.#diskFor(reopened, disk.checkpointPath);
      throw error;
    }
  }

  #assertOurs(file: PartFile): void {
    this.#partialClaim.check();
    if (file.hasItsName()) return;
    throw new DownloadError("conflict", `Another program replaced or removed ${printable(file.path)}.`, {
      hint: "Run one download at a time for each file.",
    });
  }

  override interrupt(): void {
    this.#interruption?.abort();
    void this.#disk?.settle();
  }

  /** `keep` leaves the bytes in the partial, with a checkpoint if they can be resumed. */
  close({ keep }: { keep: boolean }): Promise<Leftover> {
    this.endPours();
    this.#closing ??= keep || this.#strandedBytes !== undefined ? this.#keep() : this.#end(() => this.#discard());
    return this.#closing;
  }

  async #keep(): Promise<Leftover> {
    this.#stopTimer();
    let keptBytes = this.#strandedBytes ?? 0;
    try {
      this.#partialClaim.check();
      const disk = this.held.total > 0 && this.#strandedBytes === undefined ? this.#moveToDisk() : this.#disk;
      if (disk?.file.isOpen) keptBytes = await disk.save(this.held.ranges);
    } catch {
      // A full disk may refuse the last checkpoint. The one before it is still true.
      keptBytes ||= inspectPartial(this.path)?.bytes ?? 0;
    }
    return { ...(await this.#end(() => {})), keptBytes };
  }

  /** Stops all work on the partial, runs `tidy` and gives up the claim. */
  async #end(tidy: () => unknown): Promise<Leftover> {
    this.#stopTimer();
    await this.#disk?.settle();
    let unsafe = false;
    try {
      this.#disk?.file.close();
    } catch {}
    try {
      tidy();
    } catch {
      unsafe = this.#disk !== undefined && lstatOf(this.#disk.file.path) !== undefined;
    }
    this.#release();
    return { keptBytes: 0, unsafe };
  }

  #discard(): void {
    if (!this.#partialClaim.claim?.isHeld()) return;
    const own = this.#disk?.file;
    clearSlots(
      this.#usableSlots().map((slot) => (slot.part === own?.path ? { ...slot, isForeign: !own.hasItsName() } : slot)),
    );
  }

  /** A writer that does not resume leaves a saved partial for one that does, until the file is published. */
  #usableSlots(): Occupied[] {
    return surveySlots(this.path).filter(({ saved }) => this.#resume || !saved);
  }

  protected store(offset: number, bytes: Buffer): void {
    if (this.#disk) this.#partialClaim.checkAfterPause();
    else if (offset + bytes.length > SMALL_FILE_BYTES || offset !== this.held.prefix) this.#moveToDisk();
    if (this.#disk) this.#disk.write(offset, bytes);
    else this.#chunks.push(bytes);
  }

  protected override startPour(offset: number, limit: number): Pour | undefined {
    this.checkPours();
    return this.#disk?.openPour(offset, limit);
  }

  protected override sawPoured(bytes: number): void {
    this.#disk?.sawWritten(bytes);
  }

  protected override checkPours(): void {
    this.#partialClaim.checkAfterPause();
    this.#disk?.check();
  }

  protected load(start: number, end: number): Buffer {
    if (!this.#disk) return Buffer.concat(this.#chunks).subarray(start, end);
    this.#partialClaim.checkAfterPause();
    return this.#disk.read(start, end);
  }

  protected forget(from: number): void {
    this.#partialClaim.check();
    if (this.#disk) this.#disk.truncate(from);
    else this.#chunks = from > 0 ? [this.load(0, from)] : [];
  }

  protected advanced(): void {
    const { prefix } = this.held;
    this.#disk?.hashUpTo(prefix, this.checksums, this.content.size);
    if (!this.#resume || prefix === this.content.size) return;
    this.#timer ??= setInterval(() => this.#checkpoint(), CHECKPOINT_EVERY_MS).unref();
  }

  #checkpoint(): void {
    try {
      if (this.content.provenance) this.#moveToDisk().saveInBackground();
    } catch {
      // The bytes are still in memory, and publishing them will meet the same fault and report it.
    }
  }

  #loadPartial(): void {
    const slot = surveySlots(this.path).find(({ saved }) => saved);
    const file = slot && PartFile.reopen(slot.part, 0);
    if (!slot?.saved || !file) return;
    const { size, provenance, ranges } = slot.saved;
    this.#disk = this.#diskFor(file, slot.checkpoint);
    this.content = { size, provenance: () => provenance };
    for (const [start, end] of new RangeSet(ranges).ranges) {
      // A piece's first bytes become its overlap again, for whatever fills the gap before it to be checked against.
      // The last byte of a whole file is left out, so that the source has to vouch for it once more.
      const from = start === 0 ? 0 : start + OVERLAP_BYTES;
      const to = start === 0 && end === size ? end - 1 : end;
      if (from >= to) continue;
      if (from > 0) this.join(from, file.read(start, from));
      this.held.add(from, to);
    }
  }

  #moveToDisk(): DiskPartial {
    if (this.#disk) return this.#disk;
    this.#partialClaim.take();
    const slots = this.#usableSlots();
    clearSlots(slots);
    const slot = slots.find(({ isForeign }) => !isForeign);
    if (!slot) throw new DownloadError("conflict", `Every partial's name beside ${printable(this.path)} is taken.`);
    const disk = this.#diskFor(createPartial(slot), slot.checkpoint);
    try {
      if (this.#chunks.length > 0) disk.write(0, Buffer.concat(this.#chunks));
    } catch (error) {
      disk.file.close();
      throw error;
    }
    this.#chunks = [];
    this.#disk = disk;
    return disk;
  }

  #diskFor(file: PartFile, checkpointPath: string): DiskPartial {
    const describe = (): Checkpoint | undefined => {
      this.#partialClaim.check();
      const { size } = this.content;
      const provenance = this.content.provenance?.();
      const isWanted = this.#resume || this.#strandedBytes !== undefined;
      return isWanted && provenance ? { version: 1, size, ranges: this.held.ranges, provenance } : undefined;
    };
    return new DiskPartial(file, checkpointPath, this.#ownsBuffers, describe, this.#onPrefix);
  }

  #stopTimer(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  // A caller may hold on to many closed writers, for what they say of their progress.
  #release(): void {
    this.#disk?.file.close();
    this.#partialClaim.release();
    this.#chunks = [];
    this.#disk = undefined;
  }
}

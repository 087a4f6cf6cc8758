import type { ChecksumAlgorithm } from "@dl/paths-errors";
import { type Checkpoint, resetCheckpoint, sampleOf, writeCheckpoint } from "./checkpoint.js";
import { algorithmsFor, type Expected, needsSize, verify } from "./digests.js";
import { HashFollower } from "./hash-follower.js";
import type { PartFile } from "./part-file.js";
import { Pour } from "./pour.js";
import { type ByteRange, RangeSet } from "./range-set.js";
import { WriteBuffer } from "./write-buffer.js";

/** Flushing as the file grows leaves little for the flush before the rename. */
const FLUSH_EVERY_BYTES = 32 * 1024 * 1024;
const HASH_EVERY_BYTES = 1024 * 1024;

/** A `.part` file under a claim, with the work that goes on beside its writes: hashing, flushing, checkpoints. */
export class DiskPartial {
  readonly #buffer: WriteBuffer;
  readonly #followers = new Map<ChecksumAlgorithm, HashFollower>();
  #hashedUpTo = 0;
  #saving: Promise<void> | undefined;
  #unflushedBytes = 0;
  /** Counts the times that bytes were taken back, to tell whether a checkpoint under way is still true. */
  #generation = 0;
  #failure: unknown;

  constructor(
    readonly file: PartFile,
    readonly checkpointPath: string,
    ownsBuffers: boolean,
    private readonly describe: () => Checkpoint | undefined,
    private readonly onPrefix: ((partPath: string, length: number) => void) | undefined,
  ) {
    this.#buffer = new WriteBuffer(file, ownsBuffers);
  }

  write(offset: number, bytes: Buffer): void {
    this.check();
    this.#buffer.add(offset, bytes);
    this.sawWritten(bytes.length);
  }

  /** Throws the failure of a save in the background. */
  check(): void {
    if (this.#failure) throw this.#failure;
  }

  openPour(offset: number, limit: number): Pour {
    // Nearer pieces first, as in the buffer.
    this.#buffer.drain(offset);
    return Pour.open(this.file.descriptor, offset, limit);
  }

  sawWritten(bytes: number): void {
    this.#unflushedBytes += bytes;
    if (this.#unflushedBytes >= FLUSH_EVERY_BYTES) this.saveInBackground();
  }

  read(start: number, end: number): Buffer {
    this.#buffer.drain(end);
    return this.file.read(start, end);
  }

  /** The first `length` bytes are proved. */
  hashUpTo(length: number, checksums: readonly Expected[], size: number | undefined): void {
    if (length - this.#hashedUpTo < HASH_EVERY_BYTES) return;
    this.#hashedUpTo = length;
    this.#buffer.drain(length);
    for (const algorithm of algorithmsFor(checksums)) {
      if (size !== undefined || !needsSize(algorithm)) this.#followerFor(algorithm, size).follow(length);
    }
    this.onPrefix?.(this.file.path, length);
  }

  truncate(length: number): void {
    this.#generation++;
    this.#stopHashing();
    resetCheckpoint(this.checkpointPath);
    this.#buffer.drain();
    this.file.truncate(length);
    this.onPrefix?.(this.file.path, length);
  }

  /** A failure is thrown by the next write. */
  saveInBackground(): void {
    if (this.#saving || this.#unflushedBytes === 0) return;
    this.#saving = this.#save(true)
      .catch((error: unknown) => {
        this.#failure = error;
      })
      .finally(() => {
        this.#saving = undefined;
      });
  }

  /** Saves as much of `held` as the disk takes, and returns how many bytes that is. */
  async save(held: readonly ByteRange[]): Promise<number> {
    await this.#saving;
    await this.#save(true).catch(() => this.#save(false));
    return new RangeSet(this.#buffer.written(held)).total;
  }

  /** Cuts the file to `size`, and resolves with its SHA-256 when it is verified and flushed. */
  async seal(size: number, checksums: readonly Expected[], modified: Date | undefined): Promise<string> {
    this.#buffer.drain();
    this.file.truncate(size);
    if (modified) this.file.setModified(modified);
    const verified = verify(checksums, (algorithm) => this.#followerFor(algorithm, size).finish(size));
    const flushed = Promise.all([this.file.flush(), this.#saving]);
    await Promise.allSettled([verified, flushed]);
    await flushed;
    return verified;
  }

  async settle(): Promise<void> {
    this.#stopHashing();
    await this.#saving;
    await this.file.idle();
  }

  // The description is taken before the flush, so it never lists a byte that the flush did not cover.
  async #save(drain: boolean): Promise<void> {
    // First, because it throws if the partial is no longer ours to write.
    const described = this.describe();
    if (drain) this.#buffer.drain();
    const ranges = this.#buffer.written(described?.ranges ?? []);
    const checkpoint = described && { ...described, ranges, sample: sampleOf(this.file, ranges) };
    const generation = this.#generation;
    this.#unflushedBytes = 0;
    await this.file.flush();
    if (checkpoint) await writeCheckpoint(this.checkpointPath, checkpoint, () => generation === this.#generation);
  }

  #followerFor(algorithm: ChecksumAlgorithm, size: number | undefined): HashFollower {
    const follower = this.#followers.get(algorithm) ?? new HashFollower(this.file.descriptor, algorithm, size);
    this.#followers.set(algorithm, follower);
    return follower;
  }

  #stopHashing(): void {
    for (const follower of this.#followers.values()) follower.stop();
    this.#followers.clear();
    this.#hashedUpTo = 0;
  }
}

import { execFile } from "node:child_process";
import { closeSync, fdatasync, openSync, statfsSync } from "node:fs";
import { promisify } from "node:util";
import { isFlushUnsupported } from "@dl/file-claim/internal";

const BATCH_BYTES = 16 * 1024 * 1024;
const FLUSHES_AT_ONCE = 8;
/** From here on, flushing the whole disk is the quicker way, though it also waits for other programs' writes. */
const MANY_FILES = 2000;
/** ext4, XFS, Btrfs, overlayfs and tmpfs, on which Linux's `syncfs` is as good as a flush of each file. */
const SYNCS_WHOLE = [0xef53, 0x58465342, 0x9123683e, 0x794c7630, 0x01021994];

/**
 * Flushes numbered files in batches, behind their writer. Files that were all written before the first is flushed share
 * the disk's commits, which makes it several times cheaper than flushing each as it is written.
 */
export class Flusher {
  #waiting: number[] = [];
  #waitingBytes = 0;
  #running: Promise<void> | undefined;
  #failure: unknown;

  constructor(
    private readonly folder: string,
    private readonly fileOf: (index: number) => string,
  ) {}

  /** For a file that is written and closed. Throws if an earlier one could not be flushed. */
  add(index: number, size: number): void {
    if (this.#failure) throw this.#failure;
    this.#waiting.push(index);
    this.#waitingBytes += size;
    if (this.#waitingBytes >= BATCH_BYTES || this.#waiting.length >= 10 * MANY_FILES) this.#start();
  }

  async finish(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    this.#start();
    await Promise.all([running, this.#running]);
    if (this.#failure) throw this.#failure;
  }

  /** Resolves once no file is open. */
  async stop(): Promise<void> {
    this.#failure ??= new Error("Flushing was stopped.");
    await this.#running;
  }

  #start(): void {
    if (this.#running) return;
    this.#waitingBytes = 0;
    this.#running = this.#flush(this.#waiting.splice(0))
      .catch((error: unknown) => {
        this.#failure ??= error;
      })
      .finally(() => {
        this.#running = undefined;
      });
  }

  async #flush(batch: number[]): Promise<void> {
    if (batch.length >= MANY_FILES && (await this.#flushDisk())) return;
    const indexes = batch.values();
    const flushInTurn = async (): Promise<void> => {
      for (const index of indexes) if (!this.#failure) await flushFile(this.fileOf(index));
    };
    const flushes = Array.from({ length: FLUSHES_AT_ONCE }, flushInTurn);
    await Promise.allSettled(flushes);
    await Promise.all(flushes);
  }

  /** Node has no `syncfs`. If the program fails, flushing each file will tell why. */
  async #flushDisk(): Promise<boolean> {
    if (process.platform !== "linux" || !SYNCS_WHOLE.includes(statfsSync(this.folder).type)) return false;
    return new Promise((resolve) => execFile("sync", ["-f", this.folder], (error) => resolve(!error)));
  }
}

export async function flushFile(path: string): Promise<void> {
  const descriptor = openSync(path, "r+");
  try {
    await promisify(fdatasync)(descriptor);
  } catch (error) {
    if (!isFlushUnsupported(error)) throw error;
  } finally {
    closeSync(descriptor);
  }
}

import type { Writable } from "node:stream";
import { type ChecksumAlgorithm, DownloadError } from "@dl/paths-errors";
import { algorithmsFor, createHasher, type Expected, type Hasher, needsSize, verify } from "./digests.js";
import { Outlet } from "./outlet.js";
import { type Content, type Leftover, OVERLAP_BYTES, type Published, type PublishOptions, Writer } from "./writer.js";

const WINDOW_BYTES = 32 * 1024 * 1024;
const BACKLOG_BYTES = 1024 * 1024;

// `publish` awaits the same promise, and reports its failure.
const ignore = (): void => {};

/**
 * Sends pieces to a stream in order, holding early ones in memory. The stream is left open.
 *
 * What has been sent cannot be taken back, so starting over is an `integrity` failure, and a wrong checksum is only
 * found out at the end.
 */
export class StreamWriter extends Writer {
  /** Chunks by offset: those not sent yet, and the last few that were, to compare overlaps with. */
  readonly #chunks = new Map<number, Buffer>();
  readonly #sentOffsets: number[] = [];
  #sent = 0;
  readonly #hashers = new Map<ChecksumAlgorithm, Promise<Hasher>>();
  #interrupt: ((error: Error) => void) | undefined;
  readonly #outlet: Outlet;

  constructor(stream: Writable) {
    super();
    this.#outlet = new Outlet(stream);
  }

  override get horizon(): number {
    return this.#sent + WINDOW_BYTES;
  }

  override get congestion(): Promise<void> | undefined {
    return this.#outlet.backlogBytes > BACKLOG_BYTES ? this.#outlet.taken() : undefined;
  }

  override get canStartOver(): boolean {
    return this.#sent === 0;
  }

  override begin(content: Content, checksums?: Expected | readonly Expected[]): void {
    super.begin(content, checksums);
    this.#hashers.clear();
    for (const algorithm of algorithmsFor(this.checksums)) {
      if (needsSize(algorithm) && content.size === undefined) {
        throw new DownloadError(
          "validation",
          `A ${algorithm} checksum cannot be checked on a stream of unknown size.`,
          {
            hint: "Download to a file instead of a stream.",
          },
        );
      }
      this.#hashers.set(algorithm, createHasher(algorithm, content.size));
    }
  }

  /** The bytes that were sent are gone, so only a digest that has been kept from the start can be checked. */
  override expect(checksum: Expected): void {
    if (this.#hashers.has(checksum.algorithm)) super.expect(checksum);
  }

  async publish({ onVerified }: PublishOptions = {}): Promise<Published> {
    const size = this.wholeSize();
    await new Promise<void>((resolve, reject) => {
      this.#interrupt = reject;
      void this.#outlet.taken().then(resolve);
    });
    if (this.#outlet.failure) throw this.#outlet.failure;
    const digestOf = async (algorithm: ChecksumAlgorithm): Promise<string> =>
      (await (this.#hashers.get(algorithm) as Promise<Hasher>)).digest("hex");
    const published = { size, sha256: await verify(this.checksums, digestOf) };
    onVerified?.(published);
    await this.close();
    return published;
  }

  override interrupt(): void {
    this.#interrupt?.(new Error("Waiting for the stream was stopped."));
  }

  async close(): Promise<Leftover> {
    this.#outlet.detach();
    this.#chunks.clear();
    return { keptBytes: 0, unsafe: false };
  }

  protected store(offset: number, bytes: Buffer): void {
    if (this.#outlet.failure) throw this.#outlet.failure;
    this.#chunks.set(offset, bytes);
  }

  protected load(start: number, end: number): Buffer {
    const bytes = Buffer.alloc(end - start);
    for (const [offset, chunk] of this.#chunks) {
      if (offset >= end || offset + chunk.length <= start) continue;
      chunk.copy(bytes, Math.max(0, offset - start), Math.max(0, start - offset));
    }
    return bytes;
  }

  protected forget(from: number): void {
    if (from < this.#sent) {
      throw new DownloadError(
        "integrity",
        `The download has to start over, but ${this.#sent} bytes were already sent.`,
        {
          hint: "Download to a file instead of a stream.",
        },
      );
    }
    for (const offset of this.#chunks.keys()) if (offset >= from) this.#chunks.delete(offset);
  }

  protected advanced(): void {
    while (this.#sent < this.held.prefix) this.#send(this.#chunks.get(this.#sent) as Buffer);
    while ((this.#sentOffsets[1] ?? Infinity) <= this.#sent - OVERLAP_BYTES) {
      this.#chunks.delete(this.#sentOffsets.shift() as number);
    }
  }

  #send(chunk: Buffer): void {
    this.#sentOffsets.push(this.#sent);
    this.#sent += chunk.length;
    for (const ready of this.#hashers.values()) ready.then((hasher) => hasher.update(chunk), ignore);
    this.#outlet.write(chunk);
  }
}

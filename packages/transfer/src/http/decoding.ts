import { createHash, getHashes, type Hash } from "node:crypto";
import { ChecksumError, type Expected } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import { type Coding, createDecoder, type Decoder } from "./content-coding.js";

/** Archivers fill their last block with zeros, and scripts end their output with a line break. */
const PADDING = Buffer.from("\0\t\n\r ");
/** Some servers make bare deflate by cutting off zlib's header, and leave its check at the end. */
const STRAY_CHECK_BYTES = 4;

export interface DecodingListener {
  onData(chunk: Buffer): void;
  onEnd(): void;
  onError(error: DownloadError): void;
}

/**
 * Undoes a body's Content-Encoding. A digest that the server states should be of the encoded bytes, but a proxy that
 * compresses leaves the digest of the plain ones, so it may be of either.
 */
export class Decoding {
  readonly #decoder: Decoder;
  readonly #hashes: [encoded: Hash, plain: Hash] | undefined;
  #bytes = 0;
  /** Where the body ends, without any padding. */
  #contentEnd = 0;
  #hasBodyEnded = false;
  #onRoom: (() => void) | undefined;

  constructor(
    codings: Coding[],
    private readonly host: string,
    private readonly stated: Expected | undefined,
    private readonly listener: DecodingListener,
  ) {
    // Any other is a CRC, and gzip and zlib each carry a check as good.
    if (stated && getHashes().includes(stated.algorithm))
      this.#hashes = [createHash(stated.algorithm), createHash(stated.algorithm)];
    this.#decoder = createDecoder(codings)
      .on("data", (chunk: Buffer) => {
        this.#hashes?.[1].update(chunk);
        listener.onData(chunk);
      })
      .on("drain", () => this.#onRoom?.())
      .on("end", () => {
        this.#onRoom?.();
        this.#judge();
      })
      .on("error", (cause) => this.#refuse(cause));
  }

  get paused(): boolean {
    return this.#decoder.isPaused();
  }

  /** Returns a promise if no more should be written until it resolves. */
  write(chunk: Buffer): Promise<void> | undefined {
    this.#hashes?.[0].update(chunk);
    const last = chunk.findLastIndex((byte) => !PADDING.includes(byte));
    if (last >= 0) this.#contentEnd = this.#bytes + last + 1;
    this.#bytes += chunk.length;
    if (this.#decoder.readableEnded) return void this.#judge();
    if (this.#decoder.write(chunk)) return undefined;
    return new Promise((resolve) => {
      this.#onRoom = resolve;
    });
  }

  end(): void {
    this.#hasBodyEnded = true;
    if (this.#decoder.readableEnded) this.#judge();
    else this.#decoder.end();
  }

  holdUntil(ready: Promise<void>): void {
    this.#decoder.pause();
    void ready.then(() => this.#decoder.resume());
  }

  stop(): void {
    this.#decoder.destroy();
  }

  /** Node's decoders stop at the first end mark and drop the rest in silence, which would leave the file short. */
  #judge(): void {
    if (this.#contentEnd - this.#decoder.bytesWritten > STRAY_CHECK_BYTES) return this.#refuse();
    if (!this.#hasBodyEnded) return;
    const { stated, listener } = this;
    const actual = this.#hashes?.map((hash) => hash.digest("hex"));
    if (stated && actual?.includes(stated.hex) === false) listener.onError(new ChecksumError(stated, actual[0]));
    else listener.onEnd();
  }

  #refuse(cause?: Error): void {
    const message = `The compressed body from ${this.host} is damaged or cut short.`;
    const hint = "If the server has only mislabelled the file, give its size to keep it as sent.";
    this.listener.onError(new DownloadError("network", message, { hint, cause }));
  }
}

import { createHash, getHashes, type Hash } from "node:crypto";
import type { Transform } from "node:stream";
import { ChecksumError, type Expected } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import { type Coding, createDecoder } from "./content-coding.js";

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
  readonly #decoder: Transform;
  readonly #hashes: [encoded: Hash, plain: Hash] | undefined;

  constructor(codings: Coding[], host: string, stated: Expected | undefined, listener: DecodingListener) {
    // Any other is a CRC, and gzip and zlib each carry a check as good.
    if (stated && getHashes().includes(stated.algorithm))
      this.#hashes = [createHash(stated.algorithm), createHash(stated.algorithm)];
    this.#decoder = createDecoder(codings)
      .on("data", (chunk: Buffer) => {
        this.#hashes?.[1].update(chunk);
        listener.onData(chunk);
      })
      .on("end", () => {
        const actual = this.#hashes?.map((hash) => hash.digest("hex"));
        if (stated && actual?.includes(stated.hex) === false) listener.onError(new ChecksumError(stated, actual[0]));
        else listener.onEnd();
      })
      .on("error", (cause) => {
        const message = `The compressed body from ${host} is damaged or cut short.`;
        listener.onError(new DownloadError("network", message, { cause }));
      });
  }

  get paused(): boolean {
    return this.#decoder.isPaused();
  }

  /** Returns a promise if no more should be written until it resolves. */
  write(chunk: Buffer): Promise<void> | undefined {
    this.#hashes?.[0].update(chunk);
    return this.#decoder.write(chunk) ? undefined : new Promise((resolve) => this.#decoder.once("drain", resolve));
  }

  end(): void {
    this.#decoder.end();
  }

  holdUntil(ready: Promise<void>): void {
    this.#decoder.pause();
    void ready.then(() => this.#decoder.resume());
  }

  stop(): void {
    this.#decoder.destroy();
  }
}

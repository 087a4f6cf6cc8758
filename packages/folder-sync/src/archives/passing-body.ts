import { DownloadError } from "@dl/paths-errors";
import type { ArchiveBytes, Body } from "@dl/unpack";

/** Enough to tell any format. */
const HEAD_BYTES = 512;

/** A tar is read twice if it has a hard link to a file that is not chosen. */
export const READ_TWICE = new DownloadError("conflict", "An archive inside it has to be read twice.");

/** A member's body as a source. Its head can be read any number of times, and the rest once, in order. */
export class PassingBody implements ArchiveBytes {
  /** What the body itself has thrown, which is no fault of what it holds. */
  failure: unknown;
  readonly #chunks: AsyncGenerator<Buffer>;
  /** The bytes from `#start` on that have been taken from the body. */
  #held: Buffer = Buffer.alloc(0);
  #start = 0;

  constructor(body: Body) {
    this.#chunks = (async function* () {
      yield* body;
    })();
  }

  async read(position: number, length: number): Promise<Buffer> {
    if (position < this.#start) throw READ_TWICE;
    while (position >= this.#start + this.#held.length) if (!(await this.#next())) break;
    return this.#held.subarray(position - this.#start, position - this.#start + length);
  }

  /** Reads what is left, since a body makes its check at its end. */
  async finish(): Promise<void> {
    while (await this.#next());
  }

  async #next(): Promise<boolean> {
    const next = await this.#chunks.next().catch((error: unknown) => {
      this.failure = error;
    });
    if (!next || this.failure) throw this.failure;
    if (next.done) return false;
    const isInHead = this.#start === 0 && this.#held.length < HEAD_BYTES;
    if (!isInHead) this.#start += this.#held.length;
    this.#held = isInHead && this.#held.length > 0 ? Buffer.concat([this.#held, next.value]) : next.value;
    return true;
  }
}

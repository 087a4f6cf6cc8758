import { hashBytes } from "@dl/part-writer";
import type { Checksum } from "@dl/paths-errors";
import { identify, type Likeness, type StandIn } from "./stand-in.js";

/** No error page is this long, nor the blank lines and comments before one. */
const MOST_HELD_BYTES = 4 * 1024 * 1024;

export interface Expectation {
  /** Whether such a body would be a stand-in, and not what was asked for. */
  refuses(likeness: Likeness): boolean;
  checksum: Checksum | undefined;
  size: number | undefined;
}

export interface BodyCheckListener {
  onStandIn(standIn: StandIn): void;
  /** `isAll` is false if more of the body is to come. */
  onFile(chunks: readonly Buffer[], isAll: boolean): void;
}

/**
 * Holds back a body until it is known to be the file, which its first byte nearly always shows. Anything with the
 * expected checksum is the file. So is a document of the expected size, but not a pointer, which a listing measures too.
 */
export class BodyCheck {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;
  #nextLookAtBytes = 0;
  #kind: Likeness | "other" | undefined;

  constructor(
    private readonly expected: Expectation,
    private readonly listener: BodyCheckListener,
  ) {}

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    const standIn = this.#bytes >= this.#nextLookAtBytes ? this.#look(false) : undefined;
    const { checksum, size = 0 } = this.expected;
    if (standIn && !checksum && this.#bytes > size) this.listener.onStandIn(standIn);
    else if (this.#kind === "other" || this.#bytes > MOST_HELD_BYTES) this.listener.onFile(this.#chunks, false);
  }

  end(): Promise<void> | undefined {
    const { checksum, size } = this.expected;
    const standIn = this.#look(true);
    const conclude = (isFile: boolean): void =>
      standIn && !isFile ? this.listener.onStandIn(standIn) : this.listener.onFile(this.#chunks, true);
    if (!standIn || !checksum) return void conclude(this.#bytes === size && standIn !== "lfs-pointer");
    return hashBytes(this.#chunks, checksum.algorithm).then((hex) => conclude(hex === checksum.hex));
  }

  #look(isAll: boolean): StandIn | undefined {
    const chunks = this.#chunks;
    this.#nextLookAtBytes = 1.5 * this.#bytes;
    this.#kind ??= identify(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks), isAll);
    if (this.#kind === undefined || this.#kind === "other") return undefined;
    if (this.expected.refuses(this.#kind)) return this.#kind === "markup" ? "html" : this.#kind;
    this.#kind = "other";
    return undefined;
  }
}

import { hashBytes } from "@dl/part-writer";
import type { Checksum } from "@dl/paths-errors";
import { looksLikeHtml } from "./wrong-page.js";

/** No error page is this long, nor the blank lines and comments before one. */
const MOST_HELD_BYTES = 4 * 1024 * 1024;

export interface PageCheckListener {
  onPage(): void;
  /** It is the file after all. `isAll` is false if more of the body is to come. */
  onFile(chunks: readonly Buffer[], isAll: boolean): void;
}

/** Holds back a body that may be a web page in place of the file, until that is known. One with `checksum` is the file. */
export class PageCheck {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;
  #nextLookAtBytes = 0;
  #isHtml: boolean | undefined;

  constructor(
    private readonly checksum: Checksum | undefined,
    private readonly listener: PageCheckListener,
  ) {}

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    if (this.#bytes >= this.#nextLookAtBytes) this.#look(false);
    if (this.#isHtml && !this.checksum) this.listener.onPage();
    else if (this.#isHtml === false || this.#bytes > MOST_HELD_BYTES) this.listener.onFile(this.#chunks, false);
  }

  /** Decides on what has come so far, for a body that has gone quiet. */
  hurry(): void {
    if (this.#look(true)) this.listener.onPage();
    else this.listener.onFile(this.#chunks, false);
  }

  async end(): Promise<void> {
    const { checksum } = this;
    const isPage =
      this.#look(true) && !(checksum && (await hashBytes(this.#chunks, checksum.algorithm)) === checksum.hex);
    if (isPage) this.listener.onPage();
    else this.listener.onFile(this.#chunks, true);
  }

  #look(isAll: boolean): boolean | undefined {
    this.#nextLookAtBytes = 1.5 * this.#bytes;
    this.#isHtml ??= looksLikeHtml(Buffer.concat(this.#chunks), isAll);
    return this.#isHtml;
  }
}

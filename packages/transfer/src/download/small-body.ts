import { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { Reply } from "../transport.js";
import type { Request } from "./request.js";

/** A small file that takes longer than this may need a checkpoint, or another connection. */
const PATIENCE_MS = 250;

/** Whether a reply may be a whole small file. One of unknown size may. */
export function maybeSmall({ version: { size }, end }: Reply): boolean {
  return end === (size ?? Infinity) && (size ?? 0) <= SMALL_FILE_BYTES;
}

/** The short path: one request, and its body in memory. */
export class SmallBody {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;

  constructor(
    readonly request: Request,
    readonly reply: Reply,
    private readonly beganAtMs: number,
  ) {}

  get chunks(): readonly Buffer[] {
    return this.#chunks;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get isTooLarge(): boolean {
    return this.#bytes > SMALL_FILE_BYTES;
  }

  isTooSlow(nowMs: number): boolean {
    return !this.request.isStopped && nowMs - this.beganAtMs > PATIENCE_MS;
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
  }

  /** Garbage that has grown old would keep the bytes until a full collection, and so many bytes would force one. */
  release(): void {
    this.#chunks.length = 0;
  }

  /** Its request has ended. False if that was short of the file. */
  end(nowMs: number): boolean {
    const { waitedMs, mirror } = this.request;
    mirror.host.path.sawSmallFile(waitedMs, waitedMs + nowMs - this.beganAtMs);
    return this.#bytes === (this.reply.version.size ?? this.#bytes);
  }
}

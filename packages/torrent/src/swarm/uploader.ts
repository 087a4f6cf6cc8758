import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { TokenBucket } from "@dl/token-bucket";
import type { Respond, Wire } from "webtorrent";
import type { Storage } from "../disk/storage.js";
import { pieceSize } from "../meta/pieces.js";
import type { PieceExchange } from "./swarm.js";

const MAX_REQUEST_BYTES = 128 * 1024;
const MAX_WAITING_REQUESTS = 2048;
const REFUSED = new Error("That is not a block that we have.");

type BlockRequest = [piece: number, offset: number, length: number, respond: Respond];

export interface UploaderOptions {
  bucket(): TokenBucket;
  onBytes(count: number): void;
}

/** Answers each peer's requests in order, no faster than the upload rate allows or than the peer reads. */
export class Uploader implements PieceExchange {
  readonly #known = new WeakSet<Wire>();

  constructor(
    private readonly storage: Storage,
    private readonly options: UploaderOptions,
  ) {}

  addPeer(wire: Wire): void {
    if (this.#known.has(wire)) return;
    this.#known.add(wire);
    const waiting: BlockRequest[] = [];
    const closing = new AbortController();
    wire.socket.once("close", () => closing.abort());
    const answerAll = async (): Promise<void> => {
      for (; waiting[0]; waiting.shift()) await this.#answer(wire, waiting[0], closing.signal);
    };
    wire.on("request", (...request: BlockRequest) => {
      if (waiting.push(request) > MAX_WAITING_REQUESTS) wire.socket.destroy();
      else if (waiting.length === 1) answerAll().catch(() => wire.socket.destroy());
    });
  }

  async #answer(wire: Wire, [piece, offset, length, respond]: BlockRequest, signal: AbortSignal): Promise<void> {
    const { storage, options } = this;
    const isWanted = (): boolean =>
      !wire.socket.destroyed && wire.peerRequests.some(({ callback }) => callback === respond);
    const isInPiece = offset >= 0 && length > 0 && offset + length <= pieceSize(storage.metainfo, piece);
    if (!isInPiece || length > MAX_REQUEST_BYTES || !storage.canServe(piece)) return respond(REFUSED);
    if (options.bucket().isPaused) return respond(REFUSED);
    if (wire.socket.writableNeedDrain) await once(wire.socket, "drain", { signal });
    if (!isWanted()) return;
    const waitMs = options.bucket().reserve(length, performance.now());
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
    if (!isWanted()) return;
    const bytes = Buffer.allocUnsafe(length);
    if (!storage.read(piece, offset, bytes)) return respond(REFUSED);
    respond(null, bytes);
    options.onBytes(length);
  }
}

import type { TokenBucket } from "@dl/token-bucket";
import type { Wire } from "webtorrent";
import type { Metainfo } from "../meta/metainfo.js";
import { isGenuine } from "../meta/pieces.js";
import type { Needs } from "../needs.js";
import { FIRST_DEPTH, nextDepth } from "./depth.js";
import type { Block, OpenPiece } from "./open-piece.js";
import { type PickedBlock, Picker, type PieceHolder } from "./picker.js";
import type { PieceExchange } from "./swarm.js";

const REST_AFTER_REFUSAL_MS = 200;
/** One bad piece can be the network's doing, and the peer may be the only one. */
const MAX_BAD_PIECES = 3;

interface Peer extends PieceHolder {
  readonly wire: Wire;
  inFlight: number;
  depth: number;
  quickestMs: number;
  badPieces: number;
  restsUntilMs: number;
}

export interface FetcherOptions {
  /** The rates to keep within, as they are now. */
  buckets(): TokenBucket[];
  onBytes(count: number): void;
  onBadPeer(wire: Wire): void;
  onError(error: unknown): void;
}

/** Asks peers for the missing pieces, and verifies them. A rate is kept by asking no faster than it allows. */
export class Fetcher implements PieceExchange {
  readonly #peers = new Map<Wire, Peer>();
  readonly #picker: Picker<Peer>;
  /** Those that may have room for a request, in the order that they are served. */
  readonly #ready = new Set<Peer>();
  #isScheduled = false;
  #rateTimer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    private readonly metainfo: Metainfo,
    private readonly needs: Needs,
    private readonly options: FetcherOptions,
  ) {
    this.#picker = new Picker(metainfo, needs);
  }

  get isHeldByRate(): boolean {
    return this.#rateTimer !== undefined;
  }

  addPeer(wire: Wire): void {
    if (this.#peers.has(wire)) return;
    const has = (piece: number): boolean => wire.peerPieces.get(piece);
    const peer = {
      wire,
      has,
      isOutrun: false,
      inFlight: 0,
      depth: FIRST_DEPTH,
      quickestMs: Infinity,
      badPieces: 0,
      restsUntilMs: 0,
    };
    this.#peers.set(wire, peer);
    for (const event of ["unchoke", "have", "have-all", "bitfield"]) wire.on(event, () => this.#wake(peer));
    wire.socket.once("close", () => this.#peers.delete(wire));
    this.#wake(peer);
  }

  /** Looks at every peer again, for work that time or another peer has freed. */
  wakeAll(): void {
    for (const peer of this.#peers.values()) this.#wake(peer);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#rateTimer);
    for (const wire of this.#peers.keys()) wire.uninterested();
  }

  #wake(peer: Peer): void {
    this.#ready.add(peer);
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    // After the rest of the bytes that have been read, so that one pass serves them all.
    queueMicrotask(() => {
      this.#isScheduled = false;
      this.#askAll();
    });
  }

  #askAll(): void {
    for (const peer of this.#ready) {
      if (this.#isStopped || this.#rateTimer) return;
      this.#ready.delete(peer);
      if (!peer.wire.socket.destroyed) this.#askOf(peer);
    }
  }

  #askOf(peer: Peer): void {
    const { wire } = peer;
    const nowMs = performance.now();
    if (peer.inFlight === 0) {
      if (!this.#picker.needsAnyOf(peer)) return wire.uninterested();
      wire.interested();
    }
    const { reqq } = wire.peerExtendedHandshake;
    const depth = typeof reqq === "number" && reqq > 0 ? Math.min(reqq, peer.depth) : peer.depth;
    if (wire.peerChoking || nowMs < peer.restsUntilMs || peer.inFlight >= depth) return;
    const buckets = this.options.buckets();
    // Each tick wakes the peers again.
    if (buckets.some(({ isPaused }) => isPaused)) return;
    const ask = (choices: Iterable<PickedBlock<Peer>>, most: number): void => {
      for (const [piece, block] of choices) {
        this.#request(peer, piece, block, nowMs);
        const waitMs = Math.max(...buckets.map((bucket) => bucket.reserve(block.length, nowMs)));
        if (waitMs > 0) return this.#holdBack(peer, waitMs);
        if (peer.inFlight >= most) return;
      }
    };
    ask(this.#picker.fresh(peer), depth);
    if (peer.inFlight === 0 && !this.#rateTimer) ask(this.#picker.repeats(peer, nowMs), Math.min(depth, FIRST_DEPTH));
  }

  #holdBack(peer: Peer, waitMs: number): void {
    this.#ready.add(peer);
    this.#rateTimer = setTimeout(() => {
      this.#rateTimer = undefined;
      this.#askAll();
    }, waitMs);
  }

  #request(peer: Peer, piece: OpenPiece<Peer>, block: Block<Peer>, askedAtMs: number): void {
    peer.inFlight++;
    if (block.asked.size === 0) block.askedAtMs = askedAtMs;
    block.asked.add(peer);
    peer.wire.request(piece.index, block.offset, block.length, (_error, bytes) => {
      peer.inFlight--;
      block.asked.delete(peer);
      if (this.#isStopped) return;
      this.#wake(peer);
      peer.isOutrun = block.sender !== undefined;
      const delayMs = bytes ? performance.now() - askedAtMs : Infinity;
      peer.quickestMs = Math.min(peer.quickestMs, delayMs);
      peer.depth = nextDepth(peer.depth, delayMs, peer.quickestMs);
      if (peer.isOutrun) return;
      if (bytes) return this.#receive(peer, piece, block, bytes);
      piece.giveBack(block);
      if (!peer.wire.peerChoking) peer.restsUntilMs = performance.now() + REST_AFTER_REFUSAL_MS;
      this.wakeAll();
    });
  }

  #receive(peer: Peer, piece: OpenPiece<Peer>, block: Block<Peer>, bytes: Uint8Array): void {
    piece.fill(block, bytes, peer);
    for (const { wire } of block.asked) wire.cancel(piece.index, block.offset, block.length);
    this.options.onBytes(bytes.length);
    if (piece.isWhole) this.#verify(piece).catch(this.options.onError);
  }

  async #verify(piece: OpenPiece<Peer>): Promise<void> {
    const isGood = isGenuine(this.metainfo, piece.index, piece.bytes);
    for (const peer of isGood ? piece.liars() : piece.reject()) {
      if (++peer.badPieces === MAX_BAD_PIECES) this.options.onBadPeer(peer.wire);
      // Another peer gets the first chance at it.
      peer.restsUntilMs = performance.now() + REST_AFTER_REFUSAL_MS;
    }
    if (isGood) {
      await this.needs.store(piece.index, piece.bytes);
      this.#picker.close(piece);
    }
    for (const peer of this.#peers.values()) if (peer.inFlight === 0 && !peer.wire.peerChoking) this.#wake(peer);
  }
}

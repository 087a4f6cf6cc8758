import type { Metainfo } from "../meta/metainfo.js";
import { pieceSize, spansOf } from "../meta/pieces.js";
import type { Needs } from "../needs.js";
import { type Block, OpenPiece } from "./open-piece.js";

const MiB = 1024 * 1024;
const MAX_OPEN_BYTES = 32 * MiB;
const MIN_OPEN_PIECES = 2;
/** Pieces go in a random order within this distance: peers can then trade, and a disk has no long gap to fill. */
const SHUFFLE_BYTES = 128 * MiB;
/** Each time that a block has been awaited for this long, one more peer may be asked for it. */
const OVERDUE_MS = 2000;

export interface PieceHolder {
  has(piece: number): boolean;
  /** Another peer was quicker with the last block that it was asked for. */
  isOutrun: boolean;
}

export type PickedBlock<Peer> = [piece: OpenPiece<Peer>, block: Block<Peer>];

/** Chooses the blocks to ask for, within a bound on the memory that unfinished pieces take. */
export class Picker<Peer extends PieceHolder> {
  readonly #open = new Set<OpenPiece<Peer>>();
  readonly #spareBuffers: Buffer[] = [];
  readonly #maxOpen: number;
  /** The next is last. */
  readonly #waiting: number[];

  constructor(
    private readonly metainfo: Metainfo,
    private readonly needs: Needs,
  ) {
    const { pieceLength } = metainfo.info.content;
    this.#maxOpen = Math.max(MIN_OPEN_PIECES, Math.floor(MAX_OPEN_BYTES / pieceLength));
    this.#waiting = [...needs.missing]
      .map((piece) => ({ piece, place: piece * pieceLength + Math.random() * SHUFFLE_BYTES }))
      .sort((a, b) => b.place - a.place)
      .map(({ piece }) => piece);
  }

  needsAnyOf(peer: Peer): boolean {
    return [...this.#open].some(({ index }) => peer.has(index)) || this.#nextOf(peer) >= 0;
  }

  /** Blocks that nobody has been asked for, from the oldest pieces first. */
  *fresh(peer: Peer): Generator<PickedBlock<Peer>> {
    const drain = function* (piece: OpenPiece<Peer>): Generator<PickedBlock<Peer>> {
      for (let block = piece.take(peer); block; block = piece.take(peer)) yield [piece, block];
    };
    for (const piece of this.#open) if (peer.has(piece.index)) yield* drain(piece);
    for (let piece = this.#openFor(peer); piece; piece = this.#openFor(peer)) yield* drain(piece);
  }

  /** Blocks that others are slow to send, for a peer with nothing else to do. */
  *repeats(peer: Peer, nowMs: number): Generator<PickedBlock<Peer>> {
    for (const piece of this.#open) {
      if (piece.isDisputed || !peer.has(piece.index)) continue;
      for (const block of piece.blocks.toReversed()) {
        const { sender, asked, askedAtMs } = block;
        if (sender || asked.size === 0 || asked.has(peer)) continue;
        if (asked.size <= (peer.isOutrun ? 0 : 1) + (nowMs - askedAtMs) / OVERDUE_MS) yield [piece, block];
      }
    }
  }

  close(piece: OpenPiece<Peer>): void {
    this.#open.delete(piece);
    this.needs.withPeers.delete(piece.index);
    this.#spareBuffers.push(Buffer.from(piece.bytes.buffer));
  }

  #nextOf(peer: Peer): number {
    const { missing, withWebSeeds } = this.needs;
    const waiting = this.#waiting;
    while (waiting.length > 0 && !missing.has(waiting.at(-1) as number)) waiting.pop();
    const isOnOffer = (piece: number): boolean => peer.has(piece) && missing.has(piece);
    const place = waiting.findLastIndex((piece) => isOnOffer(piece) && !withWebSeeds.has(piece));
    return place < 0 && withWebSeeds.size > 0 ? waiting.findLastIndex(isOnOffer) : place;
  }

  #openFor(peer: Peer): OpenPiece<Peer> | undefined {
    const isFull = this.#open.size >= this.#maxOpen;
    // Its peers have gone, or choked us.
    const abandoned = isFull ? [...this.#open].find((piece) => piece.isAbandoned) : undefined;
    const place = isFull && !abandoned ? -1 : this.#nextOf(peer);
    if (place < 0) return undefined;
    const index = this.#waiting.splice(place, 1)[0] as number;
    if (abandoned) {
      this.close(abandoned);
      this.#waiting.push(abandoned.index);
    }
    const buffer = this.#spareBuffers.pop() ?? Buffer.allocUnsafeSlow(pieceSize(this.metainfo, 0));
    const bytes = buffer.subarray(0, pieceSize(this.metainfo, index));
    const piece = new OpenPiece<Peer>(index, bytes, spansOf(this.metainfo, index).at(-1)?.end ?? 0);
    this.#open.add(piece);
    this.needs.withPeers.add(index);
    return piece;
  }
}

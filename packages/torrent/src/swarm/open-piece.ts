import { sha1 } from "../meta/pieces.js";

/** The size of a request. Peers may refuse larger ones. */
const BLOCK_BYTES = 16 * 1024;

export interface Block<Peer> {
  readonly offset: number;
  readonly length: number;
  /** Those whose answer is awaited. */
  readonly asked: Set<Peer>;
  /** When the first of them was asked. */
  askedAtMs: number;
  sender: Peer | undefined;
}

/** A piece that is being gathered in memory, and who sent each part of it. */
export class OpenPiece<Peer> {
  readonly blocks: Block<Peer>[] = [];
  /** The only peer that may be asked, once the piece is in dispute. */
  #owner: Peer | undefined;
  #unasked: Block<Peer>[] = [];
  #missingBlocks = 0;
  /** What several peers sent for a copy that was bad, to compare with the good one. */
  #evidence: Array<{ block: Block<Peer>; sender: Peer; digest: Buffer }> = [];

  /** The bytes from `wantedBytes` on are padding, which is zeros and is not fetched. */
  constructor(
    readonly index: number,
    readonly bytes: Buffer,
    wantedBytes: number,
  ) {
    for (let offset = 0; offset < wantedBytes; offset += BLOCK_BYTES) {
      const length = Math.min(BLOCK_BYTES, bytes.length - offset);
      this.blocks.push({ offset, length, asked: new Set(), askedAtMs: 0, sender: undefined });
    }
    bytes.fill(0, wantedBytes);
    this.#restart();
  }

  /** It came out bad from several peers, so one alone must send it. */
  get isDisputed(): boolean {
    return this.#evidence.length > 0;
  }

  get isWhole(): boolean {
    return this.#missingBlocks === 0;
  }

  get isAbandoned(): boolean {
    return !this.isWhole && this.#unasked.length === this.#missingBlocks;
  }

  /** A block that nobody has been asked for. */
  take(peer: Peer): Block<Peer> | undefined {
    if (this.isDisputed) this.#owner ??= peer;
    return (this.#owner ?? peer) === peer ? this.#unasked.pop() : undefined;
  }

  giveBack(block: Block<Peer>): void {
    if (!block.sender && block.asked.size === 0) this.#unasked.push(block);
    if (this.#owner && this.isAbandoned) this.#restart();
  }

  fill(block: Block<Peer>, bytes: Uint8Array, sender: Peer): void {
    this.bytes.set(bytes, block.offset);
    block.sender = sender;
    this.#missingBlocks--;
  }

  /** Starts a whole, bad piece over. Returns the peer to blame, if there was only one. */
  reject(): Peer[] {
    const senders = [...new Set(this.blocks.map(({ sender }) => sender as Peer))];
    if (senders.length > 1) {
      this.#evidence = this.blocks.map((block) => ({
        block,
        sender: block.sender as Peer,
        digest: this.#digest(block),
      }));
    }
    this.#restart();
    return senders.length === 1 ? senders : [];
  }

  /** Of a whole, good piece: the peers that had sent other bytes for it. */
  liars(): Peer[] {
    const lies = this.#evidence.filter(({ block, digest }) => !digest.equals(this.#digest(block)));
    return [...new Set(lies.map(({ sender }) => sender))];
  }

  #restart(): void {
    for (const block of this.blocks) block.sender = undefined;
    this.#unasked = this.blocks.toReversed();
    this.#missingBlocks = this.blocks.length;
    this.#owner = undefined;
  }

  #digest({ offset, length }: Block<Peer>): Buffer {
    return sha1(this.bytes.subarray(offset, offset + length));
  }
}

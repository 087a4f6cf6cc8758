/** The pieces that a torrent still lacks. Peers and web seeds both work on them, and the first good copy counts. */
export class Needs {
  /** Those that peers, or a web seed, are working on. The other leaves them until it has nothing else to do. */
  readonly withPeers = new Set<number>();
  readonly withWebSeeds = new Set<number>();
  readonly #missing: Set<number>;
  #unstored: number;

  constructor(
    missing: readonly number[],
    private readonly write: (piece: number, bytes: Buffer) => Promise<void>,
    private readonly onDone: () => void,
  ) {
    this.#missing = new Set(missing);
    this.#unstored = missing.length;
  }

  /** In order. */
  get missing(): ReadonlySet<number> {
    return this.#missing;
  }

  /** Takes a verified piece. Its bytes may be reused once this resolves. */
  async store(piece: number, bytes: Buffer): Promise<void> {
    if (!this.#missing.delete(piece)) return;
    await this.write(piece, bytes);
    if (--this.#unstored === 0) this.onDone();
  }
}

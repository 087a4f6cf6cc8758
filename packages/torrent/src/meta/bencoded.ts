const [ZERO, NINE, COLON, DICTIONARY, END, INTEGER, LIST] = [0x30, 0x39, 0x3a, 0x64, 0x65, 0x69, 0x6c];

/**
 * One bencoded value (BEP 3), read in place. Decoding a whole torrent into objects can take a hundred times its size,
 * and loses the very bytes that its hash is of. Whatever is malformed, or of another kind, throws a `TypeError`.
 */
export class Bencoded {
  readonly end: number;

  constructor(
    private readonly source: Buffer,
    readonly start = 0,
  ) {
    let at = start;
    let depth = 0;
    do {
      const mark = source[at];
      if (mark === LIST || mark === DICTIONARY) depth++;
      else if (mark === END && depth > 0) depth--;
      else if (mark === INTEGER) at = source.indexOf(END, at);
      else at = endOfString(source, at) - 1;
      if (at++ < 0) throw new TypeError("Cut short.");
    } while (depth > 0);
    this.end = at;
  }

  /** As it was written. */
  get raw(): Buffer {
    return this.source.subarray(this.start, this.end);
  }

  get isString(): boolean {
    return (this.source[this.start] as number) <= NINE;
  }

  get isList(): boolean {
    return this.source[this.start] === LIST;
  }

  bytes(): Buffer {
    return this.source.subarray(this.#startOfString(), this.end);
  }

  text(encoding: "utf8" | "latin1" = "utf8"): string {
    return this.source.toString(encoding, this.#startOfString(), this.end);
  }

  /** NaN for a value of another kind. */
  number(): number {
    return this.source[this.start] === INTEGER
      ? Number(this.source.toString("latin1", this.start + 1, this.end - 1))
      : NaN;
  }

  items(): Generator<Bencoded> {
    return this.#inside(LIST);
  }

  /** The values of a dictionary's keys that are among `keys`. */
  fields<Key extends string>(keys: readonly Key[]): Partial<Record<Key, Bencoded>> {
    const fields: Partial<Record<Key, Bencoded>> = {};
    let key: Key | undefined;
    for (const each of this.#inside(DICTIONARY)) {
      if (key !== undefined && keys.includes(key)) fields[key] = each;
      key = key === undefined ? (each.text("latin1") as Key) : undefined;
    }
    return fields;
  }

  *#inside(kind: number): Generator<Bencoded> {
    if (this.source[this.start] !== kind) throw new TypeError("Another kind of value.");
    for (let at = this.start + 1; at < this.end - 1; ) {
      const value = new Bencoded(this.source, at);
      at = value.end;
      yield value;
    }
  }

  #startOfString(): number {
    if (!this.isString) throw new TypeError("Not a string.");
    let at = this.start;
    while (this.source[at++] !== COLON);
    return at;
  }
}

function endOfString(source: Buffer, start: number): number {
  let at = start;
  let length = 0;
  for (let digit = source[at] ?? 0; digit >= ZERO && digit <= NINE; digit = source[++at] ?? 0) {
    length = length * 10 + digit - ZERO;
  }
  if (at === start || source[at] !== COLON || at + length >= source.length) throw new TypeError("Not a string.");
  return at + 1 + length;
}

import zlib from "node:zlib";
import { errnoOf } from "@dl/paths-errors";
import { CHUNK_BYTES, chunksOf } from "../byte-reader.js";
import { bunzip2, type Decoder, inflate, inflate64, unxz, unzstd } from "../decoders/index.js";
import { asDamage, cutShort, damaged, malformed, refused } from "../errors.js";
import type { ArchiveBytes, Body } from "../member.js";
import type { ZipEntry } from "./directory.js";
import { WRAP } from "./end.js";
import { HEADER_BYTES, isHeaderOf } from "./header.js";

const [STORED, DEFLATED] = [0, 8];
const DECODERS: Record<number, Decoder> = {
  0: (input) => input,
  8: inflate,
  9: inflate64,
  12: bunzip2,
  93: unzstd,
  95: unxz,
};
const OTHER_METHODS: Record<number, string> = { 14: "LZMA", 98: "PPMd" };
const MOST_DEFLATION = 1032;
/** Below this, a trip to the thread pool costs more than inflating. */
const POOLED_BYTES = 32 * 1024;

export interface Stored extends ZipEntry {
  /** For messages. */
  name: string;
}

export function checkMethod({ name, method }: Stored): void {
  if (!DECODERS[method]) throw refused(`${name} is compressed with ${OTHER_METHODS[method] ?? `method ${method}`}`);
}

export function isSmall({ method, size, packedSize }: Stored): boolean {
  return Math.max(size, packedSize) <= CHUNK_BYTES && (method === STORED || method === DEFLATED);
}

/** Reads members' bytes, a chunk at a time where they follow one another, and checks them. One call at a time. */
export class Contents {
  #start = 0;
  #chunk: Buffer = Buffer.alloc(0);

  constructor(private readonly source: ArchiveBytes) {}

  /** For a small member. Resolves once it has been read, while it may still be inflating. */
  async begin(stored: Stored): Promise<{ whole: Promise<Buffer> }> {
    const packed = await this.#read(await this.#dataStart(stored), stored.packedSize);
    const whole = unpackSmall(stored, packed);
    // It is awaited in its turn, unless an earlier member has failed.
    whole.catch(() => {});
    return { whole };
  }

  async stream(stored: Stored): Promise<Body> {
    const start = await this.#dataStart(stored);
    return unpackLarge(stored, chunksOf(this.source, start, start + stored.packedSize));
  }

  async #dataStart({ name, rawName, offset }: Stored): Promise<number> {
    const header = await this.#read(offset, HEADER_BYTES + rawName.length);
    if (!isHeaderOf(rawName, header)) throw malformed(`${name} is not where its directory says`);
    return offset + header.length + header.readUInt16LE(28);
  }

  async #read(start: number, length: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    for (let at = start; at < start + length; at += (pieces.at(-1) as Buffer).length) {
      if (at < this.#start || at >= this.#start + this.#chunk.length) {
        // Reading ahead is wasted on members that are scattered.
        const isNear = at >= this.#start && at < this.#start + this.#chunk.length + POOLED_BYTES;
        this.#chunk = await this.source.read(at, isNear ? CHUNK_BYTES : Math.max(POOLED_BYTES, start + length - at));
        this.#start = at;
        if (this.#chunk.length === 0) throw cutShort();
      }
      pieces.push(this.#chunk.subarray(at - this.#start, start + length - this.#start));
    }
    return pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
  }
}

async function unpackSmall(stored: Stored, packed: Buffer): Promise<Buffer> {
  const { method, size } = stored;
  const options = { chunkSize: Math.max(64, size + 1), maxOutputLength: size + 1 };
  try {
    const inflater = size < POOLED_BYTES ? zlib.inflateRawSync : inflateOnPool;
    const bytes = method === STORED || packed.length === 0 ? packed : await inflater(packed, options);
    check(stored, bytes.length, zlib.crc32(bytes));
    return bytes;
  } catch (error) {
    if (errnoOf(error) === "ERR_BUFFER_TOO_LARGE") check(stored, Infinity, 0);
    throw asDamage(error);
  }
}

/** In one trip, where `zlib.inflateRaw` takes two. It gives only the first chunk, so that must have room for all. */
function inflateOnPool(packed: Buffer, options: zlib.ZlibOptions): Promise<Buffer> {
  const stream = zlib.createInflateRaw({ ...options, flush: zlib.constants.Z_FINISH });
  return new Promise<Buffer>((resolve, reject) => {
    stream.on("data", resolve).on("error", reject);
    stream.write(packed, (error) => (error ? reject(error) : resolve(stream.read() ?? Buffer.alloc(0))));
  }).finally(() => stream.destroy());
}

async function* unpackLarge(stored: Stored, packed: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  // macOS keeps only the low 32 bits of a size.
  const possible = stored.packedSize * (stored.method === DEFLATED ? MOST_DEFLATION : 1);
  const most = possible >= WRAP ? Math.max(possible, stored.size) : stored.size;
  let [length, crc32] = [0, 0];
  try {
    for await (const chunk of (DECODERS[stored.method] as Decoder)(packed)) {
      length += chunk.length;
      if (length > most) break;
      if (chunk.length > 0) crc32 = zlib.crc32(chunk, crc32);
      yield chunk;
    }
  } catch (error) {
    throw asDamage(error);
  }
  check(stored, length, crc32);
}

function check(stored: Stored, size: number, crc32: number): void {
  if ((size !== stored.size && size % WRAP !== stored.size) || crc32 !== stored.crc32)
    throw damaged(`${stored.name} does not match its size and CRC-32`);
}

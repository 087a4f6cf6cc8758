// Where each frame of a zstd stream ends (RFC 8878), which its decoders need to be told: the program refuses the zeros
// that bsdtar adds in a pipe, and Node's stops after the first frame and does not notice a cut.
import { ByteReader } from "../byte-reader.js";
import { malformed } from "../errors.js";

const [FRAME, SKIPPABLE] = [0xfd2fb528, 0x184d2a5];
const RUN_BLOCK = 1;

/** Each frame is to be read to its end before the next is asked for. */
export async function* framesOf(input: AsyncIterable<Buffer>): AsyncGenerator<AsyncIterable<Buffer>> {
  const reader = new ByteReader(input[Symbol.asyncIterator]());
  for (let mark = await reader.upTo(4); mark.length > 0; mark = await reader.upTo(4)) {
    const number = mark.length === 4 ? mark.readUInt32LE() : undefined;
    if (number === FRAME) yield frameAfter(mark, reader);
    else if (number !== undefined && number >>> 4 === SKIPPABLE) {
      const length = (await reader.exactly(4)).readUInt32LE();
      await reader.skipTo(reader.position + length);
    } else if (mark.some((byte) => byte !== 0)) throw malformed("something other than zstd follows its last frame");
  }
}

async function* frameAfter(mark: Buffer, reader: ByteReader): AsyncGenerator<Buffer> {
  const descriptor = await reader.exactly(1);
  const flags = descriptor.readUInt8();
  const isOneSegment = (flags & 0x20) !== 0;
  const sizeBytes = flags >> 6 === 0 ? Number(isOneSegment) : 1 << (flags >> 6);
  const rest = await reader.exactly(Number(!isOneSegment) + ((1 << (flags & 3)) >> 1) + sizeBytes);
  yield Buffer.concat([mark, descriptor, rest]);
  for (let isLast = false; !isLast; ) {
    const header = await reader.exactly(3);
    const block = header.readUIntLE(0, 3);
    isLast = (block & 1) !== 0;
    const length = ((block >> 1) & 3) === RUN_BLOCK ? 1 : block >> 3;
    yield Buffer.concat([header, await reader.exactly(length + (isLast && flags & 4 ? 4 : 0))]);
  }
}

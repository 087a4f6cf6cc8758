declare module "unbzip2-stream/lib/bit_iterator.js" {
  export default function bitsOf(nextChunk: () => Buffer | undefined): { bytesRead: number };
}

declare module "unbzip2-stream/lib/bzip2.js" {
  const bzip2: {
    /** Gives the stream's level, from 1 to 9. */
    header(bits: object): number;
    /** Decodes one block, and gives the stream's CRC so far, or null at its end. */
    decompress(bits: object, put: (byte: number) => void, work: Int32Array, size: number, crc: number): number | null;
  };
  export default bzip2;
}

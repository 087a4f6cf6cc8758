// A file's format is told by its first bytes, since servers and people often leave one under another's name.
import { ByteReader, chunksOf, sipsOf } from "./byte-reader.js";
import { decoderFor } from "./decoders/index.js";
import { asDamage, malformed } from "./errors.js";
import { checkExpansion } from "./limits.js";
import type { ArchiveBytes } from "./member.js";
import { isHeader } from "./tar/records.js";
import { BLOCK_BYTES } from "./tar/sparse.js";
import { holdsTar } from "./tar/tar.js";

/** `compressed` is with gzip, zstd, xz or bzip2, and may hold a tar. `other` is for `readWithBsdtar`. */
export type Format = "tar" | "zip" | "compressed" | "other";

const ZIP = /^504b(0304|0506|0708|3030)/;
const SEVEN_ZIP_OR_RAR = /^(377abcaf271c|526172211a07)/;
/** lz4, lzip, lzop, lzma and compress. */
const RARE_COMPRESSION = /^(04224d18|02214c18|4c5a4950|894c5a4f|5d0000|1f9d)/;

const startOf = (source: ArchiveBytes): Promise<Buffer> => new ByteReader(sipsOf(source)).upTo(BLOCK_BYTES);

export async function formatOf(source: ArchiveBytes): Promise<Format | undefined> {
  const start = await startOf(source);
  const hex = start.toString("hex", 0, 6);
  // A first member's name may begin like anything else.
  if (isHeader(start)) return "tar";
  if (ZIP.test(hex)) return "zip";
  if (decoderFor(start)) return "compressed";
  return SEVEN_ZIP_OR_RAR.test(hex) || RARE_COMPRESSION.test(hex) ? "other" : undefined;
}

/** For a file whose name does not say. Undefined unless it surely is an archive. */
export async function extensionOf(source: ArchiveBytes): Promise<string | undefined> {
  const [format, start] = [await formatOf(source), await startOf(source)];
  if (format === "compressed") return (await holdsTar(source)) ? `tar.${decoderFor(start)?.extension}` : undefined;
  if (format !== "other") return format;
  if (!SEVEN_ZIP_OR_RAR.test(start.toString("hex", 0, 6))) return undefined;
  return start.toString("latin1", 0, 3) === "Rar" ? "rar" : "7z";
}

/** The content of a `compressed` file of this size. Trust none of it until the last has come without an error. */
export async function* decompress(source: ArchiveBytes, size: number): AsyncGenerator<Buffer> {
  const decoder = decoderFor(await startOf(source));
  if (!decoder) throw malformed("it is not compressed with gzip, zstd, xz or bzip2");
  let length = 0;
  try {
    for await (const chunk of decoder.decode(chunksOf(source))) {
      length += chunk.length;
      checkExpansion(length, size);
      yield chunk;
    }
  } catch (error) {
    throw asDamage(error);
  }
}

export { checkBsdtar, readWithBsdtar } from "./bsdtar.js";
export { chunksOf } from "./byte-reader.js";
export { decompress, extensionOf, type Format, formatOf } from "./formats.js";
export { checkCount, checkExpansion } from "./limits.js";
export type { ArchiveBytes, Body, FileMember, Member, UnpackOptions } from "./member.js";
export { isHole } from "./tar/sparse.js";
export { newTally, readTar, type TarOptions } from "./tar/tar.js";
export { TAIL_BYTES } from "./zip/directory.js";
export { Zip, type ZipTotals } from "./zip/zip.js";

export { checkBsdtar, readWithBsdtar } from "./bsdtar.js";
export { chunksOf } from "./byte-reader.js";
export { decompress, extensionOf, type Format, formatOf } from "./formats.js";
export { checkCount, checkExpansion } from "./limits.js";
export type { Body, FileMember, Member, Source, UnpackOptions } from "./member.js";
export { isHole } from "./tar/sparse.js";
export { newTally, readTar, type TarOptions } from "./tar/tar.js";
export { TAIL_BYTES } from "./zip/directory.js";
export { type Survey, Zip } from "./zip/zip.js";

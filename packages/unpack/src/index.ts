export { checkBsdtar, readWithBsdtar } from "./bsdtar.js";
export { decompress, extensionOf, type Format, formatOf } from "./formats.js";
export type { ArchiveBytes, Body, FileMember, Member, UnpackOptions } from "./member.js";
export { isHole } from "./tar/sparse.js";
export { readTar, type TarOptions } from "./tar/tar.js";
export { Zip, type ZipTotals } from "./zip/zip.js";

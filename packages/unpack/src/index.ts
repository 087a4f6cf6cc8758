export { checkExpansion } from "./limits.js";
export type { Body, FileMember, Member, Source, UnpackOptions } from "./member.js";
export { readTar, type TarOptions } from "./tar/tar.js";
export { TAIL_BYTES } from "./zip/directory.js";
export { type Survey, Zip } from "./zip/zip.js";

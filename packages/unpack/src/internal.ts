export { chunksOf } from "./byte-reader.js";
export * from "./index.js";
export { checkCount, checkExpansion } from "./limits.js";
export { newTally } from "./tar/tar.js";
export { TAIL_BYTES } from "./zip/directory.js";

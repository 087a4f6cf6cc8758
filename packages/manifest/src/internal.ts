export { isClearsigned, uncheckedSignature } from "./checksums/lines.js";
export { digestInFragment, strongerOf } from "./checksums/pins.js";
export { DIGEST_NAMES, LINE_OPTIONS } from "./formats/line-options.js";
export * from "./index.js";
export { listOfLines } from "./list.js";
export { isLockListing, LOCK_LISTING } from "./lock/listing.js";
export { FingerprintMap } from "./names/fingerprint-map.js";
export type { StructuredLine } from "./structured-lines.js";
export { unpackSettingsOf } from "./unpack-settings.js";

export { type Checksum, type ChecksumAlgorithm, checksumAlgorithmOf, parseChecksum } from "./checksum.js";
export { classifyHttpStatus, errnoOf, toDownloadError } from "./classify.js";
export { isContained, type ResolveDirectoryOptions, resolveDirectory } from "./containment.js";
export { basicCredentials } from "./credentials.js";
export {
  DOWNLOAD_ERROR_CODES,
  DownloadError,
  type DownloadErrorCode,
  type DownloadErrorOptions,
  isDownloadError,
} from "./download-error.js";
export { filenameFromUrl, type SanitizeOptions, sanitizeFilename, splitExtension } from "./filename.js";
export { expandHome } from "./home.js";
export { originOf } from "./origin.js";
export { isCredentialHeader, printable, redactText, redactUrl } from "./redact.js";
export { numberedName, ownerOfSidecar } from "./rival-names.js";
export { type Sidecars, sidecarsOf } from "./sidecars.js";
export { lstatOf, statOf } from "./stats.js";
export { isReservation, markReserved, releaseReservation, type UniquePathOptions, uniquePath } from "./unique-path.js";
export { parseDownloadUrl, parseHttpUrl } from "./url.js";

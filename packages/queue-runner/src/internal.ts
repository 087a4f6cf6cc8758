export { readChecksumFile } from "@dl/manifest";
export { digestOf, isTorrent } from "@dl/queue-store/internal";
export { unlistedFolderOf } from "@dl/resolve/internal";
export { isFileUrl } from "./adding/list-inputs.js";
export * from "./index.js";
export { discardPartial, torrentBytesAt } from "./partials.js";

export { relocatorFor } from "./authorizers.js";
export { blobKeyAt } from "./blob-key.js";
export { isHubAddress, namesOtherServers, takesEndpoint } from "./classify.js";
export { parseHubAddress } from "./hub/address.js";
export * from "./index.js";
export { unlistedFolderOf } from "./listing.js";
export { isMagnet } from "./schemes.js";
export { seriesPaths } from "./series.js";
export type { Relocate } from "./source.js";

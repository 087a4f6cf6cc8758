export { SCHEMES } from "@dl/paths-errors";
export { type AuthorizerOptions, authorizerFor, createLinkAuthorizers, relocatorFor } from "./authorizers.js";
export {
  type ClassifyOptions,
  classify,
  isHubAddress,
  type Kind,
  namesManyFiles,
  serviceOf,
  takesEndpoint,
} from "./classify.js";
export { createFilter, type Filter, type Globs } from "./filter.js";
export { parseHubAddress } from "./hub/address.js";
export { type Listing, type ListingOptions, openListing, openMetalink, unlistedFolderOf } from "./listing.js";
export { isMagnet, isRemote } from "./schemes.js";
export { seriesPaths } from "./series.js";
export type {
  Authorize,
  Fetch,
  FetchOptions,
  FolderItem,
  ListedEntry,
  Relocate,
  Repository,
  ServiceOptions,
  ServiceReply,
} from "./source.js";

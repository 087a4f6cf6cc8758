export { authorizerFor, createLinkAuthorizers } from "./authorizers.js";
export { type ClassifyOptions, classify, isRemote, type Kind, namesManyFiles, SCHEMES, serviceOf } from "./classify.js";
export { createFilter, type Filter, type Globs } from "./filter.js";
export { type Listing, type ListingOptions, openListing, openMetalink } from "./listing.js";
export type {
  Authorize,
  Fetch,
  FetchOptions,
  FolderItem,
  Reply,
  Repository,
  ServiceOptions,
  SourceEntry,
} from "./source.js";

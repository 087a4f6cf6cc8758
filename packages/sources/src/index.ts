export { DownloadError, SCHEMES } from "@dl/paths-errors/internal";
export { type AuthorizerOptions, authorizerFor, createLinkAuthorizers } from "./authorizers.js";
export { type ClassifyOptions, classify, type Kind, namesManyFiles, serviceOf } from "./classify.js";
export { createFilter, type Filter, type Globs } from "./filter.js";
export { type Listing, type ListingOptions, openListing, openMetalink } from "./listing.js";
export { isRemote } from "./schemes.js";
export type {
  Authorization,
  Authorize,
  Fetch,
  FetchOptions,
  FolderItem,
  ListedEntry,
  Repository,
  ServiceOptions,
  ServiceReply,
} from "./source.js";

export { createFilter, type Filter, type Globs } from "./filter.js";
export {
  authorizerFor,
  type Listing,
  type ListingOptions,
  namesManyFiles,
  openListing,
  openMetalink,
} from "./listing.js";
export type { Authorize, Fetch, FetchOptions, FolderItem, Reply, ServiceOptions, SourceEntry } from "./source.js";

import type { Checksum, DownloadError } from "@dl/paths-errors";
import type { Filter } from "./filter.js";

/** One file that an address names. It holds no token, so it can be stored. */
export interface SourceEntry {
  /** Relative to the address, exactly as the service spells it. It may hold `..`, so make it safe before writing. */
  path: string;
  /** Pass it through `authorize` just before it is requested. */
  url: string;
  /** Identifies the file across runs, whatever the signature, commit or mirror in `url`. */
  key: string;
  /** An address of this file alone, where `url` would not do without a token. */
  address?: string;
  /** Exact, in bytes. */
  size?: number;
  /** A size that may be rounded or out of date, for totals only. */
  sizeHint?: number;
  checksum?: Checksum;
  /** Changes whenever the file does. */
  version?: string;
  /** `version` is only a date and a size, so it can miss a change made within the same minute. */
  isVersionRough?: boolean;
  mirrors?: readonly string[];
  /** The server is S3, where the ETag of a plain object is its MD5. */
  etagIsMd5?: boolean;
}

export interface FetchOptions {
  method?: "GET" | "HEAD";
  headers?: Record<string, string>;
  maxBytes: number;
  followRedirects?: boolean;
  /** When it says no, the body is left empty. */
  wantsBody?: (status: number, headers: Headers) => boolean;
  signal?: AbortSignal;
}

export interface Reply {
  /** After redirects. */
  url: string;
  status: number;
  headers: Headers;
  body: Buffer;
}

/** Reads a small document. A final 3xx or 4xx is returned, not thrown. A downloader's `read` is one. */
export type Fetch = (url: string, options: FetchOptions) => Promise<Reply>;

/** A name in a folder of a protocol that lists folders itself, as FTP does. */
export interface FolderItem {
  name: string;
  /** The name as a URL spells it, since it need not be UTF-8. */
  segment: string;
  /** An `unknown` one is a line that could not be read. */
  kind: "file" | "folder" | "link" | "unknown";
  size?: number | undefined;
  /** The date as the server lists it. */
  modified?: string | undefined;
  /** Where a link points, as a URL spells it. For the item `.`, where the folder really is. */
  target?: string | undefined;
}

/** Adds the service's token or signature to a URL that is the service's own, and nothing to any other. */
export type Authorize = (url: string) => { url: string; headers: Record<string, string> };

export interface ServiceOptions {
  /** Takes the place of the service's usual server. */
  endpoint?: string | undefined;
  /** Where tokens and endpoints are looked up. Default `process.env`. */
  env?: NodeJS.ProcessEnv | undefined;
}

export interface Settings {
  /** With no slash at the end. */
  endpoint: string | undefined;
  env: NodeJS.ProcessEnv;
  /** The source of another address, if it has one. */
  sourceOf(address: string): Promise<Source> | undefined;
}

export interface Context extends Settings {
  fetch(url: string, options?: Omit<FetchOptions, "maxBytes" | "signal">): Promise<Reply>;
  list(url: string): Promise<FolderItem[]>;
  /** Entries are filtered for a source. It only has to keep out of the folders that this does not enter. */
  filter: Filter;
  /** Says that part of the listing is missing. The rest goes on. */
  problem(error: DownloadError): void;
  note(message: string): void;
}

/** What a source knows of an address once the service has answered. */
export interface Expansion {
  /** The same for every spelling and revision of the address, and free of secrets. */
  id: string;
  /** What a folder of its files would be called. */
  name: string;
  /** The server that the user's own credentials are meant for, if there is one. */
  origin?: string;
  isSingleFile?: boolean;
  /** The address turned out to be an ordinary URL of one file. */
  isPlainUrl?: boolean;
  /** The service is built for bulk transfers of large files. */
  isBulkService?: boolean;
  /** What to do when a file is refused. */
  accessHint?: string;
  /** In batches, since awaiting each of a million entries at every layer is slow. */
  batches: AsyncIterable<readonly SourceEntry[]> | Iterable<readonly SourceEntry[]>;
}

/** The module of one service. */
export interface Source {
  /** Throws if the address names nothing. */
  expand(address: string, context: Context): Promise<Expansion>;
  authorizer?(address: string, settings: Settings): Promise<Authorize | undefined> | Authorize;
}

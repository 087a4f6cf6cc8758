import type { Entry } from "@dl/manifest";
import type { DownloadError } from "@dl/paths-errors";
import type { Filter } from "./filter.js";

/**
 * One file that an address names. It holds no token, so it can be stored. Its `path` is relative to the address and
 * exactly as the service spells it, so it may hold `..`.
 */
export type ListedEntry = Entry & { key: string };

export interface FetchOptions {
  method?: "GET" | "HEAD";
  headers?: Record<string, string>;
  authorize?: Authorize;
  maxBytes: number;
  followRedirects?: boolean;
  /** When it says no, the body is left empty. */
  wantsBody?: (status: number, headers: Headers) => boolean;
  signal?: AbortSignal;
  /** That of the files, since a listing may run to its end before any of them is asked for. */
  pace?: ListedEntry["pace"];
}

export interface ServiceReply {
  /** After redirects. */
  url: string;
  status: number;
  headers: Headers;
  body: Buffer;
  /** The name that a download of it would get. */
  filename?: string;
  /** For a refusal, the server's own words. */
  reason?: string | undefined;
  /** For a 401, what is known to be wrong with the login. */
  loginAdvice?: string | undefined;
}

/** Reads a small document. A final 3xx or 4xx is returned, not thrown. A downloader's `read` is one. */
export type Fetch = (url: string, options: FetchOptions) => Promise<ServiceReply>;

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

/** How to ask for one URL. */
export interface Authorization {
  url: string;
  headers: Record<string, string>;
  /** They were got in exchange for the user's own login, and take its place. */
  replacesLogin?: boolean;
  /** Is told of a refusal, with any Basic header that was sent, and says whether to authorize and ask once more. */
  onRefused?(refusal: {
    status: number;
    reason: string | undefined;
    login?: string | undefined;
  }): boolean | Promise<boolean>;
}

/**
 * Adds the service's token or signature to a URL that is the service's own, and nothing to any other. It is meant for a
 * job's `authorize`, and may have to ask a program or the service first.
 */
export type Authorize = (url: string) => Authorization | Promise<Authorization>;

export interface ServiceOptions {
  /** Takes the place of the service's usual server. */
  endpoint?: string | undefined;
  /** Where tokens and endpoints are looked up. Default `process.env`. */
  env?: NodeJS.ProcessEnv | undefined;
  /** The AWS profile. It wins over keys in the environment. */
  profile?: string | undefined;
  /** Ask S3 anonymously, whatever keys there are. */
  noSignRequest?: boolean | undefined;
}

/** All that it takes to tell whose a link is. */
export interface Servers {
  endpoint: string | undefined;
  env: NodeJS.ProcessEnv;
}

/** What is wanted of a listing. A service ignores what does not bear on it. */
export interface ListingChoices {
  /** The branch, tag or commit of a hub repository whose address names none. */
  revision?: string | undefined;
  /** Take FTP links that lead elsewhere on the server. */
  followLinks?: boolean | undefined;
  /** What the listing lacks is to be deleted. */
  deletes?: boolean | undefined;
  /** Give the entries in the same order each time, though that makes the listing slower. */
  isInOrder?: boolean | undefined;
  /** Give entries a `pinnedUrl` even where that makes the listing slower, as S3's versions do. */
  pins?: boolean | undefined;
}

/** Where a listing lies in a Hugging Face repository. */
export interface Repository {
  type: "model" | "dataset" | "space";
  /** `owner/name`. */
  id: string;
  /** The branch, tag or commit that was asked for. */
  revision: string;
  /** What an entry's path lacks of its path in the repository: empty, or ending in a slash. */
  folder: string;
}

/** Here `endpoint` has no slash at the end. */
export interface SourceSettings extends Servers, Pick<ServiceOptions, "profile" | "noSignRequest"> {
  /** The source of another address, if it has one. */
  sourceOf(address: string): Promise<Source> | undefined;
}

export interface RequestOptions extends Omit<FetchOptions, "maxBytes" | "signal"> {
  /** It only asks whose an address is, and so carries none of the user's headers. */
  isLookup?: boolean;
}

/** What an authorizer has to work with. */
export interface AuthorizerContext extends SourceSettings {
  fetch(url: string, options?: RequestOptions): Promise<ServiceReply>;
  note(message: string): void;
  isFromLock?: boolean | undefined;
}

export interface Context extends AuthorizerContext, ListingChoices {
  /** The same that the listing's files will have. */
  authorize: Authorize;
  list(url: string): Promise<FolderItem[]>;
  /** Entries are filtered for a source. It only has to keep out of the folders that this does not enter. */
  filter: Filter;
  /** Says that part of the listing is missing: something in or below `folder`, or else anywhere. The rest goes on. */
  problem(error: DownloadError, folder?: string): void;
  /** Says that a folder was not listed, though that is no fault. The reason becomes a note. */
  passOver(folder: string, reason?: string): void;
}

/** What a source knows of an address once the service has answered. */
export interface Expansion {
  /** The same for every spelling and revision of the address, and free of secrets. */
  id: string;
  /** What a folder of its files would be called. */
  name: string;
  /** Its paths are those of a store that many addresses share, which a folder for each would hide them from. */
  isOfStore?: boolean;
  /** The server that the user's own credentials are meant for, if there is one. */
  origin?: string;
  isSingleFile?: boolean;
  /** The address turned out to be an ordinary URL of one file. */
  isPlainUrl?: boolean;
  /** `bulk` for a service that is built for large transfers, and `gentle` for a server that crawling is hard on. */
  pace?: ListedEntry["pace"];
  revision?: string;
  repository?: Repository;
  /** What to do when a file is refused. */
  accessHint?: string;
  /** In batches, since awaiting each of a million entries at every layer is slow. */
  batches: AsyncIterable<readonly ListedEntry[]> | Iterable<readonly ListedEntry[]>;
}

/** The module of one service. */
export interface Source {
  /** Throws if the address names nothing. */
  expand(address: string, context: Context): Promise<Expansion>;
  /** Without one, a login in the address is all that its URLs get. */
  authorizer?(address: string, access: AuthorizerContext): Promise<Authorize | undefined> | Authorize;
  /** Undefined unless the user has set a server of their own for the service. */
  relocator?(settings: SourceSettings): Relocate | undefined;
}

/** The URL that a stored file has on the user's own server, from its address and the URL that it had. */
export type Relocate = (address: string, url: string) => string;

import type { Entry, ListedSource } from "@dl/manifest";
import type { ResolveSettings } from "@dl/options/internal";
import type { DownloadError } from "@dl/paths-errors";
import type { Downloader } from "@dl/transfer";
import type { GivenEntry } from "./given-entries.js";

/**
 * An address, a URL, the path of a list or a torrent, `-` for standard input, a document, or an entry. Any `Entry` fits
 * the last type, which leaves out the keys that only a reader of lists may set, so that a literal cannot have them.
 */
export type Input = string | Document | GivenEntry | Pick<Entry, keyof Entry & keyof GivenEntry>;

/** A list, a torrent or a Metalink that is already in memory. */
export interface Document {
  name: string;
  bytes: Uint8Array;
  /** Its lines were typed, so each stands for what it would as an argument: a web folder's URL is that folder. */
  isTyped?: boolean;
  /** What has one is an entry. */
  url?: undefined;
}

export interface ResolveRequest extends ResolveSettings {
  /** The folder. By default a lone address gets one named after it, and several get one each. */
  out?: string;
  /** Each address of many files gets a folder of its own within `out`, as several do without it. */
  hasOwnFolders?: boolean;
  /** The one address is this file. */
  file?: OneFile;
  /** In place of `out` and `file`, should the one input turn out to name one file. */
  ifSingle?: { out: string; file: OneFile };
  /** What the one URL has turned out to be. */
  following?: Following;
  /** Servers name the URLs among the inputs, as with `contentDisposition`, unless there is a list too. */
  namesArguments?: boolean;
  /** Whether the folder's disk may be tried, to learn which names it allows. */
  mayWrite?: boolean;
  /** Whether entries should have a `pinnedUrl`, even where that makes a listing slower. */
  pins?: boolean;
  /** The caller will have servers name the unnamed files, so their names here call for no advice. */
  namesLater?: boolean;
  /** Whether `census` will be asked for, which takes memory for every path. */
  takesCensus?: boolean;
  /** The options that come from a config file or the environment. One of those that no input can obey is no fault. */
  fromDefaults?: readonly string[];
  /** For hosts that neither the user nor a service has a number for. */
  usualConnections?: number;
  /** Makes the requests, within its own budgets, in place of one that is made for this run. */
  downloader?: Downloader;
  /** A function is called once the lists on this machine have been read, so that Ctrl-C can end a wait for a pipe. */
  signal?: AbortSignal | (() => AbortSignal);
}

export interface OneFile {
  /** By default its server or its service names it. */
  name?: string;
  mirrors?: readonly string[];
}

/** An argument, a document or a list's line that names files by an address. */
export type Address = Omit<ListedSource, "line"> & {
  line?: number;
  /** These two are as in an entry. */
  input?: number;
  source?: string;
  /** The files that a lock wants of a torrent, by their paths in it. */
  pinned?: ReadonlyMap<string, Entry>;
  /** Where the torrent of a locked magnet link may lie as a file, so that no peer need send it. */
  nearby?: string;
  /** A document's. `address` is then only its name. */
  bytes?: Uint8Array;
  following?: Following;
  /** It is a URL that is wanted only if it is a web folder. */
  mayBeFile?: boolean;
};

/** How to read a URL that was taken for a file, and what to report if that fails too. */
export interface Following {
  as: "folder" | "metalink";
  error: DownloadError;
}

/** Gives a promise when it should be waited for before the next file. */
export type Visit = (entry: Entry) => Promise<void> | undefined;

/** What earlier runs put in the folder, so that each file keeps its path whichever address answers first. */
export interface EarlierPaths {
  /** Whether the entry's path was given to a different file. */
  isAnothers(entry: Entry): boolean;
  /** Whether a listing has given it any file, besides the one that this entry is. */
  hasListed(listing: string, besides?: Entry): boolean;
  /** A torrent's files have its hash as their mark. */
  files(): Iterable<{ path: string; mark?: string }>;
}

export const NO_EARLIER_PATHS: EarlierPaths = { isAnothers: () => false, hasListed: () => false, files: () => [] };

/** Stands for the host of a torrent's files. */
export const TORRENT_HOST = "BitTorrent";

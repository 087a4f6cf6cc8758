import type { Checksum } from "@dl/paths-errors";

/** One file that a list asks for. */
export interface Entry {
  /** Where the list names it, from 1. */
  line: number;
  url: string;
  /** The URL's host, with its port unless that is the default. */
  host: string;
  /** Where it goes: relative, with forward slashes, legal on every system, and shared with no other entry. */
  path: string;
  /** The path that it wanted, if another entry has that. */
  takenPath?: string;
  /** Where it went while only `out` could name a file, if that is elsewhere. Set on request. */
  formerPath?: string;
  /** Whether the list chose the file's name. If not, it comes from the URL. */
  isNamed: boolean;
  /** What stands for the file in a shard and a record, where its URL is one that changes. */
  key?: string;
  mirrors?: readonly string[];
  checksum?: Checksum;
  /** In bytes. */
  size?: number;
  headers?: Readonly<Record<string, string>>;
}

/** A line that cannot be used. The message names the cause and is safe to show. */
export interface Problem {
  line: number;
  message: string;
  /** The line plainly asks for a file, which will be missing. Otherwise it is a title or a stray word. */
  isDownload: boolean;
  /** What such a line asks for, for the list of failures. It may hold secrets. */
  request?: FileRequest;
}

/** A file as a list of failures names it. */
export interface FileRequest extends Pick<Entry, "url" | "key" | "mirrors" | "checksum" | "size" | "headers"> {
  dir?: string;
  out?: string;
  /** What is wrong with one of its details. */
  fault?: string;
}

/** A line that names files by an address with a scheme of its own, such as `hf://`, an FTP folder or a magnet link. */
export interface ListedSource extends Pick<Entry, "line" | "checksum" | "size" | "headers"> {
  address: string;
  /** The folder that it goes in: a safe relative path, or empty. */
  dir: string;
  /** A safe name to take the place of the address's own. */
  out?: string;
}

/** An entry that repeats an earlier one, and is left out. */
export interface Duplicate {
  line: number;
  firstLine: number;
}

/** All that a list holds besides its entries. */
export interface Findings {
  sources: ListedSource[];
  problems: Problem[];
  duplicates: Duplicate[];
  /** What the reader ignored or decided, as sentences that are safe to show. */
  notes: string[];
}

export interface Manifest extends Findings {
  entries: Entry[];
}

export interface ListOptions {
  /** The URL of the folder that relative paths start from. */
  base?: string;
  /** The column of a table that holds the URLs: its name, or its number from 1. */
  urlColumn?: string;
  /** The same for the files' names, digests and sizes. `none` uses no column. */
  nameColumn?: string;
  checksumColumn?: string;
  sizeColumn?: string;
  /** Put each file in the folders of its URL's path. */
  keepPaths?: boolean;
  /** The same, without this many of the first folders. */
  cutDirs?: number;
  /** The URL that the list came from. Its folder is the default `base`. */
  listUrl?: string;
  /** Nothing will be fetched, so a checksum file needs no `base`. Its URLs are then placeholders. */
  isOffline?: boolean;
}

import type { Entry, ListEntry } from "./entry.js";

/** A line that cannot be used. The message names the cause and is safe to show. */
export interface Problem {
  line: number;
  message: string;
  /** The line plainly asks for a file, which will be missing. Otherwise it is a title or a stray word. */
  isDownload: boolean;
  /** What such a line asks for, for the list of failures. It may hold secrets. */
  request?: LineRequest;
}

/** What a line says of its file, or of the files at an address. */
interface Choices
  extends Pick<
    Entry,
    "mirrors" | "checksum" | "size" | "headers" | "unpack" | "staysPacked" | "executable" | "sidecar"
  > {
  /** Globs that choose among the files of a listing. */
  include?: string[];
  exclude?: string[];
  /** The line is a web folder, or another address to be listed, though it reads as the URL of a file. */
  follow?: boolean;
}

/** What a line asks for, as it is written: not yet checked, and not yet named. */
export interface LineRequest extends Pick<Entry, "url" | "key">, Choices {
  dir?: string;
  out?: string;
  /** What is wrong with one of its details. */
  fault?: string;
}

/** A line that stands for the files at an address, such as `hf://`, an FTP folder or a magnet link. */
export interface ListedSource extends Pick<ListEntry, "line">, Choices {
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
  entries: ListEntry[];
}

import type { Checksum } from "@dl/paths-errors";

/** A file that the folder should hold. Plain data, since a long backlog is kept as compressed JSON. */
export interface SyncEntry {
  /** Relative, with forward slashes, and no other entry's. */
  path: string;
  url: string;
  /** What stays the same when the URL is signed anew. Default: the URL without its password and signature. */
  key?: string;
  /** False when the server may name the file, in the folder of `path`. That takes `serverNames` too. */
  isNamed?: boolean;
  mirrors?: readonly string[];
  checksum?: Checksum;
  size?: number;
  headers?: Readonly<Record<string, string>>;
  etagIsMd5?: boolean;
  /** A listing's mark for this version of the file. */
  version?: string;
  /** The mark is only a date and a size, which miss a second change within the same minute. */
  isVersionRough?: boolean;
  /** The listing that has it, which alone may later have it deleted. */
  listing?: string;
  /** Its path in that listing, if that is not `path`. */
  listedAs?: string;
  /** Where an earlier run may have put it. A file there that is the server's is moved, and not fetched again. */
  formerPath?: string;
}

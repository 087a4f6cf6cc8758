import type { Checksum } from "@dl/paths-errors";
import type { UnpackSettings } from "./unpack-settings.js";

/** A file to fetch, from its source to the folder's record. It is plain JSON data. */
export interface Entry {
  url: string;
  /**
   * Where it goes: relative, with forward slashes. Once named, it is legal on every system and no other entry's. In a
   * service's listing it is as the service spells it, and may hold `..`.
   */
  path: string;
  /** What stands for the file in a shard and a record, whatever the signature, commit or mirror in `url`. */
  key?: string;
  /** False when the name only comes from the URL, so that the server may give a better one. */
  isNamed?: boolean;
  /** The URL's host, with its port unless that is the default. */
  host?: string;
  /** Where a list names it or its address, from 1. */
  line?: number;
  /** Which of a run's inputs it came from, from 0. */
  input?: number;
  /** The path that it wanted, if another entry has that. */
  takenPath?: string;
  /** Exact, in bytes. */
  size?: number;
  /** A size that may be rounded or out of date, for totals only. */
  sizeHint?: number;
  checksum?: Checksum;
  mirrors?: readonly string[];
  headers?: Readonly<Record<string, string>>;
  /** A listing's mark, which changes whenever the file does. */
  version?: string;
  /** `version` is only a date and a size, so it can miss a change made within the same minute. */
  isVersionRough?: boolean;
  /** The server is S3, where the ETag of a plain object is its MD5. */
  etagIsMd5?: boolean;
  /** An address of this file alone, where `url` would not do without a token. */
  address?: string;
  /**
   * The list that names it or its address. Absent for what was given by itself, and empty for a list that owns nothing,
   * such as standard input.
   */
  source?: string;
  /** The listing that has it, which may later have it deleted. */
  listing?: string;
  /** Its path in that listing, if that is not `path`. */
  listedAs?: string;
  /** Whether its host is built for many connections, or asks for few. */
  pace?: "bulk" | "gentle";
  /** The same bytes at a fixed commit, generation or version, where `url` is not that already. */
  pinnedUrl?: string;
  /** Files that must be in place before this one is, by their paths from its own folder. */
  needs?: ReadonlyArray<{ path: string; sha256: string }>;
  /** Set for an archive whose members are wanted. */
  unpack?: Unpacking;
  /** An archive that is wanted as it is, even by a run that unpacks the others. */
  staysPacked?: boolean;
  /** Its file, or each file that comes out of it, may be run. */
  executable?: boolean;
  /** For a file with no `checksum`: one that its listing has beside it, such as `NAME.md5`, with that file's mark. */
  sidecar?: { url: string; version?: string; hasNoDigest?: boolean };
  /** What a lock knows of a file of Hugging Face's hub, so that it can go in the hub's cache. */
  hub?: HubPlace;
}

export interface HubPlace {
  /** The branch or tag that led to its commit. */
  revision?: string;
  /** Its hash in git, where the cache knows it by that and not by its SHA-256. */
  blob?: string;
  /** How many files that commit has, if all of it was listed. It tells a lock of the whole from one of a part. */
  files?: number;
}

export interface Unpacking extends UnpackSettings {
  /** The checksum is the user's own, so all of the archive is read, and never only ranges. */
  isWhole?: boolean;
  /** The files that make up the archive when joined, in order. */
  parts?: Entry[];
  /** What a lock says that the archive gives. Any other result is a failure. */
  pinned?: PinnedMember[];
  /** The same for its links. A lock of version 1 does not say, and takes those that the archive has. */
  pinnedLinks?: PinnedLink[];
}

export interface PinnedMember {
  /** Where it lands, relative to the archive's folder. */
  path: string;
  size: number;
  sha256: string;
}

export interface PinnedLink {
  /** As a member's. */
  path: string;
  /** Its target. */
  link: string;
}

/** An entry as a list gives it. */
export type ListEntry = Entry & Required<Pick<Entry, "line" | "host" | "isNamed">>;

import type { Entry, ListedSource, ListOptions } from "@dl/manifest";
import type { Args, checksumFlags, TorrentArgs, TransferArgs } from "@dl/options";
import type { Checksum } from "@dl/paths-errors";
import type { outputFlags } from "../output/reporter.js";

/** Stands for the host of a torrent's files. */
export const TORRENT_HOST = "BitTorrent";

/** What a command asks for, besides its flags. */
export interface SyncRequest {
  /** Addresses, URLs, and the paths of lists. */
  addresses: readonly string[];
  /** By default a lone address gets a folder named after it, and several get one each. */
  out: string | undefined;
  /** For hosts that neither the user nor a service has a number for. */
  connectionsPerHost: number;
  resume?: boolean;
  force?: boolean;
  /** The one address is this file. A different file of its name is a `conflict`, unless `force` is set. */
  file?: OneFile;
  /** In place of `out` and `file`, should the one address turn out to name one file. */
  ifSingle?: { out: string; file: OneFile };
}

export interface OneFile {
  /** By default its server or its service names it. */
  name?: string;
  checksum?: Checksum;
  mirrors?: readonly string[];
}

/** Only a sync writes to the disk, and a plan has no folder. */
export type Purpose = "plan" | "dry-run" | "sync";

export interface AddressArgs {
  endpoint: string | undefined;
  noFollow: boolean;
}

/** The flags that decide which files are meant, and what they are called. */
export interface SelectionArgs extends AddressArgs, ListOptions, TransferArgs, Args<typeof checksumFlags> {
  include: string[];
  exclude: string[];
  list: string[];
  shard?: string | undefined;
  contentDisposition?: boolean;
  skipExisting?: boolean;
  delete?: boolean;
  exec?: string | undefined;
}

export interface SyncArgs extends SelectionArgs, TorrentArgs, Args<typeof outputFlags> {}

/** An argument or a list's line that names files by an address. */
export type Address = Omit<ListedSource, "line"> & { line?: number; mirrors?: readonly string[] };

/** A file of the run. */
export interface Wanted extends Entry {
  isNamed: boolean;
  host: string;
  /** Where a list names it or its address. */
  line?: number;
  /** A size for totals only. */
  sizeHint?: number;
  /** An address of this file alone, where its URL needs a token. */
  address?: string;
}

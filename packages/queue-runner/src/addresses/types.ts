import type { Unpacking } from "@dl/manifest";
import type { DownloadError } from "@dl/paths-errors";
import type { AddRequest } from "@dl/queue-store";

/** What the items of an address have in common. `out` or `suggestedOut` names their folder in `dir`, or the only file. */
export type SharedFields = Omit<AddRequest, "url" | "group" | "listedBy" | "entry" | "synced" | "coverage">;

export interface AddressOptions extends SharedFields {
  include?: readonly string[];
  exclude?: readonly string[];
  /** Takes the place of the service's usual server. */
  endpoint?: string;
  /** Unpacks the archives among its files. */
  unpack?: Unpacking;
  signal?: AbortSignal;
}

/** An address that has been listed and not yet added. */
export interface Listed extends Expansion {
  name: string;
  /** One for each request, or else those of the one torrent. */
  files: Array<{ path: string; size: number | undefined }>;
}

export interface Expansion {
  requests: AddRequest[];
  /** Parts of the listing that failed, so that some files are missing. */
  problems: DownloadError[];
  notes: string[];
}

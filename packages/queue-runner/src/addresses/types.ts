import type { DownloadError } from "@dl/paths-errors";
import type { NewItem } from "@dl/queue-store";

/** What the items of an address have in common. `out` or `suggestedOut` names their folder in `dir`, or the only file. */
export type SharedFields = Omit<NewItem, "url" | "group" | "listedBy">;

export interface AddressOptions extends SharedFields {
  include?: readonly string[];
  exclude?: readonly string[];
  /** Takes the place of the service's usual server. */
  endpoint?: string;
  signal?: AbortSignal;
}

export interface Expansion {
  requests: NewItem[];
  /** Parts of the listing that failed, so that some files are missing. */
  problems: DownloadError[];
  notes: string[];
}

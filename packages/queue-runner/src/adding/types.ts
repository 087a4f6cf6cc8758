import type { Unpacking } from "@dl/manifest";
import type { ResolveSettings } from "@dl/options/internal";
import type { DownloadError } from "@dl/paths-errors";
import type { Addition, AddRequest } from "@dl/queue-store";
import type { Following } from "@dl/resolve";

/** What the items of an address have in common. `out` or `suggestedOut` names their folder in `dir`, or the only file. */
export type SharedFields = Omit<AddRequest, "url" | "group" | "listedBy" | "entry" | "synced" | "coverage">;

export interface AddressOptions extends SharedFields {
  include?: readonly string[];
  exclude?: readonly string[];
  /** How many of the files that those leave are taken. */
  limit?: number;
  /** Takes the place of the service's usual server. */
  endpoint?: string;
  /** Unpacks the archives among its files. */
  unpack?: Unpacking;
  /** Is given each absolute folder that files would go in, and refuses them by throwing. */
  checkFolder?: (folder: string) => void;
  signal?: AbortSignal;
}

export interface InputOptions extends AddressOptions {
  /** The rest of what `@dl/resolve` takes, as a command's flags give it. */
  settings?: Partial<ResolveSettings>;
  /** What the one URL has turned out to be. */
  following?: Following;
}

export interface Expansion {
  requests: AddRequest[];
  /** Parts of the listing that failed, so that some files are missing. */
  problems: DownloadError[];
  notes: string[];
}

/** An address that has been listed and not yet added. */
export interface Listed extends Expansion {
  name: string;
  /** One for each request, or else those of the one torrent. A plain URL has none. */
  files: Array<{ path: string; size: number | undefined }>;
}

/** What some inputs name. Whatever is not on a line of a list has the line 0. */
export interface ListedDocument {
  parts: Array<Listed & { line: number }>;
  /** What will be missing as a whole. `address` is safe to show. */
  problems: Array<{ line: number; address?: string; error: DownloadError }>;
  duplicates: Array<{ line: number; firstLine: number }>;
  notes: string[];
}

/** What came of adding an address. */
export interface Added extends Omit<Expansion, "requests"> {
  additions: Addition[];
  /** A torrent takes files that it did not before. */
  isWidened?: boolean;
  /** The paths of files that were chosen before, and that the address no longer has. Their items have gone. */
  dropped?: string[];
}

/** How a listed file stands with the queue and the disk. */
export interface ListedFileState {
  /** It was chosen before, or else there is no earlier choice that left anything out. */
  isChosen: boolean;
  /** `yours` is a file at its path that is not our untouched download, and `missing` a download that has been deleted. */
  mark?: "queued" | "here" | "unpacked" | "changed" | "yours" | "missing" | "new" | undefined;
}

export interface Review {
  /** One for each of the listing's. */
  files: ListedFileState[];
  /** The paths of earlier downloads that the address no longer has. */
  gone: string[];
}

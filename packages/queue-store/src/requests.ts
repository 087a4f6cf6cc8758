import type { Checksum } from "@dl/paths-errors";
import type { QueueItem } from "./schema.js";

/** What a caller chooses about an item. */
export interface NewItem {
  /** A file's URL, or a magnet link. */
  url: string;
  /** Where the file goes. Without it the server names the file, within `dir`, and no existing file is replaced. */
  out?: string;
  /**
   * In place of `out`, a path that came from a URL, a list or a listing. A file that is there when the item runs is
   * kept: it counts as the download if it has the server's bytes, and otherwise the item takes a numbered name.
   */
  suggestedOut?: string;
  /** It comes from a list that may be added again, so a done item is not checked anew. `suggestedOut` implies it. */
  isListed?: boolean;
  /** The folder that `out` is relative to. Default: the current one. */
  dir?: string;
  checksum?: Checksum;
  /** The length that the file must have. */
  expectedSize?: number;
  mirrors?: readonly string[];
  /** Credentials among them go only to the origin of `url`. They are dropped when the item is done. */
  headers?: Readonly<Record<string, string>>;
  /** Bytes a second for this file alone; 0 for no limit of its own. */
  rate?: number;
  /** At most so many connections for this file; 0 for no limit of its own. */
  connections?: number;
  /** In place of the run's, for this file. */
  retries?: number;
  /** In place of the run's, for this file; 0 for the run's. */
  timeoutSeconds?: number;
  /** A whole number; higher starts first. Default 0. */
  priority?: number;
  paused?: boolean;
  /** Never replace a file: when `out` is taken, on disk or by another item, use `name-2.ext` and so on. */
  keepExisting?: boolean;
  /** What it is shown under, together with the other files of one address. It holds no secret. */
  group?: string;
  listedBy?: QueueItem["listedBy"];
  /** The rest of what a list or a listing says of the file. An archive with `entry.unpack` is always `synced`. */
  entry?: QueueItem["entry"];
  /**
   * `dir` is a synced folder, and `suggestedOut` a path in it. The folder's record decides what becomes of a file that
   * is there: our own is kept or updated, and any other is set aside.
   */
  synced?: boolean;
  /** Takes a web page, or a Metalink, as the file. */
  allowHtml?: boolean;
  allowMetalink?: boolean;
  /** If the URL answers with a folder's index or a Metalink, the files that this names take the item's place. */
  follows?: boolean;
  /** Pauses those files, if they are several. */
  pausesFollowed?: boolean;
  filter?: QueueItem["filter"];
  /** With a magnet link as `url`. An edit replaces only the parts that it gives. */
  torrent?: QueueItem["torrent"];
  /** Fields of the caller's own, stored on the item beside ours. */
  extra?: Readonly<Record<string, unknown>>;
}

/** The fields to replace. A `url` on another origin does not inherit the item's credentials. */
export interface ItemEdit extends Partial<Omit<NewItem, "paused" | "suggestedOut" | "isListed" | "checksum">> {
  /** `null` removes the digest. */
  checksum?: Checksum | null;
}

import type { Entry } from "@dl/manifest";
import * as z from "zod/mini";

export const ITEM_STATUSES = ["queued", "downloading", "done", "failed"] as const;

export type ItemStatus = (typeof ITEM_STATUSES)[number];

const text = z.optional(z.string());
const count = z.optional(z.int().check(z.nonnegative()));
const flag = z.optional(z.boolean());

const fields = {
  id: z.string(),
  url: z.string(),
  /** As typed. Empty until the server has named the file. */
  out: z.string(),
  /** The expected SHA-256, or empty. */
  sha256: z.string(),
  status: z.enum(ITEM_STATUSES),
  /** The folder that `out` is relative to, itself relative to the queue file. By default, the current folder. */
  base: text,
  /** An expected digest of another algorithm, as `md5:<hex>`. */
  checksum: text,
  /** The length that the file must have. */
  expectedSize: count,
  mirrors: z.optional(z.array(z.string())),
  /** Credentials among them go only to the origin of `url`. */
  headers: z.optional(z.record(z.string(), z.string())),
  /** Bytes a second for this file alone. */
  rate: count,
  /** Higher starts first. Default 0. */
  priority: z.optional(z.int()),
  /** A queued item that no run starts. */
  paused: flag,
  /** Never replace a file: take a numbered name instead. */
  keepExisting: flag,
  /** The URL that the partial came from, once `url` has been replaced by a fresh link. */
  resumeFrom: text,
  /** Identifies the partial on its disk, so that it is recognised under the final name after a crash. */
  partialId: text,
  /** The file's length, once known. */
  size: count,
  /** The SHA-256 of the finished file. */
  actualSha256: text,
  /** Why it failed. `keptBytes` is the size of a partial that was kept. */
  error: z.optional(z.looseObject({ code: z.string(), message: z.string(), hint: text, keptBytes: count })),
};

const texts = z.optional(z.array(z.string()));
/** Some of a torrent's files: by index from 0, or by globs. */
const torrentChoice = {
  files: z.optional(z.array(z.int())),
  include: texts,
  exclude: texts,
  /** From a lock: the only files to take, each a path and its SHA-256. */
  pinned: z.optional(z.array(z.tuple([z.string(), z.string()]))),
};

/** What an item has no field of its own for. */
export type EntryDetails = Omit<Entry, "url" | "path" | "size" | "checksum" | "mirrors" | "headers">;

const entry = z.optional(z.custom<EntryDetails>((value) => value?.constructor === Object));

const listedBy = z.object({
  address: z.string(),
  endpoint: text,
  profile: text,
  noSignRequest: flag,
  accessHint: text,
  /** What the entries of its files share. Their `key` and `address` are these roots, followed by `out`. */
  entry,
  keyRoot: text,
  addressRoot: text,
});
export type ListedBy = z.infer<typeof listedBy>;

/** The file's `sharedListings`, which an item's `listedBy` may name by number. */
export const listingsSchema = z.object({ sharedListings: z.optional(z.record(z.string(), listedBy)) });

/** A file may use one of these names for a field of its own. A value that does not fit is then only carried along. */
export const LENIENT_FIELDS = {
  /** At most so many connections for this file. */
  connections: z.optional(z.int().check(z.positive())),
  retries: count,
  timeoutSeconds: z.optional(z.number().check(z.positive())),
  /** What it is shown under, together with the other files of one address. */
  group: text,
  /** The listing that named the file. Its token is looked up on each run, and never stored. */
  listedBy: z.optional(listedBy),
  /** The rest of what its list or listing says of the file. */
  entry,
  /** `base` is a synced folder, whose record decides what becomes of a file at `out`. */
  synced: flag,
  /** The `.torrent` file in base64, and which files to take. */
  torrent: z.optional(
    z.object({
      data: text,
      infoHash: text,
      ...torrentChoice,
      /** Earlier choices, whose files are taken as well. */
      also: z.optional(z.array(z.object(torrentChoice))),
      /** How many there were to choose from. */
      fileCount: count,
      /** Once done, the files that its folder got. */
      saved: texts,
    }),
  ),
  /** A web page, or a Metalink, is taken as the file. */
  allowHtml: flag,
  allowMetalink: flag,
  /** If its URL answers with a folder's index or a Metalink, the files that this names take its place. */
  follows: flag,
  /** If they are several, they are paused, since the user has not seen them. */
  pausesFollowed: flag,
  /** The globs that then choose among them. */
  filter: z.optional(
    z.strictObject({ include: texts, exclude: texts, limit: z.optional(z.int().check(z.positive())) }),
  ),
  /** While a finished file is checked: the name to start from if it has changed, or empty for the server's. */
  freshName: text,
  /** While a finished file is checked: what it goes back to if its link no longer answers with a file. */
  lastDone: z.optional(
    z.object({ out: z.string(), size: count, actualSha256: text, digest: text, verified: flag, unpacked: flag }),
  ),
  /** What has happened on the way that the user might not expect. */
  remarks: z.optional(
    z.object({
      /** An earlier version had its name, or else stays under this other one. */
      replaced: flag,
      earlierOut: text,
      /** How many files were moved out of its way, and where the first of them went. */
      setAside: z.optional(z.object({ count: z.int(), to: z.string() })),
      /** The progress that it has lost. */
      lostBytes: count,
      /** Why a finished file could not be checked again. */
      unchecked: text,
      /** On the members that were left out or renamed. */
      unpacking: texts,
      /** It was to be unpacked, and has proved to be no archive. */
      notArchive: flag,
    }),
  ),
  /** It is done because the file was there already. */
  alreadyHere: flag,
  /** It is done, and its archive's members are in place. The archive itself may not be. */
  unpacked: flag,
  /** The finished file matched its digest. */
  verified: flag,
  /** Where the command that follows the download stands. The command itself is never stored. */
  execStatus: z.optional(z.enum(["due", "done", "failed"])),
};

export const NUMBER_FIELDS = ["expectedSize", "rate", "priority", "size", "connections", "retries", "timeoutSeconds"];
export const FLAG_FIELDS = ["paused", "keepExisting", "allowHtml"];

/** Where an item keeps the values that did not fit a lenient field. */
export const FOREIGN = Symbol("foreign fields");

type KnownFields = z.infer<z.ZodMiniObject<typeof fields & typeof LENIENT_FIELDS>>;

/** One download. Items are never changed in place, and carry along any field that is not listed here. */
export type QueueItem = Readonly<KnownFields & Record<string, unknown> & { [FOREIGN]?: object }>;

/** Fields to set on an item; `undefined` removes one. */
export type ItemFields = Partial<Omit<KnownFields, "id">>;

export const ITEM_FIELDS = Object.keys({ ...fields, ...LENIENT_FIELDS });

const files = z.array(z.tuple([z.string(), z.number()]));

/** What a group's items do not show: the paths and sizes of the files whose items have gone, done or not. */
const groupRemains = z.object({
  group: z.string(),
  base: text,
  cleared: files,
  missing: files,
  isBroken: flag,
  /** How many of the address's files the user has not chosen. */
  leftOut: count,
  /** The paths of files that were chosen, and that the address no longer had when it was last listed. */
  dropped: texts,
});
export type GroupRemains = z.infer<typeof groupRemains>;

/** A removed item whose partial has yet to be deleted. */
const removedPartial = z.object({ id: z.string(), url: z.string(), out: z.string(), base: text, size: count });
export type RemovedPartial = z.infer<typeof removedPartial>;

/** What outlasts the items that it is about. */
export interface QueueNotes {
  groupRemains: readonly GroupRemains[];
  removedPartials: readonly RemovedPartial[];
}

/** The file's fields, other than its items. */
export interface QueueHead extends Partial<QueueNotes> {
  lastId: number;
  serverSettings?: Record<string, string>;
  [unknownField: string]: unknown;
}

/** The whole file. */
export interface QueueDocument extends QueueHead {
  items: readonly QueueItem[];
}

export const itemSchema = z.object(fields);

/** Leaves the items to `itemSchema`. */
export const queueSchema = z.object({
  /** The highest id ever given, so that the ids of removed items are not given again. */
  lastId: count,
  serverSettings: z.optional(z.record(z.string(), z.string())),
  groupRemains: z.optional(z.array(groupRemains)),
  removedPartials: z.optional(z.array(removedPartial)),
  items: z.array(z.unknown()),
});

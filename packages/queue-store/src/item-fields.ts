import { statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Entry } from "@dl/manifest";
import { type Checksum, DownloadError, parseChecksum, parseDownloadUrl, printable } from "@dl/paths-errors";
import { detailsOf, foldDetails } from "./listings.js";
import type { QueueView } from "./queue.js";
import { realPathOf } from "./queue-file.js";
import type { ItemEdit, NewItem } from "./requests.js";
import { ITEM_FIELDS, type ItemFields, type QueueItem } from "./schema.js";

/** The digest that an item must have. Throws a `validation` error if it is malformed. */
export function checksumOf({ sha256, checksum }: QueueItem): Checksum | undefined {
  if (sha256.trim()) return parseChecksum(sha256, "sha256");
  return checksum ? parseChecksum(checksum) : undefined;
}

/** The file that an item asks for, with `out` as its path. Throws as `checksumOf` does. */
export function entryOf(item: QueueItem): Entry {
  const { url, out: path, expectedSize: size, mirrors, headers } = item;
  return Object.assign({}, detailsOf(item), { url, path, size, mirrors, headers, checksum: checksumOf(item) });
}

/** The queue file gives every torrent a magnet link as its `url`, however it came. */
export function isTorrent({ url }: Pick<QueueItem, "url">): boolean {
  return /^magnet:\?/i.test(url);
}

/** Checks what a request says of the source, and gives it as stored fields. What it leaves out is left out. */
export function sourceFields(request: ItemEdit & Pick<NewItem, "suggestedOut">): ItemFields {
  const { url, mirrors, checksum, headers, priority, rate, expectedSize, extra } = request;
  const { connections, retries, timeoutSeconds, group, listedBy, entry, torrent, filter } = request;
  const reserved = Object.keys(extra ?? {}).find((name) => ITEM_FIELDS.includes(name));
  if (reserved) throw new DownloadError("validation", `"${reserved}" is one of the queue's own fields.`);
  const fields: ItemFields = { ...extra };
  if (url !== undefined) fields.url = isTorrent({ url: url.trim() }) ? url.trim() : checkedUrl(url);
  if (mirrors) fields.mirrors = mirrors.length > 0 ? mirrors.map(checkedUrl) : undefined;
  if (headers) fields.headers = Object.keys(headers).length > 0 ? { ...headers } : undefined;
  if (priority !== undefined) fields.priority = checkedInteger("priority", priority, -1e6, 1e6) || undefined;
  if (rate !== undefined) fields.rate = checkedInteger("rate", Math.ceil(rate), 0, 2 ** 53 - 1) || undefined;
  if (expectedSize !== undefined) fields.expectedSize = checkedInteger("size", expectedSize, 0, 2 ** 53 - 1);
  if (connections !== undefined)
    fields.connections = checkedInteger("connection count", connections, 0, 1024) || undefined;
  if (retries !== undefined) fields.retries = checkedInteger("retry count", retries, 0, 2 ** 53 - 1);
  if (timeoutSeconds !== undefined) {
    checkedInteger("timeout", Math.ceil(timeoutSeconds), 0, 86_400);
    fields.timeoutSeconds = timeoutSeconds > 0 ? timeoutSeconds : undefined;
  }
  if (group !== undefined) fields.group = group;
  if (listedBy) fields.listedBy = listedBy;
  if (entry) fields.entry = entry;
  if (filter) fields.filter = filter;
  for (const name of ["synced", "allowHtml", "allowMetalink", "follows", "pausesFollowed"] as const)
    if (request[name]) fields[name] = true;
  if (isGroupFile(request) && listedBy && entry)
    Object.assign(fields, foldDetails(listedBy, entry, request.suggestedOut));
  if (torrent) fields.torrent = torrent;
  if (checksum === null) Object.assign(fields, { sha256: "", checksum: undefined });
  if (checksum) {
    const { algorithm, hex } = parseChecksum(checksum.hex, checksum.algorithm);
    fields.sha256 = algorithm === "sha256" ? hex : "";
    fields.checksum = algorithm === "sha256" ? undefined : `${algorithm}:${hex}`;
  }
  return fields;
}

/** Whether the request is for one of an address's files, whose path is never numbered. */
export function isGroupFile<R extends Pick<NewItem, "synced" | "group" | "suggestedOut">>(
  request: R,
): request is R & { suggestedOut: string } {
  return request.synced === true && request.group !== undefined && !!request.suggestedOut;
}

/** What an address of one file is known by in every version, while its URL and digest change. */
export function loneKeyOf({ group, entry }: Pick<NewItem, "group" | "entry">): string | undefined {
  return group === undefined ? entry?.key : undefined;
}

export interface ItemPaths {
  /** The stored form of a request's `dir`. */
  baseOf(dir: string | undefined): string;
  /** The absolute folder that a request's `dir` stands for. */
  folderOf(dir: string | undefined): string;
  /** The stored form of a destination. Throws if the item may not have it. */
  place(id: string, request: Pick<NewItem, "out" | "suggestedOut" | "dir" | "keepExisting">): ItemPath;
}

type ItemPath = Pick<QueueItem, "out" | "base">;

export function createPlacer(queue: QueueView): ItemPaths {
  const bases = new Map<string, string>();
  function baseOf(dir = "."): string {
    const base = bases.get(dir) ?? queue.baseFor(realPathOf(dir));
    bases.set(dir, base);
    return base;
  }
  return {
    baseOf,
    folderOf: (dir) => queue.dirOf({ base: baseOf(dir) }),
    place(id, { out: chosen, suggestedOut, dir, keepExisting }) {
      const base = baseOf(dir);
      const out = chosen || suggestedOut;
      if (!out) return { out: "", base };
      if (out.includes("\0")) throw new DownloadError("validation", `"${printable(out)}" is not a possible file name.`);
      const path = resolve(queue.dirOf({ base }), out);
      if (/[/\\]$/.test(out) || (chosen && !keepExisting && isFolder(path))) {
        throw new DownloadError("validation", `${printable(out)} is a folder.`, { hint: "Give the path of a file." });
      }
      const mustBeFree = chosen ? keepExisting : queue.destinations.rivalFor(path, id) !== undefined;
      const free = mustBeFree ? queue.destinations.free(path, id) : path;
      if (chosen) checkDestination(queue, free, id);
      return { out: renamed(out, free), base: isAbsolute(out) ? undefined : base };
    },
  };
}

/** `out` as typed, with the file name of `path`. */
export function renamed(out: string, path: string): string {
  return basename(out) === basename(path) ? out : join(dirname(out), basename(path));
}

/** Throws a `conflict` if the path belongs to another item, or to the queue itself. */
export function checkDestination(queue: QueueView, path: string, id?: string): void {
  const rival = queue.destinations.rivalFor(path, id);
  if (rival === undefined) return;
  const owner = rival ? `item ${rival}` : "the queue itself";
  throw new DownloadError("conflict", printable(`${path} is already used by ${owner}.`), {
    hint: rival ? "Choose another name, or remove that item first." : "Choose another name.",
  });
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

// Stored as given, because a signed URL must be sent exactly.
function checkedUrl(url: string): string {
  parseDownloadUrl(url);
  return url.trim();
}

function checkedInteger(name: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new DownloadError("validation", `${value} is not a valid ${name}.`, {
    hint: `Give a whole number from ${min} to ${max}.`,
  });
}

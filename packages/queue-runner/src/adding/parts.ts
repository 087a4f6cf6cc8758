import { basename, join, posix, resolve } from "node:path";
import { type Entry, isLockListing, LOCK_LISTING } from "@dl/manifest/internal";
import { DownloadError, isContained, printable, redactUrl, statOf, toDownloadError } from "@dl/paths-errors";
import type { AddRequest, QueueItem } from "@dl/queue-store";
import {
  type Address,
  type ChosenTorrent,
  isToUnpack,
  mayBeToUnpack,
  type ReadListing,
  type Resolution,
} from "@dl/resolve/internal";
import { placeLone, requestOfEntry, requestOfTorrent, sharedFieldsOf } from "./requests.js";
import type { InputOptions, ListedDocument, SharedFields } from "./types.js";

type DocumentPart = ListedDocument["parts"][number];

const NO_ARCHIVE = "No file has the name of an archive, so there may be nothing to unpack.";

/** An address or a lock, whose files make one synced folder. */
interface Group {
  part: DocumentPart;
  /** Absolute. */
  folder: string;
  /** How many of a path's first segments `folder` takes up. */
  depth: number;
  /** Undefined for a lock. */
  service: ReadListing | undefined;
  listedBy: QueueItem["listedBy"];
}

/** Sorts a resolution's entries into what the queue adds as one: an address's files, a torrent, or a lone file. */
export class PartSorter {
  readonly #parts: DocumentPart[] = [];
  readonly #problems: ListedDocument["problems"] = [];
  readonly #groups = new Map<string, Group>();
  /** For the files of locks, by the start of their addresses. */
  readonly #lockedServices = new Map<string, QueueItem["listedBy"]>();
  readonly #shared: SharedFields;
  readonly #root: string;
  /** By folder, why no file may go there. One look at the disk does for all of its files. */
  readonly #refusals = new Map<string, DownloadError | undefined>();

  /** With `isTyped`, a list's lines count as if each had been given by itself. */
  constructor(
    private readonly resolution: Resolution,
    private readonly options: InputOptions,
    private readonly isTyped: boolean,
  ) {
    this.#shared = sharedFieldsOf(options);
    this.#root = resolve(options.dir ?? ".");
  }

  addEntry(entry: Entry): void {
    const service = this.resolution.listingOf(entry);
    for (const each of [entry, ...(entry.unpack?.parts ?? [])]) {
      each.headers = this.resolution.network.allHeadersFor(each.url, each.headers);
    }
    const request = { ...this.#shared, ...requestOfEntry(entry) };
    if (service ? service.isSingleFile : !isLockListing(entry.listing)) this.#addFile(entry, request, service);
    else this.#addToGroup(entry, request, this.#groupOf(entry, service));
  }

  addTorrent(torrent: ChosenTorrent): void {
    const { from, info, filter } = torrent;
    const dir = join(this.#root, from.dir);
    const files = info.content?.files ?? [];
    const chosen = this.options.torrent?.files && new Set(this.options.torrent.files);
    const isTaken = files.some(({ index, path }) => chosen?.has(index) !== false && filter?.takes(path) !== false);
    const error = files.length > 0 && !isTaken ? nothingChosen() : this.#refusalOf(dir);
    if (error) return this.#refuse(from, error);
    const request = { ...this.#shared, ...requestOfTorrent(torrent, this.resolution.request, this.options), dir };
    this.#parts.push({ ...newPart(info.name, from.line), files, requests: [request] });
  }

  finish(): ListedDocument {
    const { notices, request } = this.resolution;
    const groups = new Map(Array.from(this.#groups.values(), (group) => [group.service?.from, group]));
    for (const { from, error } of notices.faults) {
      if (groups.has(from)) groups.get(from)?.part.problems.push(error);
      else this.#refuse(from, error);
    }
    const hasFilter = request.include.length + request.exclude.length > 0;
    for (const [listing, { part, service: { from, isFiltered = hasFilter } = {} }] of this.#groups) {
      // Any number of pasted locks and Metalinks may have one name, so none of them speaks for its whole group.
      const isKnown = from ? !from.bytes : this.#isStoredLock(listing);
      const isWhole = isKnown && !isFiltered && !request.limit;
      const isBroken = part.problems.length > 0 || (!from && this.#problems.length > 0);
      const coverage = isBroken ? "broken" : isWhole ? "whole" : undefined;
      for (const each of part.requests) each.coverage = coverage;
    }
    const notes = [...notices.notes];
    for (const { line, message, isDownload } of notices.problems) {
      if (isDownload) this.#problems.push({ line, error: new DownloadError("validation", message) });
      else notes.push(`Line ${line}: ${message}`);
    }
    const parts = this.#parts.filter(({ requests, problems }) => requests.length + problems.length > 0);
    placeLone(parts, this.options);
    if (request.checksums.length > 0) notes.push(...unverifiedIn(parts));
    if (this.options.unpack && parts.length > 0 && !parts.some(mayHaveArchive)) notes.push(NO_ARCHIVE);
    return { parts, problems: this.#problems, duplicates: notices.duplicates, notes };
  }

  /** It replaces nothing and has no record, unless it is to be unpacked. */
  #addFile(entry: Entry, request: AddRequest, service: ReadListing | undefined): void {
    const { path, line, isNamed, unpack } = entry;
    const dir = join(this.#root, posix.dirname(path));
    const error = this.#refusalOf(dir);
    if (error) return this.#refuse({ address: entry.url, line }, error);
    const isGiven = line === undefined || this.isTyped;
    const isServerNamed = !isNamed && !isToUnpack(entry) && (isGiven || this.options.settings?.contentDisposition);
    Object.assign(request, isServerNamed ? { dir } : { dir: this.#root, suggestedOut: path });
    request.listedBy = service && listedByOf(service, this.resolution);
    request.isListed ??= !isGiven;
    request.follows = isGiven && !service && !this.resolution.request.noFollow;
    request.synced = isToUnpack(entry);
    if (unpack) request.entry = { ...request.entry, source: entry.source };
    const { include, exclude, limit } = this.resolution.request;
    if (request.follows && (include.length + exclude.length > 0 || limit))
      request.filter = { include: [...include], exclude: [...exclude], limit };
    this.#parts.push({ ...newPart(posix.basename(path), line), requests: [request] });
  }

  #addToGroup(entry: Entry, request: AddRequest, { part, folder, depth, service, listedBy }: Group): void {
    const within = (path: string): string => path.split("/").slice(depth).join("/");
    const path = within(entry.path);
    const error = this.#refusalOf(join(folder, posix.dirname(path)), folder);
    if (error) {
      part.problems.push(new DownloadError(error.code, printable(`${path} ${error.message}`), { hint: error.hint }));
      return;
    }
    // As the address alone would have them in this folder, so that any program that syncs it reads the same record.
    const listedAs = entry.listedAs === path ? undefined : entry.listedAs;
    const unpack = entry.unpack?.parts
      ? { ...entry.unpack, parts: entry.unpack.parts.map((each) => ({ ...each, path: within(each.path) })) }
      : entry.unpack;
    const details = { ...request.entry, listing: service ? `${service.id}\n` : entry.listing, listedAs, unpack };
    const place = { dir: folder, suggestedOut: path, group: part.name, synced: true };
    part.requests.push({ ...request, ...place, listedBy: listedBy ?? this.#lockedServiceOf(entry), entry: details });
    part.files.push({ path, size: entry.size ?? entry.sizeHint });
  }

  #groupOf({ path, listing = "" }: Entry, service: ReadListing | undefined): Group {
    const known = this.#groups.get(listing);
    if (known) return known;
    const { from } = service ?? {};
    const name = !from
      ? basename(redactUrl(listing.slice(LOCK_LISTING.length)))
      : from.bytes
        ? service?.name
        : redactUrl(from.address);
    const depth = service ? listing.slice(service.id.length).split("/").length - 1 : 0;
    const chosen = this.options.out || this.options.suggestedOut;
    const folder = resolve(this.#root, chosen || join(...path.split("/").slice(0, depth)));
    const listedBy = service && listedByOf(service, this.resolution);
    const group = { part: newPart(name ?? "", from?.line), folder, depth, service, listedBy };
    this.#groups.set(listing, group);
    this.#parts.push(group.part);
    return group;
  }

  #isStoredLock(listing: string): boolean {
    const name = listing.slice(LOCK_LISTING.length);
    return URL.canParse(name) || statOf(resolve(this.resolution.out, name))?.isFile() === true;
  }

  #lockedServiceOf({ address }: Entry): QueueItem["listedBy"] {
    if (address === undefined) return undefined;
    const start = address.split("/", 3).join("/");
    const listedBy =
      this.#lockedServices.get(start) ??
      listedByOf({ from: { address, dir: "" }, accessHint: undefined }, this.resolution);
    this.#lockedServices.set(start, listedBy);
    return listedBy;
  }

  #refusalOf(folder: string, within?: string): DownloadError | undefined {
    if (!this.#refusals.has(folder)) this.#refusals.set(folder, refusalOf(folder, within, this.options));
    return this.#refusals.get(folder);
  }

  #refuse({ address, line = 0 }: Pick<Address, "address" | "line">, error: DownloadError): void {
    this.#problems.push({ line, address: redactUrl(address), error });
  }
}

function newPart(name: string, line = 0): DocumentPart {
  return { name, line, requests: [], files: [], problems: [], notes: [] };
}

/** Where a later run finds the service's token, which is never stored. */
function listedByOf(
  { from, accessHint }: Pick<ReadListing, "from" | "accessHint">,
  { request }: Resolution,
): QueueItem["listedBy"] {
  const { endpoint, profile, noSignRequest } = request;
  if (from.bytes) return undefined;
  return { address: from.address, endpoint, profile, noSignRequest: noSignRequest || undefined, accessHint };
}

function refusalOf(
  folder: string,
  within: string | undefined,
  { checkFolder }: InputOptions,
): DownloadError | undefined {
  try {
    if (within && !isContained(folder, within)) {
      return new DownloadError("validation", `leads outside ${within}, by way of a link.`);
    }
    checkFolder?.(folder);
    return undefined;
  } catch (error) {
    return toDownloadError(error);
  }
}

function nothingChosen(): DownloadError {
  return new DownloadError("validation", "No file matches the selection.");
}

function unverifiedIn(parts: readonly DocumentPart[]): string[] {
  const files = parts.flatMap(({ requests }) => requests).filter(({ torrent }) => !torrent);
  const count = files.filter(({ checksum }) => !checksum).length;
  return count > 0 ? [`${count} ${count === 1 ? "file" : "files"} will be unverified.`] : [];
}

/** One that its server is to name may be anything. */
function mayHaveArchive({ requests }: DocumentPart): boolean {
  return requests.some(({ suggestedOut = "", entry }) => mayBeToUnpack({ path: suggestedOut, unpack: entry?.unpack }));
}

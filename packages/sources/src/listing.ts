import {
  DownloadError,
  isDownloadError,
  printable,
  redactUrl,
  sanitizeFilename,
  toDownloadError,
} from "@dl/paths-errors";
import { type AuthorizerOptions, accessOf, authorizerWith, missing } from "./authorizers.js";
import { createFilter, type Filter } from "./filter.js";
import { MAX_FILES, tooLarge } from "./limits.js";
import { ancestorsOf } from "./paths.js";
import { findSource, METALINK, WEB_FOLDER } from "./registry.js";
import { noFiles } from "./requests.js";
import { settingsOf } from "./settings.js";
import type { Authorize, Context, Expansion, FolderItem, ListedEntry, ListingChoices, Repository } from "./source.js";

export interface ListingOptions extends AuthorizerOptions, ListingChoices {
  /** Reads any URL as a web folder or as a Metalink, whatever it looks like. */
  as?: "folder" | "metalink" | undefined;
  /** Needed only for FTP folders. */
  list?: ((url: string, options: { authorize?: Authorize; signal?: AbortSignal }) => Promise<FolderItem[]>) | undefined;
  filter?: Filter | undefined;
}

export interface Listing {
  /** The same for every spelling and revision of the address, and free of secrets. */
  id: string;
  /** A safe name for a folder of its files. Empty if they belong in the very folder that is given. */
  name: string;
  /** The server that the user's own credentials are meant for, if there is one. */
  origin: string | undefined;
  isSingleFile: boolean;
  /** The address looked like a folder's, but is the ordinary URL of one file. */
  isPlainUrl: boolean;
  /** Its files are so large that a partial should be kept unasked. */
  keepsPartials: boolean;
  /** What to do when a file is refused. */
  accessHint: string | undefined;
  /** The files that pass the filter, as they are found. Iterate it once. It never throws: see `problems`. */
  entries: AsyncIterable<ListedEntry>;
  /** The listing is complete only if this is empty when `entries` ends. */
  problems: DownloadError[];
  notes: string[];
  /**
   * Whether all that a folder holds is known, so that a file which was not listed there is gone from the source. The
   * folder is spelt as entries' paths are, and is empty for the top. It is false until `entries` has ended.
   */
  isListed(folder: string): boolean;
  /** The commit that a repository's files are pinned to. */
  revision: string | undefined;
  repository: Repository | undefined;
  authorize: Authorize;
}

const unlistedFolders = new WeakMap<DownloadError, string>();

/** The folder in or below which one of a listing's problems lies. Empty if it may lie anywhere. */
export function unlistedFolderOf(problem: DownloadError): string {
  return unlistedFolders.get(problem) ?? "";
}

/** Asks the service about an address. Throws a `DownloadError` if it is malformed, missing or refused. */
export async function openListing(address: string, options: ListingOptions): Promise<Listing> {
  const forced = options.as && { folder: WEB_FOLDER, metalink: METALINK }[options.as];
  const source = await (forced ?? findSource(address, settingsOf(options)))?.load();
  if (!source) {
    throw new DownloadError(
      "validation",
      `${redactUrl(address)} is not the address of a folder, repository or record.`,
    );
  }
  return listingOf((context) => source.expand(address, context), address, options);
}

/** The listing of a Metalink document that is already in memory. */
export async function openMetalink(
  document: Uint8Array,
  options: Pick<ListingOptions, "filter" | "onNote"> = {},
): Promise<Listing> {
  const { expandDocument } = await import("./services/metalink.js");
  return listingOf(async (context) => expandDocument(document, "The Metalink document", context), "", options);
}

async function listingOf(
  expand: (context: Context) => Promise<Expansion>,
  address: string,
  options: ListingOptions,
): Promise<Listing> {
  const {
    list = missing("list"),
    filter = createFilter({}),
    signal,
    revision,
    followLinks,
    pins,
    isInOrder,
    deletes,
  } = options;
  const problems: DownloadError[] = [];
  const notes: string[] = [];
  const access = accessOf(options, notes);
  const authorize = await authorizerWith(address, access);
  /** The folders in or below which something may have been missed. */
  const gaps = new Set<string>();
  let hasEnded = false;
  const { batches, pace, ...found } = await expand({
    ...access,
    revision,
    followLinks,
    pins,
    isInOrder,
    deletes,
    authorize,
    list: (url) => list(url, { authorize, signal }),
    filter,
    problem(error, folder = "") {
      problems.push(error);
      unlistedFolders.set(error, folder.replace(/\/$/, ""));
      gaps.add(folder.replace(/\/$/, ""));
    },
    passOver(folder, reason) {
      if (reason) access.note(printable(`${folder || "The folder"} ${reason}, and is left out.`));
      gaps.add(folder.replace(/\/$/, ""));
    },
  }).catch((error: unknown) => {
    // A token that was dropped on the way may be the reason.
    if (notes.length === 0 || !isDownloadError(error)) throw error;
    const { code, message, httpStatus, hint = "" } = error;
    throw new DownloadError(code, message, { httpStatus, hint: `${notes.join(" ")} ${hint}`.trim() });
  });

  async function* entries(): AsyncIterable<ListedEntry> {
    let count = 0;
    try {
      for await (const batch of batches) {
        signal?.throwIfAborted();
        count += batch.length;
        if (count > MAX_FILES) throw tooLarge(`${found.name} has over ${MAX_FILES.toLocaleString("en")} files.`);
        for (const entry of batch) if (filter.takes(entry.path)) yield pace ? Object.assign(entry, { pace }) : entry;
      }
      // A filter may have kept the listing out of every folder.
      if (count + problems.length === 0 && !options.filter) throw noFiles(found.id);
      hasEnded = !found.isPlainUrl;
    } catch (error) {
      problems.push(
        signal?.aborted ? new DownloadError("cancelled", "The listing was cancelled.") : toDownloadError(error),
      );
    }
  }

  return {
    id: found.id,
    name: found.isOfStore ? "" : sanitizeFilename(found.name),
    origin: found.origin,
    isSingleFile: found.isSingleFile ?? false,
    isPlainUrl: found.isPlainUrl ?? false,
    keepsPartials: pace === "bulk",
    accessHint: found.accessHint,
    entries: entries(),
    problems,
    notes,
    isListed: (folder) =>
      hasEnded && !gaps.has("") && ancestorsOf(folder).every((each) => !gaps.has(each) && filter.entersFolder(each)),
    revision: found.revision,
    repository: found.repository,
    authorize,
  };
}

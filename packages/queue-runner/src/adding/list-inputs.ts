import { basename } from "node:path";
import { unpackSettingsOf } from "@dl/manifest/internal";
import { readOptions, resolveFlags } from "@dl/options";
import { DownloadError, parseDownloadUrl, redactUrl } from "@dl/paths-errors";
import { classify, type Input, isRemote, type ResolveRequest, resolve } from "@dl/resolve/internal";
import { checkHeaders, type Downloader } from "@dl/transfer/internal";
import { PartSorter } from "./parts.js";
import type { AddressOptions, Expansion, InputOptions, Listed, ListedDocument } from "./types.js";

/**
 * The items that any inputs stand for, and nothing is added. Throws for an input that cannot be read at all; a line
 * or one address of several costs only itself. Without a downloader, one is made if there is anything to fetch.
 */
export async function listInputs(
  inputs: readonly Input[],
  options: InputOptions,
  downloader?: Downloader,
): Promise<ListedDocument> {
  const isTyped = inputs.some((input) => typeof input !== "string" && "isTyped" in input && input.isTyped);
  const isGiven = (input: Input): boolean => typeof input === "string" && classify(input) === "url";
  const namesLater = isTyped || options.settings?.contentDisposition || (inputs.length > 0 && inputs.every(isGiven));
  const resolution = await resolve(inputs, { ...requestFor(options), namesLater, downloader });
  try {
    const parts = new PartSorter(resolution, options, isTyped);
    const walk = await resolution.walk((entry) => void parts.addEntry(entry));
    // A filter chooses among the files of addresses and lists. A URL that was given by itself is wanted whatever it says.
    const unfiltered = walk.urlsLeftOut();
    for (const entry of unfiltered) parts.addEntry(entry);
    for (const torrent of await walk.readTorrents()) parts.addTorrent(torrent);
    if (options.signal?.aborted) throw new DownloadError("cancelled", "The listing was cancelled.");
    if (unfiltered.length === 0) walk.checkFilterMatched();
    walk.checkPromises();
    const document = parts.finish();
    if (document.parts.length > 0) walk.checkChecksumsUsed();
    return document;
  } finally {
    await resolution.close();
  }
}

/** One address, or the bytes of a torrent or a Metalink. Throws unless it has a file. No path here is ever read. */
export async function listAddress(
  address: string | Uint8Array,
  options: InputOptions,
  downloader: Downloader,
): Promise<Listed> {
  if (typeof address === "string" && !isRemote(address)) parseDownloadUrl(address);
  const input = typeof address === "string" ? address : { name: "The file", bytes: address };
  const { parts, problems, notes } = await listInputs([input], options, downloader);
  const [first] = parts;
  if (!first) {
    const subject = typeof address === "string" ? redactUrl(address) : "The file";
    throw problems[0]?.error ?? new DownloadError("not_found", `${subject} has no files.`);
  }
  return {
    name: first.name,
    files: parts.flatMap(({ files }) => files),
    requests: parts.flatMap(({ requests }) => requests),
    problems: [...parts.flatMap((part) => part.problems), ...problems.map(({ error }) => error)],
    notes,
  };
}

/** The items that an address stands for, without a runner. */
export function expandAddress(
  address: string | Uint8Array,
  options: AddressOptions,
  downloader: Pick<Downloader, "read" | "list">,
): Promise<Expansion> {
  // Listing downloads nothing.
  return listAddress(address, options, downloader as Downloader);
}

/**
 * Whether an address is one file wherever it stands. It makes no request. A folder's URL may be, and so counts, as
 * does that of a `.torrent` file unless `followsTorrents`.
 */
export function isFileUrl(address: string, followsTorrents = false): boolean {
  if (!isRemote(address)) return true;
  return classify(address, { isInList: true }) === "url" && !(followsTorrents && classify(address) === "torrent");
}

function requestFor(options: InputOptions): ResolveRequest {
  const {
    dir = ".",
    out,
    headers = {},
    include,
    exclude,
    limit,
    endpoint,
    unpack,
    settings,
    following,
    signal,
  } = options;
  // A name that is no header's could be read as "@FILE".
  checkHeaders(headers);
  const header = Object.entries(headers).flatMap(([name, value]) => (value.trim() ? `${name}: ${value}` : []));
  return {
    ...readOptions(resolveFlags, { include, exclude, limit, endpoint, header }),
    ...(unpack && { ...unpackSettingsOf(unpack), extract: true, keepArchives: !!unpack.keepArchive }),
    // A browser or a program gives the same ones with every address, whatever its kind.
    ...(settings ?? { fromDefaults: ["header", "endpoint"] }),
    // Servers name files only when they run, too late for a checksum file to be matched by those names.
    contentDisposition: false,
    out: dir,
    hasOwnFolders: true,
    ifSingle: out && settings?.checksums?.length ? { out: dir, file: { name: basename(out) } } : undefined,
    following,
    signal,
  };
}

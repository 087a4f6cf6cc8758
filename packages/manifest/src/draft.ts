import { originOf, transportOf } from "@dl/paths-errors/internal";
import {
  AddressReader,
  explain,
  hasOwnScheme,
  isMeantAsAddress,
  isMention,
  type ListedUrl,
  unwrap,
} from "./address.js";
import { digestInFragment, strongerOf } from "./checksums/pins.js";
import type { ListEntry } from "./entry.js";
import type { LineRequest } from "./findings.js";
import { segmentsOf, wantedPath } from "./names/wanted-path.js";
import { Remarks } from "./remarks.js";
import { checkRoom } from "./room.js";
import { unpackSettingsOf } from "./unpack-settings.js";

/** What a format has read for one file, before it is checked and named. */
export interface Draft extends LineRequest {
  line: number;
  /** A name from anywhere but `out`. Unlike that, it leaves the URL's folders to `keepPaths`. */
  name?: string;
  /** `out` is its very path, which is neither made legal nor numbered. */
  isExact?: boolean;
}

/** A list in one of the formats. */
export interface Format {
  /** Starts from the top at each call. */
  drafts(remarks: Remarks): Iterable<Draft>;
  /** False if no draft can have a name. */
  mayName(): boolean;
  isTable?: boolean;
  /** A program wrote it: its drafts may be exact, and a size of 0 never stands for one that is unknown. */
  isExact?: boolean;
}

/** An entry with the path that it would have if no other were in its way. */
export interface WantedEntry {
  entry: ListEntry;
  draft: Draft;
}

export interface PathOptions {
  base: URL | undefined;
  /** `base` is only where the list itself lies. */
  isBaseImplied?: boolean;
  /** How many of a URL's folders to leave out. Undefined keeps none. */
  cutDirs: number | undefined;
  isAddress?: (text: string) => boolean;
}

/** What `redactUrl` leaves of a login or a query. */
const HIDDEN_SECRET = /\*\*\*(&|$|@)/;
const PATH_WITH_FOLDERS = /^[^/:]+\//;

/** Several addresses of one file. The first that HTTP can fetch leads, and failing that the first that anything can. */
export function withMirrors(addresses: readonly string[]): Pick<Draft, "url" | "mirrors"> {
  const schemes = addresses.map((each) => transportOf(unwrap(each)));
  const overHttp = schemes.findIndex((scheme) => scheme?.startsWith("http"));
  const url = addresses[overHttp] ?? addresses[schemes.findIndex(Boolean)] ?? addresses[0] ?? "";
  return { url, mirrors: addresses.toSpliced(addresses.indexOf(url), 1) };
}

/** The drafts that have a URL to fetch. The others go to `remarks`, as sources or problems. */
export function* wantedEntriesOf(format: Format, options: PathOptions, remarks: Remarks): Generator<WantedEntry> {
  const { base, isBaseImplied, cutDirs, isAddress = hasOwnScheme } = options;
  const addresses = new AddressReader(base);
  let count = 0;
  let hasFiles = false;
  /** Some tools write 0 for every size that they do not know. */
  let lacksSizes: boolean | undefined;

  function readMirror(written: string, line: number): string[] {
    const address = addresses.read(written);
    if (typeof address !== "string") return [address.text];
    remarks.note("mirror", () => `Unusable mirrors are ignored, first on line ${line}: ${address}`);
    return [];
  }

  function wantedEntryOf(draft: Draft, { text: url, host, pathname }: ListedUrl): WantedEntry {
    const { line, checksum, size, headers } = draft;
    const { path, isNamed, change } = draft.isExact
      ? { path: draft.out as string, isNamed: true, change: undefined }
      : wantedPath(draft, pathname, cutDirs);
    const entry: ListEntry =
      checksum || size !== undefined
        ? { line, url, host, path, isNamed, checksum, size }
        : { line, url, host, path, isNamed };
    const mirrors = draft.mirrors?.flatMap((mirror) => readMirror(mirror, line));
    if (mirrors?.length) entry.mirrors = mirrors;
    if (draft.key) entry.key = draft.key;
    if (headers) entry.headers = headers;
    if (draft.unpack) entry.unpack = draft.unpack;
    if (draft.staysPacked) entry.staysPacked = true;
    if (draft.executable) entry.executable = true;
    if (draft.sidecar) entry.sidecar = draft.sidecar;
    if (draft.include || draft.exclude) {
      draft.fault ??=
        "include= and exclude= choose among a folder's files. Add follow=true, or for an archive use members=.";
    }
    if (HIDDEN_SECRET.test(url))
      draft.fault ??= "Part of its URL was hidden when it was printed. Use the URL as it was given.";
    if (change) remarks.noteName(change, line, path);
    return { entry, draft };
  }

  for (const draft of format.drafts(remarks)) {
    checkRoom(++count);
    if (draft.size === 0) lacksSizes ??= !format.isExact && isEverySizeZero(format);
    if (lacksSizes) draft.size = undefined;
    if (isBaseImplied && base && PATH_WITH_FOLDERS.test(draft.url)) remarks.note("base", () => baseAdvice(base));
    reconcile(draft);
    const isSource = addSource(draft, isAddress, remarks);
    const address = isSource ? undefined : addresses.read(draft.url);
    if (typeof address !== "string" && !hasFiles) {
      hasFiles = true;
      // Only now are these known to be titles, and not the form that the whole list has.
      remarks.excuse(({ url }) => isMention(url));
    }
    if (address === undefined) continue;
    if (typeof address !== "string") yield wantedEntryOf(draft, address);
    else if (!draft.fault && !isMeantAsAddress(unwrap(draft.url))) remarks.reject(draft.line, address);
    else remarks.reject(draft.line, (!draft.url && draft.fault) || address, { ...draft, out: draft.out || draft.name });
  }
}

function isEverySizeZero(format: Format): boolean {
  for (const { size, url } of format.drafts(new Remarks())) if (size !== 0 && url.includes("/")) return false;
  return true;
}

function baseAdvice(base: URL): string {
  return `Paths are taken to start in the list's own folder. If they start at the site's root, give --base ${originOf(base)}/`;
}

function addSource(draft: Draft, isAddress: (text: string) => boolean, remarks: Remarks): boolean {
  const address = unwrap(draft.url);
  // A list may come from anyone, so it never names a path on this machine.
  const isFollowed = draft.follow && /^[a-z][a-z\d+.-]+:\/\//i.test(address);
  if (!isFollowed && !isAddress(address)) return false;
  const { name, key, fault, mirrors } = draft;
  const given = draft.out || name || "";
  const folders = segmentsOf(`${draft.dir ?? ""}/${given}`);
  const out = segmentsOf(given).length > 0 && !given.endsWith("/") ? folders.pop() : undefined;
  const reason = fault ?? (key && "key= is for one file's URL, and not for an address.");
  if (reason) remarks.reject(draft.line, reason, { ...draft, out: given });
  else {
    const { line, checksum, sidecar, size, headers, unpack, staysPacked, executable, include, exclude, follow } = draft;
    const ofFiles = { checksum, sidecar, size, headers, unpack, staysPacked, executable, include, exclude, follow };
    remarks.sources.push({
      line,
      address,
      dir: folders.join("/"),
      out,
      mirrors: mirrors?.length ? mirrors.map(unwrap) : undefined,
      ...ofFiles,
    });
  }
  return true;
}

/** Settles what a line's parts say together. A contradiction is the draft's fault. */
function reconcile(draft: Draft): void {
  if (draft.staysPacked && Object.keys(unpackSettingsOf(draft.unpack)).some((name) => name !== "keepArchive")) {
    draft.fault ??= "It has extract=false, and also an option that says how to unpack it.";
  } else if (draft.staysPacked) draft.unpack = undefined;
  try {
    if (draft.url.includes("#")) draft.checksum = strongerOf(draft.checksum, digestInFragment(unwrap(draft.url)));
  } catch (error) {
    draft.fault ??= explain(error);
  }
  if (draft.checksum && draft.sidecar) draft.fault ??= "It has a digest, and also sidecar=. Give one or the other.";
}

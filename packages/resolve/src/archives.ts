import type { Entry, Unpacking } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import { printable } from "@dl/paths-errors";
import { askedUnpacking, memberFilterOf } from "./archive-choice.js";
import { type ArchivePart, archiveFormatOf, follows, isToUnpack, mayBeToUnpack, partOf } from "./archive-names.js";
import type { Checksums } from "./checksums.js";
import type { Listings } from "./listings.js";
import type { Notices } from "./notices.js";
import type { Placer } from "./placer.js";
import type { ResolveRequest, Visit } from "./request.js";

interface FinderOptions {
  request: ResolveRequest;
  hasServerNames: boolean;
  isRetry: boolean;
  notices: Notices;
  listings: Listings;
  checksums: Checksums;
  placer(): Placer;
}

type ArchiveParts = Array<ArchivePart & { entry: Entry }>;

/** Leaves `unpack` set on the entries that are or may prove to be archives, and joins the parts of one into one entry. */
export class ArchiveFinder {
  /** What the options ask for every archive. */
  readonly #asked: Unpacking | undefined;
  readonly #parts = new Map<string, ArchiveParts>();
  /** Any zip may be the last of several volumes, so each waits until no more can come. */
  readonly #zips = new Map<string, Entry>();

  constructor(private readonly options: FinderOptions) {
    this.#asked = askedUnpacking(options.request);
    // A bad glob is refused before anything is fetched.
    memberFilterOf(this.#asked);
  }

  take(entry: Entry, visit: Visit): Promise<void> | undefined {
    // A lock has decided already.
    if (entry.staysPacked || entry.unpack?.pinned || !(this.#asked || entry.unpack)) return visit(entry);
    const part = entry.unpack?.parts ? undefined : partOf(entry.path);
    const unpack = this.#unpackingOf(entry);
    const isArchive = part !== undefined || isToUnpack({ path: entry.path, unpack });
    const isUnnamed = this.options.hasServerNames && entry.isNamed === false;
    if (!isArchive) {
      // Its bytes may yet show that it is one, or its server's name, which a listing has told already.
      const isListed = this.options.listings.of(entry) !== undefined;
      const hasExtension = !isUnnamed && !mayBeToUnpack({ path: entry.path, unpack });
      if (hasExtension && isListed) return visit(this.#plain(entry));
      if (hasExtension) this.#tellIfAsked(entry, "is unpacked only if its server names it as an archive");
      return visit({ ...entry, unpack });
    }
    if (isUnnamed) this.#name(entry);
    const id = `${entry.listing}\n${part?.whole ?? entry.path}`;
    if (part) {
      const parts = this.#parts.get(id) ?? [];
      parts.push({ ...part, entry });
      return void this.#parts.set(id, parts);
    }
    if (archiveFormatOf(entry.path) === "zip") return void this.#zips.set(id, { ...entry, unpack });
    return visit({ ...entry, unpack });
  }

  /** Call when no more parts can come. */
  async flush(visit: Visit): Promise<void> {
    const joined = [...this.#parts].flatMap(([id, parts]) => this.#joined(parts, id));
    const entries = [...this.#zips.values(), ...joined];
    this.#parts.clear();
    this.#zips.clear();
    for (const entry of entries) await visit(entry);
  }

  #joined(found: ArchiveParts, id: string): Entry[] {
    const sorted = found.toSorted((a, b) => a.index - b.index);
    const start = sorted[0]?.index === 1 && !sorted[0].isDoubtful ? 1 : 0;
    const gap = sorted.findIndex((part, at) =>
      at === 0 ? part.index !== start : !follows(part, sorted[at - 1] as ArchivePart),
    );
    const [parts, strays] = gap < 0 ? [sorted, []] : [sorted.slice(0, gap), sorted.slice(gap)];
    const others = strays.map(({ entry }) => this.#stray(entry));
    const { whole, entry: first, isZipVolume } = sorted[0] as ArchiveParts[number];
    const lastVolume = isZipVolume && parts.length > 0 ? this.#zips.get(id) : undefined;
    if (isZipVolume && !lastVolume) return sorted.map(({ entry }) => this.#plain(entry));
    if (lastVolume) this.#zips.delete(id);
    // A lone one is most often a copy or a year, and bare letters beyond a gap an extension, such as `.sh`.
    if (parts.length === 0 && (strays.length === 1 || strays.every(({ isDoubtful }) => isDoubtful))) return others;
    if (strays.some(({ isDoubtful, index }) => !isDoubtful || index < 26)) {
      const message = `A part of ${whole} is missing before ${strays[0]?.entry.path}, so it cannot be unpacked.`;
      const error = usageError(printable(message), "Give every part, and let no filter leave one out.");
      this.options.notices.faults.push({
        error,
        from: { address: first.url, dir: "", line: first.line, input: first.input },
      });
      return [];
    }
    const entries = [...parts.map(({ entry }) => entry), ...(lastVolume ? [lastVolume] : [])].map((entry) => ({
      ...entry,
      unpack: undefined,
    }));
    const total = (sizes: Array<number | undefined>): number | undefined =>
      sizes.includes(undefined) ? undefined : (sizes as number[]).reduce((sum, size) => sum + size, 0);
    const { url, key, host, line, input, headers, source, listing, listedAs, pace, executable } = first;
    const joined: Entry = {
      ...{
        url,
        key,
        host,
        line,
        input,
        headers,
        source,
        listing,
        listedAs: listedAs ?? first.path,
        pace,
        isNamed: true,
      },
      executable,
      path: lastVolume?.path ?? this.options.placer().namer.claim(whole),
      size: total(entries.map(({ size }) => size)),
      sizeHint: total(entries.map(({ size, sizeHint }) => size ?? sizeHint)),
      unpack: { ...this.#unpackingOf(lastVolume ?? first), parts: entries },
    };
    return [joined, ...others];
  }

  /** A line's own options come before the run's. */
  #unpackingOf(entry: Entry): Unpacking {
    const { request, listings } = this.options;
    const own = entry.unpack;
    const service = listings.of(entry);
    const isUsers = !service || service.from.checksum !== undefined || request.checksums.length > 0;
    return {
      ...(request.keepArchives && { keepArchive: true }),
      ...this.#asked,
      ...own,
      isWhole: (entry.checksum !== undefined && isUsers) || undefined,
    };
  }

  /** `a.zip.gz` looks like a part. */
  #stray(entry: Entry): Entry {
    const alone = { ...entry, unpack: this.#unpackingOf(entry) };
    return isToUnpack(alone) ? alone : this.#plain(entry);
  }

  #plain(entry: Entry): Entry {
    this.#tellIfAsked(entry, "is not unpacked, since that is not the name of an archive");
    return entry.unpack ? { ...entry, unpack: undefined } : entry;
  }

  /** An address's line speaks for many files, and a list of failures for a run, but a file's own must have meant it. */
  #tellIfAsked(entry: Entry, what: string): void {
    const { listings, isRetry, notices } = this.options;
    if (entry.unpack && !listings.of(entry) && !isRetry) notices.addNote(`${entry.path} ${what}.`);
  }

  /** Under its URL's name, it can be followed as it arrives, and need not be fetched to be recognised. */
  #name(entry: Entry): void {
    const { placer, checksums } = this.options;
    Object.assign(entry, { isNamed: true, path: placer().namer.claim(entry.path) });
    entry.checksum = checksums.ofListed(entry) ?? entry.checksum;
  }
}

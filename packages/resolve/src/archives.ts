import type { Entry, Unpacking } from "@dl/manifest";
import { usageError } from "@dl/options";
import { printable } from "@dl/paths-errors";
import { askedUnpacking, memberFilterOf } from "./archive-choice.js";
import { archiveFormatOf, type Part, partOf } from "./archive-names.js";
import type { Checksums } from "./checksums.js";
import type { Listings } from "./listings.js";
import type { Notices } from "./notices.js";
import type { Placer } from "./placer.js";
import type { ResolveRequest, Visit } from "./request.js";

/** What it needs of the resolution that it works for. */
interface Resolving {
  readonly request: ResolveRequest;
  readonly hasServerNames: boolean;
  readonly notices: Notices;
  readonly listings: Listings;
  readonly checksums: Checksums;
  readonly placer: Placer;
}

type Parts = Array<Part & { entry: Entry }>;

/** Leaves `unpack` set on just the entries that are archives to unpack, and joins the parts of one into one entry. */
export class ArchiveFinder {
  /** What the options ask for every archive. */
  readonly #asked: Unpacking | undefined;
  readonly #parts = new Map<string, Parts>();

  constructor(private readonly resolution: Resolving) {
    this.#asked = askedUnpacking(resolution.request);
    // A bad glob is refused before anything is fetched.
    memberFilterOf(this.#asked?.members);
  }

  take(entry: Entry, visit: Visit): Promise<void> | undefined {
    // A lock has decided already.
    if (entry.staysPacked || entry.unpack?.pinned || !(this.#asked || entry.unpack)) return visit(entry);
    const part = entry.unpack?.parts ? undefined : partOf(entry.path);
    const isArchive = part !== undefined || archiveFormatOf(entry.path) !== undefined;
    const isUnnamed = this.resolution.hasServerNames && entry.isNamed === false;
    if (!isArchive && !isUnnamed) return visit(this.#plain(entry));
    if (isArchive && isUnnamed) this.#name(entry);
    if (part) {
      const id = `${entry.listing}\n${part.whole}`;
      const parts = this.#parts.get(id) ?? [];
      parts.push({ ...part, entry });
      return void this.#parts.set(id, parts);
    }
    return visit({ ...entry, unpack: this.#unpackingOf(entry) });
  }

  /** Call when no more parts can come. */
  async flush(visit: Visit): Promise<void> {
    const found = [...this.#parts.values()];
    this.#parts.clear();
    for (const entry of found.flatMap((parts) => this.#joined(parts))) await visit(entry);
  }

  #joined(found: Parts): Entry[] {
    const sorted = found.toSorted((a, b) => a.index - b.index);
    const start = sorted[0]?.index === 1 && !sorted[0].isDoubtful ? 1 : 0;
    const gap = sorted.findIndex(({ index }, position) => index !== start + position);
    const [parts, strays] = gap < 0 ? [sorted, []] : [sorted.slice(0, gap), sorted.slice(gap)];
    const others = strays.map(({ entry }) => this.#plain(entry));
    const { whole, entry: first } = sorted[0] as Parts[number];
    // A lone one is most often a copy or a year, and bare letters beyond a gap an extension, such as `.sh`.
    if (parts.length === 0 && (strays.length === 1 || strays.every(({ isDoubtful }) => isDoubtful))) return others;
    if (strays.some(({ isDoubtful, index }) => !isDoubtful || index < 26)) {
      const message = `A part of ${whole} is missing before ${strays[0]?.entry.path}, so it cannot be unpacked.`;
      const error = usageError(printable(message), "Give every part, and let no filter leave one out.");
      this.resolution.notices.faults.push({ error, from: { address: first.url, dir: "", line: first.line } });
      return [];
    }
    const entries = parts.map(({ entry }) => ({ ...entry, unpack: undefined }));
    const total = (sizes: Array<number | undefined>): number | undefined =>
      sizes.includes(undefined) ? undefined : (sizes as number[]).reduce((sum, size) => sum + size, 0);
    const { url, key, host, line, headers, source, listing, listedAs, pace } = first;
    const joined: Entry = {
      ...{ url, key, host, line, headers, source, listing, listedAs: listedAs ?? first.path, pace, isNamed: true },
      path: this.resolution.placer.namer.claim(whole),
      size: total(entries.map(({ size }) => size)),
      sizeHint: total(entries.map(({ size, sizeHint }) => size ?? sizeHint)),
      unpack: { ...this.#unpackingOf(first), parts: entries },
    };
    return [joined, ...others];
  }

  /** A line's own options come before the run's. */
  #unpackingOf(entry: Entry): Unpacking {
    const { request, listings } = this.resolution;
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

  #plain(entry: Entry): Entry {
    if (!entry.unpack) return entry;
    // An address's line speaks for many files, but a file's own must have meant it.
    if (!this.resolution.listings.of(entry)) {
      this.resolution.notices.addNote(`${entry.path} is not unpacked, since that is not the name of a tar or a zip.`);
    }
    return { ...entry, unpack: undefined };
  }

  /** Under its URL's name, it can be followed as it arrives, and need not be fetched to be recognised. */
  #name(entry: Entry): void {
    const { placer, checksums } = this.resolution;
    Object.assign(entry, { isNamed: true, path: placer.namer.claim(entry.path) });
    entry.checksum = checksums.ofListed(entry) ?? entry.checksum;
  }
}

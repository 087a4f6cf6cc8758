import type { Success } from "@dl/transfer";
import { hasStamp } from "./decision.js";
import type { SyncEntry } from "./entry.js";
import type { Folder, Sighting } from "./folder.js";
import { digestOf } from "./record/keys.js";
import type { FileRecord } from "./record/lines.js";

/** How old a file must be for a listing's date, which may be to the minute and from another clock, to show a change. */
const SETTLED_MS = 5 * 60_000;

export type Result = Pick<Success, "status" | "sha256" | "verified" | "version" | "written">;

type Facts = Pick<FileRecord, "key" | "sha256" | "checksum" | "validators" | "mark" | "listing" | "listedAs">;

/** Puts on record what a run has learned of its files. */
export class Recorder {
  readonly #settledBeforeMs = Date.now() - SETTLED_MS;
  readonly #listingDigests = new Map<string, string>();

  constructor(private readonly folder: Folder) {}

  /** Gives the file's record, which is undefined only if it has already gone again. */
  remember(entry: SyncEntry, sighting: Sighting, result: Result): FileRecord | undefined {
    const { record } = this.folder;
    const { path } = entry;
    const same = result.status === "skipped" ? this.#recordOfSameBytes(path, sighting, result) : undefined;
    if (same) {
      const facts = this.#factsOf(entry, sighting.key, result, same.mtimeMs, same);
      const isNews = (Object.keys(facts) as Array<keyof Facts>).some((name) => facts[name] !== same[name]);
      return isNews ? record.amend(same, facts) : same;
    }
    const stamp = result.written ?? this.folder.fileAt(path);
    if (!stamp) return undefined;
    const file: FileRecord = {
      path,
      at: record.timeFor(path),
      size: stamp.size,
      mtimeMs: stamp.mtimeMs,
      adopted: result.status === "skipped" || undefined,
      ...this.#factsOf(entry, sighting.key, result, stamp.mtimeMs, undefined),
    };
    record.put(file);
    return file;
  }

  /** The line that already describes a file which was left in place: the one that was sighted, or another run's since. */
  #recordOfSameBytes(path: string, { recorded, standing, decision }: Sighting, result: Result): FileRecord | undefined {
    if (decision === "keep" || decision === "ask") return recorded;
    const current = this.folder.record.get(path);
    const isVouchedFor = standing === "untouched" || current?.at !== recorded?.at;
    const found = current && isVouchedFor ? (result.written ?? this.folder.fileAt(path)) : undefined;
    return current && found && hasStamp(found, current) ? current : undefined;
  }

  #factsOf(entry: SyncEntry, key: string, result: Result, mtimeMs = Infinity, earlier: FileRecord | undefined): Facts {
    const { checksum, version, listing } = entry;
    const matched = result.verified && checksum?.algorithm !== "sha256" ? checksum : undefined;
    const ofSameKey = earlier?.key === key ? earlier : undefined;
    return {
      key,
      sha256: result.sha256 ?? earlier?.sha256,
      checksum: matched ? `${matched.algorithm}:${matched.hex}` : earlier?.checksum,
      validators: result.version ?? ofSameKey?.validators,
      mark: entry.isVersionRough && mtimeMs > this.#settledBeforeMs ? undefined : (version ?? ofSameKey?.mark),
      listing: listing === undefined ? undefined : this.#digestOfListing(listing),
      listedAs: entry.listedAs,
    };
  }

  #digestOfListing(id: string): string {
    const digest = this.#listingDigests.get(id) ?? digestOf(id);
    this.#listingDigests.set(id, digest);
    return digest;
  }
}

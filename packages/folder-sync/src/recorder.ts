import type { Entry } from "@dl/manifest";
import type { Success } from "@dl/transfer";
import { hasStamp } from "./decision.js";
import type { Folder, Sighting } from "./folder.js";
import { Marks } from "./mark.js";
import { digestOf } from "./record/keys.js";
import type { FileRecord } from "./record/lines.js";

export type Result = Pick<Success, "status" | "sha256" | "verified" | "version" | "written">;

/** What a run can learn of a file whose bytes stay the same. */
const FACTS = ["key", "sha256", "checksum", "validators", "mark", "listing", "listedAs"] as const;

/** Puts on record what a run has learned of its files. */
export class Recorder {
  readonly #marks = new Marks();
  readonly #listingDigests = new Map<string, string>();

  constructor(private readonly folder: Folder) {}

  /** Gives the file's record, which is undefined only if it has already gone again. */
  remember(entry: Entry, sighting: Sighting, result: Result): FileRecord | undefined {
    const { record } = this.folder;
    const same = result.status === "skipped" ? this.#recordOfSameBytes(entry.path, sighting, result) : undefined;
    const file = this.#describe(entry, sighting, result, same);
    if (same && file) return FACTS.some((name) => file[name] !== same[name]) ? record.amend(same, file) : same;
    if (file) record.put(file);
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

  /** One literal, since this runs for every file. `same` is the line that it already has. */
  #describe(
    entry: Entry,
    { key, recorded }: Sighting,
    result: Result,
    same: FileRecord | undefined,
  ): FileRecord | undefined {
    const { path, checksum, version, listing } = entry;
    const stamp = same ?? result.written ?? this.folder.fileAt(path);
    if (!stamp) return undefined;
    const matched = result.verified && checksum?.algorithm !== "sha256" ? checksum : undefined;
    const ofSameKey = same?.key === key ? same : undefined;
    const validators = result.version ?? ofSameKey?.validators;
    // The mark that these bytes had stays until a reply bears out another.
    const oldMark = recorded?.key === key && (same || recorded.sha256 === result.sha256) ? recorded.mark : undefined;
    const isNewMark = version !== undefined && version !== oldMark;
    return {
      path,
      at: same?.at ?? this.folder.record.timeFor(path),
      size: stamp.size,
      mtimeMs: stamp.mtimeMs,
      key,
      sha256: result.sha256 ?? same?.sha256,
      checksum: matched ? `${matched.algorithm}:${matched.hex}` : same?.checksum,
      validators,
      mark: isNewMark && this.#marks.isBorneOut(entry, validators, recorded) ? version : oldMark,
      listing: listing === undefined ? undefined : this.#digestOfListing(listing),
      listedAs: entry.listedAs,
      adopted: same ? same.adopted : result.status === "skipped" || undefined,
    };
  }

  #digestOfListing(id: string): string {
    const digest = this.#listingDigests.get(id) ?? digestOf(id);
    this.#listingDigests.set(id, digest);
    return digest;
  }
}

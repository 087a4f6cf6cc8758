import type { Success } from "@dl/transfer";
import type { Folder, Judgement } from "./folder.js";
import { hasStamp } from "./judge.js";
import { Marks } from "./mark.js";
import { type HeldEntry, heldBy, isSameAddress, isSharedWith, withHolder } from "./record/holders.js";
import type { FileRecord, Stamp } from "./record/lines.js";
import { sidecarMarkOf } from "./sidecar.js";

export type AcceptedFile = Pick<Success, "status" | "sha256" | "verified" | "version" | "written">;

/** What a run can learn of a file whose bytes stay the same, besides who wants it. */
const FACTS = ["key", "sha256", "checksum", "validators", "mark", "sidecar"] as const;
const PLACES = ["listing", "listedAs", "archive", "member"] as const;

/** Puts on record what a run has learned of its files. */
export class Recorder {
  readonly #marks = new Marks();

  constructor(private readonly folder: Folder) {}

  /** Gives the file's record, which is undefined only if it has already gone again. */
  remember(entry: HeldEntry, judgement: Judgement, result: AcceptedFile): FileRecord | undefined {
    const { record } = this.folder;
    const { holder } = judgement;
    const same = result.status === "skipped" ? this.#recordOfSameBytes(entry.path, judgement, result) : undefined;
    const file = this.#describe(entry, judgement, result, same);
    if (!file) return undefined;
    if (same && FACTS.every((name) => file[name] === same[name])) {
      const isMoved = same.source === holder.source && PLACES.some((name) => holder[name] !== same[name]);
      if (!isMoved) return record.share(same, holder);
    }
    // A member has no validators to put in place of a plain file's.
    const isPlainFile = same?.key && same.archive === undefined && same.sha256 === file.sha256 && !same.adopted;
    if (isPlainFile && holder.archive !== undefined) return record.share(same, holder);
    const earlier = same ?? record.get(entry.path);
    if (earlier) {
      const hasSameBytes = !!same || (earlier.sha256 === file.sha256 && earlier.link === file.link);
      const holders = withHolder(earlier, holder).filter((each) => hasSameBytes || isSameAddress(each, holder));
      Object.assign(file, heldBy(holders), { isShared: hasSameBytes ? isSharedWith(earlier, holder) : undefined });
    }
    if (same) return record.amend(same, file);
    record.put(file);
    return file;
  }

  /** The line that already describes a file which was left in place: the one that was judged, or another run's since. */
  #recordOfSameBytes(path: string, judgement: Judgement, result: AcceptedFile): FileRecord | undefined {
    const { holder, recorded, state, decision } = judgement;
    if (decision === "keep" || decision === "ask") return recorded;
    const { record, wanted } = this.folder;
    const current =
      holder.archive !== undefined || wanted.readArchives.size > 0 ? record.latest(path) : record.get(path);
    const isVouchedFor = state === "untouched" || current?.at !== recorded?.at;
    const found = current && isVouchedFor ? (result.written ?? this.folder.fileAt(path)) : undefined;
    return current && found && hasStamp(found, current) ? current : undefined;
  }

  /** One literal, since this runs for every file. `same` is the line that it already has. */
  #describe(
    entry: HeldEntry,
    { holder, recorded }: Judgement,
    result: AcceptedFile,
    same: FileRecord | undefined,
  ): FileRecord | undefined {
    const { path, checksum, version, link } = entry;
    const { key } = holder;
    const stamp: Partial<Stamp> | undefined =
      link === undefined ? (same ?? result.written ?? this.folder.fileAt(path)) : {};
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
      sidecar: sidecarMarkOf(entry) ?? same?.sidecar,
      source: holder.source,
      listing: holder.listing,
      listedAs: holder.listedAs,
      archive: holder.archive,
      member: holder.member,
      link,
      adopted: same ? same.adopted : result.status === "skipped" || undefined,
    };
  }
}

import { existsSync, type Stats } from "node:fs";
import { type Claim, claimPath, liveOwner, removeFile, renameSyncPatiently, waitForClaim } from "@dl/file-claim";
import { errnoOf, isReservation, lstatOf, sidecarsOf, toDownloadError } from "@dl/paths-errors";
import {
  type Checkpoint,
  isForeignCheckpoint,
  readCheckpoint,
  resetCheckpoint,
  sampleOf,
  stagingName,
} from "./checkpoint.js";
import { briefName, PartFile } from "./part-file.js";
import { type ByteRange, RangeSet } from "./range-set.js";

/** A mark is made just before its partial, and FAT rounds times to this. */
const MARK_LEAD_MS = 2000;

/** A name for a download's bytes, and for their checkpoint. */
export interface Slot {
  part: string;
  checkpoint: string;
}

/** What a slot holds. `saved` is present when the bytes are ours and could be continued. */
export interface Occupied extends Slot {
  /** Firefox and yt-dlp also write `<name>.part`, so that name alone proves nothing. */
  isForeign: boolean;
  saved: Checkpoint | undefined;
}

/**
 * `<path>.part` comes first. The second is for when another program has that name, and the third for when a saved
 * partial must be spared as well.
 */
function slotsOf(path: string): [Slot, Slot, Slot] {
  const { part, checkpoint } = sidecarsOf(path);
  const spare = (name: string): Slot => ({ part: name, checkpoint: `${name}.state` });
  return [{ part, checkpoint }, spare(`${part}.dl-2`), spare(`${part}.dl-3`)];
}

/** Looks at every slot of the download to `path`, in order of preference. */
export function surveySlots(path: string): Occupied[] {
  return slotsOf(path).map((slot, index) => {
    if (index === 0 && isForeignCheckpoint(slot.checkpoint)) return { ...slot, isForeign: true, saved: undefined };
    const stats = lstatOf(slot.part);
    if (!stats || isReservation(stats)) return { ...slot, isForeign: false, saved: undefined };
    const checkpoint = stats.isFile() ? readCheckpoint(slot.checkpoint) : undefined;
    if (!checkpoint?.ranges.length) {
      return { ...slot, isForeign: index === 0 && !isVouchedFor(slot, stats), saved: undefined };
    }
    const reaches = checkpoint.ranges.every(([, end]) => end <= stats.size);
    const matches = checkpoint.sample === undefined ? reaches : hasSample(slot.part, checkpoint);
    return { ...slot, isForeign: index === 0 && !matches, saved: matches && reaches ? checkpoint : undefined };
  });
}

function isMarked({ checkpoint }: Slot): boolean {
  return existsSync(checkpoint) || existsSync(stagingName(checkpoint));
}

/** A mark can outlast our partial, and says nothing of a file that has been made since. */
function isVouchedFor({ checkpoint }: Slot, part: Stats): boolean {
  const mark = lstatOf(checkpoint) ?? lstatOf(stagingName(checkpoint));
  return mark !== undefined && !part.isDirectory() && part.birthtimeMs <= mark.ctimeMs + MARK_LEAD_MS;
}

function hasSample(part: string, { ranges, sample }: Checkpoint): boolean {
  const file = PartFile.inspect(part);
  try {
    return file !== undefined && sampleOf(file, ranges) === sample;
  } finally {
    file?.close();
  }
}

/** Begins a partial in a cleared slot. The mark comes first, so that no crash leaves a file that nothing vouches for. */
export function createPartial({ part, checkpoint }: Slot): PartFile {
  resetCheckpoint(checkpoint);
  try {
    return PartFile.create(part);
  } catch (error) {
    removeFile(stagingName(checkpoint));
    throw error;
  }
}

/** Removes what is ours in these slots. Cut short, it leaves bytes that are still marked as ours but never trusted. */
export function clearSlots(slots: readonly Occupied[]): void {
  for (const { part, checkpoint, isForeign } of slots) {
    const mark = stagingName(checkpoint);
    if (!isForeign && lstatOf(checkpoint)) renameSyncPatiently(checkpoint, mark);
    if (isForeign && isForeignCheckpoint(checkpoint)) continue;
    for (const name of [isForeign ? checkpoint : part, mark]) if (lstatOf(name)) removeFile(name);
  }
}

/** Removes all that is ours beside `path`. The caller holds the claim. */
export function clearLeftovers(path: string): void {
  clearSlots(surveySlots(path));
  removeFile(briefName(sidecarsOf(path).part));
}

/** Whether there may be a partial to continue for `path`. Cheap enough to ask of every file. */
export function hasLeftovers(path: string): boolean {
  const [usual, spare] = slotsOf(path);
  return existsSync(usual.checkpoint) || existsSync(spare.checkpoint);
}

/** Whether any download, ours or another program's, would lose by a new one to `path`. Our own false start would not. */
export function hasPartial(path: string): boolean {
  const { part, claim } = sidecarsOf(path);
  const stats = lstatOf(part);
  if (!stats) return false;
  return isReservation(stats) || surveySlots(path).some((slot) => slot.isForeign || slot.saved) || !!liveOwner(claim);
}

export interface PartialInfo {
  bytes: number;
  size: number | undefined;
  ranges: ByteRange[];
  /** What its writer recorded of where the bytes came from. */
  provenance: Record<string, string>;
}

/** How much of the download to `path` a later attempt could continue from. Takes no claim and writes nothing. */
export function inspectPartial(path: string): PartialInfo | undefined {
  const checkpoint = hasLeftovers(path) && surveySlots(path).find(({ saved }) => saved)?.saved;
  if (!checkpoint) return undefined;
  const held = new RangeSet(checkpoint.ranges);
  return { bytes: held.total, size: checkpoint.size, ranges: held.ranges, provenance: checkpoint.provenance };
}

/** Where the bytes of the download to `path` are, if any have reached the disk. */
export function partialPathOf(path: string): string | undefined {
  const begun = slotsOf(path).findLast(isMarked);
  return [begun?.part, briefName(sidecarsOf(path).part)].find((name) => name && existsSync(name));
}

/**
 * Removes the partial of the download to `path`, its sidecars and any reservation, but never another program's file.
 * Throws `conflict` while someone is writing it.
 */
export function removePartial(path: string): void {
  const { part, claim: claimFile } = sidecarsOf(path);
  if (![part, claimFile, briefName(part)].some(lstatOf) && !slotsOf(path).some(isMarked)) return;
  let claim: Claim;
  try {
    claim = claimPath(claimFile, { subject: path });
  } catch (error) {
    // A claim needs space, and this partial may be what took the last of it.
    if (toDownloadError(error).code !== "disk_full" || liveOwner(claimFile)) throw error;
    clearLeftovers(path);
    return removeFile(claimFile);
  }
  try {
    clearLeftovers(path);
  } finally {
    claim.release();
  }
}

/** Resolves once no other writer has the download to `path`. */
export async function waitUntilFree(path: string, signal?: AbortSignal): Promise<void> {
  try {
    (await waitForClaim(sidecarsOf(path).claim, { timeoutMs: Infinity, signal })).release();
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
  }
}

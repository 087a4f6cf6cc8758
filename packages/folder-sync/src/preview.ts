import type { Entry } from "@dl/manifest";
import type { Folder } from "./folder.js";

/** What a sync would do with an entry, as far as can be told with no request and no hashing. */
export interface Preview {
  /** Undefined while only the server knows it. */
  path: string | undefined;
  /** `check` is fetched only if it turns out to differ, and `reused` only if the copy on this machine does. */
  fate: "new" | "changed" | "reused" | "check" | "kept" | "refused";
  /** The size of the file that is there. */
  presentBytes: number | undefined;
  /** The file that is there is not an untouched download, so it is set aside if it is replaced. */
  isForeign: boolean;
}

export function preview(folder: Folder, given: Entry): Preview {
  const entry = folder.named(given);
  const absent = { path: entry?.path, presentBytes: undefined, isForeign: false };
  if (!entry) return { ...absent, fate: "new" };
  if (folder.pathGuard.kindOf(entry.path) === "outside") return { ...absent, fate: "refused" };
  const { found, recorded, state, decision } = folder.judge(entry);
  const isAtHand = (): boolean => !!folder.copies?.of(entry.checksum, entry.size).length;
  if (state === "absent") return { ...absent, fate: isAtHand() ? "reused" : "new" };
  const isOtherSize = state !== "consumed" && (entry.size ?? found?.size) !== found?.size;
  const differs = decision === "fetch" || state === "edited" || isOtherSize;
  const fate = decision === "keep" ? "kept" : !differs ? "check" : isAtHand() ? "reused" : "changed";
  const isForeign = state === "edited" || state === "unrecorded" || recorded?.adopted === true;
  return { path: entry.path, fate, presentBytes: found?.size, isForeign };
}

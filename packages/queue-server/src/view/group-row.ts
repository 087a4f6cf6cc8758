import { relative } from "node:path";
import { isContained, printable } from "@dl/paths-errors";
import { etaSeconds, formatBytes, formatProgressLine } from "@dl/progress";
import type { GroupTotals, QueueItem, QueueRunner } from "@dl/queue-runner";
import { actionsFor, heldBytes } from "./actions.js";
import { facts, hindranceOf, paceOf } from "./phrases.js";
import { remarksOnGroup } from "./remarks.js";
import { countByState, statesShown } from "./selection.js";
import { type Filter, plural, type Row, type RowState } from "./types.js";

/**
 * The files of one address, with the total of its whole set, whatever rows have been cleared. Its actions are for the
 * files that the filter lets through. `root` is the download folder, with its links followed.
 */
export function groupRow(
  runner: QueueRunner,
  key: string,
  items: readonly QueueItem[],
  next: QueueItem | undefined,
  { filter, root }: { filter: Filter; root: string },
): Row {
  const first = items[0] as QueueItem;
  const totals = runner.groupOf(first) as GroupTotals;
  const counts = countByState(items.map(runner.stateOf));
  const busiest = statesShown(counts, "all")[0] as RowState;
  const isIncomplete = busiest === "done" && !totals.isWhole;
  const state = isIncomplete ? "failed" : busiest;
  const { bytes, size, bytesPerSecond } = progressOf(runner, items, totals);
  const active = items.filter((item) => runner.stateOf(item) === "active");
  const eta = size === undefined ? undefined : etaSeconds(size - bytes, bytesPerSecond);
  const folder = runner.dirOf(first);
  const files = plural(totals.files, "file");
  const isVerified = items.length === totals.files && items.every(({ verified }) => verified);
  // Without every size, the strip counts files.
  const [part, whole] = size === undefined ? [totals.done, totals.files] : [bytes, size];
  return {
    key,
    isGroup: true,
    state,
    name: printable(totals.name),
    host: printable(`in ${(isContained(folder, root) && relative(root, folder)) || folder}`),
    detail: totals.isWhole
      ? facts(files, formatBytes(bytes), isVerified && "checksums verified")
      : facts(
          `${totals.done.toLocaleString("en")} of ${files}`,
          counts.failed > 0 && `${counts.failed} failed`,
          totals.missing > 0 && `${totals.missing} removed`,
          totals.isBroken && "not fully listed",
          formatProgressLine({ bytesDownloaded: bytes, totalBytes: size }),
        ),
    remarks: remarksOnGroup(totals, items),
    pace:
      state === "waiting" && next && items.includes(next) ? "starts next" : paceOf({ bytesPerSecond, etaSeconds: eta }),
    trouble: isIncomplete ? "Incomplete" : hindranceOf(runner, active),
    bytes: part,
    size: whole,
    ranges: [[0, part]],
    url: "",
    isEditable: false,
    needsCredentials: false,
    needsEncoding: false,
    folder: printable(folder),
    actions: actionsFor(statesShown(counts, filter)),
  };
}

/** Adds what the unfinished files hold to the stored totals. `size` is undefined unless every file's is known. */
function progressOf(
  runner: QueueRunner,
  items: readonly QueueItem[],
  totals: GroupTotals,
): { bytes: number; size: number | undefined; bytesPerSecond: number } {
  let [bytes, size, bytesPerSecond, isSizeKnown] = [totals.doneBytes, totals.bytes, 0, true];
  for (const item of items) {
    if (item.status === "done") continue;
    const live = runner.stateOf(item) === "active" ? runner.progressOf(item) : undefined;
    bytes += heldBytes(runner, item);
    bytesPerSecond += live?.bytesPerSecond ?? 0;
    if ((item.size ?? item.expectedSize) !== undefined) continue;
    size += live?.size ?? 0;
    isSizeKnown &&= live?.size !== undefined;
  }
  return { bytes, size: isSizeKnown ? size : undefined, bytesPerSecond };
}

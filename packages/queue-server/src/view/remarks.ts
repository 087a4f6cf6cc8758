import type { GroupTotals, QueueItem } from "@dl/queue-runner";
import { someOf } from "./phrases.js";
import { plural, type Remark } from "./types.js";

export function remarksOnFile({ torrent: { files, fileCount } = {} }: QueueItem): Remark[] {
  return remarksOnChoice(files && fileCount ? fileCount - files.length : 0);
}

export function remarksOnGroup({ leftOut, dropped }: GroupTotals): Remark[] {
  return [...remarksOnChoice(leftOut), ...remarksOnDropped(dropped)];
}

export function remarksOnDropped(paths: readonly string[] = []): Remark[] {
  const fate = "Those that had finished stay in the folder, and the others are no longer fetched.";
  return remarkIf(paths.length, "gone from the source", `Gone from the source: ${someOf(paths)}. ${fate}`);
}

function remarksOnChoice(leftOut: number): Remark[] {
  return remarkIf(leftOut, "left out", `Your choice left out ${plural(leftOut, "file")}. Add it again to choose more.`);
}

function remarkIf(count: number, counted: string, full: string): Remark[] {
  return count > 0 ? [{ brief: `${count.toLocaleString("en")} ${counted}`, full }] : [];
}

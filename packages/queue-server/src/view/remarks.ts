import { basename } from "node:path";
import { printable } from "@dl/paths-errors";
import { formatBytes } from "@dl/progress";
import type { GroupTotals, QueueItem } from "@dl/queue-runner";
import { withoutFlags } from "./advice.js";
import { someOf } from "./phrases.js";
import { plural, type Remark } from "./types.js";

/** The only file that was chosen from an address stands for its `group` too. */
export function remarksOnFile(item: QueueItem, group: GroupTotals | undefined): Remark[] {
  const { status, remarks = {}, torrent: { files, also, saved, fileCount } = {} } = item;
  const { replaced, earlierOut, setAside, lostBytes, unchecked, unpacking, notArchive } = remarks;
  const said: Remark[] = [];
  const say = (brief: string, full: string): unknown => said.push({ brief, full: printable(full) });
  if (replaced) say("replaced the old version", "It had changed at its source, and has replaced the old version.");
  if (earlierOut) say("a new version", `It had changed. The earlier file stays as ${basename(earlierOut)}.`);
  if (setAside) {
    const others = setAside.count > 1 ? `, with ${(setAside.count - 1).toLocaleString("en")} more near it` : "";
    say(`${plural(setAside.count, "file")} set aside`, `A file in its way is now at ${setAside.to}${others}.`);
  }
  if (lostBytes) {
    const lost = formatBytes(lostBytes);
    say(status === "done" ? "started over" : `lost ${lost}`, `The ${lost} that had been fetched could not be kept.`);
  }
  if (unchecked) say("not checked again", `This is the earlier download, which could not be checked. ${unchecked}`);
  if (unpacking) say("members left out or renamed", withoutFlags(unpacking.join(" ")));
  if (notArchive) say("not unpacked", "It is no archive, so it was saved as it is.");
  // What globs take is counted once it has been saved.
  const taken = saved ?? (also ? undefined : files);
  const leftOut = taken && fileCount ? fileCount - taken.length : group?.files === 1 ? group.leftOut : 0;
  return [...said, ...remarksOnChoice(leftOut)];
}

export function remarksOnGroup({ leftOut, dropped }: GroupTotals, items: readonly QueueItem[]): Remark[] {
  const remarked = items.filter(({ remarks }) => remarks);
  function among(name: keyof NonNullable<QueueItem["remarks"]>, counted: string, heading: string): Remark[] {
    const paths = remarked.filter(({ remarks }) => remarks?.[name]).map(({ out }) => out);
    return remarkIf(paths.length, counted, `${heading}: ${someOf(paths)}.`);
  }
  return [
    ...among("setAside", "set aside", "Another file was set aside for"),
    ...among("replaced", "replaced", "Replaced by a new version"),
    ...among("lostBytes", "lost progress", "Progress could not be kept for"),
    ...among("unpacking", "with members left out or renamed", "Members were left out or renamed in"),
    ...remarksOnChoice(leftOut),
    ...remarksOnDropped(dropped),
  ];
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

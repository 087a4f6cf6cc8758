import type { QueueItem } from "./schema.js";

type Torrent = NonNullable<QueueItem["torrent"]>;
type TorrentChoice = NonNullable<Torrent["also"]>[number];

/** Whether both choose their files in the same terms. */
export function isSameChoice(a: TorrentChoice = {}, b: TorrentChoice = {}): boolean {
  return JSON.stringify(choiceOf(a)) === JSON.stringify(choiceOf(b));
}

/** An unfinished torrent takes the files of every request for it. Globs stay apart, as its files may not be known yet. */
export function withEarlierFiles(latest: Torrent, earlier: Torrent = {}): Torrent {
  const torrent = { ...latest, fileCount: latest.fileCount ?? earlier.fileCount };
  if (isByIndex(torrent) && isByIndex(earlier)) {
    const files = [...new Set([...earlier.files, ...torrent.files])].sort((a, b) => a - b);
    return { ...torrent, files, also: earlier.also };
  }
  const also = [...(earlier.also ?? []), choiceOf(earlier)].filter((choice) => !isSameChoice(choice, torrent));
  return { ...torrent, also: also.length > 0 ? also : undefined };
}

function choiceOf({ files, include, exclude, pinned }: TorrentChoice): TorrentChoice {
  return { files, include, exclude, pinned };
}

function isByIndex(choice: Torrent): choice is Torrent & { files: number[] } {
  return !!choice.files && isSameChoice(choice, { files: choice.files });
}

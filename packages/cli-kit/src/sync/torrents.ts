import { relative, sep } from "node:path";
import { Folder, type FolderSync } from "@dl/folder-sync";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import type { TorrentClient, TorrentFile, TorrentInfo, TorrentSuccess } from "@dl/torrent";
import type { Job } from "@dl/transfer";
import { limitFunction } from "p-limit";
import type { Reporter } from "../output/reporter.js";
import { torrentSettings } from "../transfer/settings.js";
import { type Torrent, torrentAt } from "./read-torrent.js";
import type { Address, SyncArgs, Wanted } from "./request.js";
import type { Selection } from "./selection.js";
import { type Layout, Layouts } from "./torrent-layouts.js";

// They share one budget of connections, and one that has too few finds no peer that will serve it.
const TORRENTS_AT_ONCE = 5;
const FILES_HASHED_AT_ONCE = 4;

interface TorrentRun {
  selection: Selection;
  folder: Folder;
  sync: FolderSync<Wanted>;
  reporter: Reporter<Job>;
  args: SyncArgs;
  onFinished: ((entry: Wanted) => void) | undefined;
}

const seeds = ({ seedRatio, seedTime }: SyncArgs): boolean =>
  (seedRatio ?? seedTime) !== undefined && seedRatio !== 0 && seedTime !== 0;

/** The files of a run's torrents, with no contact with a tracker or a peer. A magnet link stands for all of its own. */
export async function torrentEntries(selection: Selection): Promise<Wanted[]> {
  const torrents = await readTorrents(selection);
  const layouts = new Layouts(selection, torrents, new Folder(selection.out));
  return torrents.flatMap(({ from, info }) => {
    const files = info.content?.files.filter(({ path }) => selection.filter?.takes(path) ?? true);
    return (files ?? [{ path: "" }]).map(layouts.of(from, info).entryOf);
  });
}

/** Fetches the run's torrents, and waits for any seeding. Gives those that did not finish. */
export async function fetchTorrents(run: TorrentRun): Promise<Address[]> {
  const { selection, reporter, args } = run;
  const { network, signal } = selection.inputs;
  const torrents = await readTorrents(selection);
  if (torrents.length === 0) return [];
  reporter.expect(torrents.length);
  const client = (await import("@dl/torrent")).createTorrentClient({
    ...torrentSettings(args, network.options),
    budget: (await network.downloader()).budget,
    signal,
    onEvent: (event) => network.onEvent?.(event),
  });
  const layouts = new Layouts(selection, torrents, run.folder);
  const fetchOrNote = (torrent: Torrent): Promise<boolean> =>
    fetchOne(torrent, client, layouts, run).catch((error: unknown) => {
      reporter.expect(-1);
      selection.findings.faults.push({ error: toDownloadError(error), from: torrent.from });
      return false;
    });
  const fetch = limitFunction(fetchOrNote, { concurrency: TORRENTS_AT_ONCE });
  const finished = await Promise.all(torrents.map(fetch));
  if (seeds(args) && finished.includes(true) && !signal?.aborted)
    reporter.note("Seeding. Ctrl-C ends it, and the files stay.");
  await client.close();
  return torrents.filter((_, index) => !finished[index]).map(({ from }) => from);
}

async function fetchOne(torrent: Torrent, client: TorrentClient, layouts: Layouts, run: TorrentRun): Promise<boolean> {
  const { selection, folder, sync, reporter, args } = run;
  const { from, bytes } = torrent;
  let layout: Layout | undefined;
  const spared = new Map<number, Wanted>();
  let needsAny = false;
  const select = (file: TorrentFile, info: TorrentInfo): boolean => {
    layout ??= layouts.of(from, info);
    if (selection.filter && !selection.filter.takes(file.path)) return false;
    const entry = layout.entryOf(file);
    // A file that the record vouches for need not be read again, unless it is to be seeded.
    const isRecorded = !seeds(args) && folder.record.get(entry.path)?.mark === info.infoHash;
    const isKept = isRecorded && folder.sight(entry).decision === "keep";
    if (isKept) spared.set(file.index, entry);
    else needsAny = true;
    return !isKept;
  };
  const isAllKept = (): boolean => !needsAny && spared.size > 0;

  for (const file of torrent.info.content?.files ?? []) select(file, torrent.info);
  const transfer = isAllKept()
    ? undefined
    : client.add({
        url: from.address,
        torrent: bytes,
        context: { line: from.line },
        select,
        checksumOf: (file) => layout?.entryOf(file).checksum,
        ifExists: selection.request.ifSingle && !selection.request.force ? "confirm" : "update",
        beforeReplace: (old) => sync.makeWay(relative(folder.root, old.path).replaceAll(sep, "/"), old),
        to: () => {
          const { top, files } = layout as Layout;
          for (const { path } of files) folder.routes.check(`${top}/${path}`);
          return folder.absolute(top);
        },
      });
  const outcome = await transfer?.outcome;
  reporter.expect(spared.size - (isAllKept() ? 1 : 0));
  for (const entry of spared.values()) await sync.add(entry);
  if (!transfer || !outcome) return true;
  if (isAllKept()) reporter.withdraw(transfer);
  else reporter.onEvent({ type: "end", transfer, outcome });
  if ("error" in outcome) return isAllKept();
  await acceptFiles(outcome.files, layout as Layout, run);
  return true;
}

async function acceptFiles(files: TorrentSuccess["files"], layout: Layout, run: TorrentRun): Promise<void> {
  const { selection, folder, sync } = run;
  const waiting = files.values();
  const work = async (): Promise<void> => {
    for (const file of waiting) {
      const entry = layout.entryOf(file);
      // So that `verify` can check it with no torrent at hand. Without it, the file is still right.
      const hashing = folder.options.isTransient ? undefined : folder.sha256Of(entry.path, selection.inputs.signal);
      const sha256 = await hashing?.catch(() => undefined);
      sync.accept(entry, { status: file.status, sha256, verified: entry.checksum !== undefined });
      run.onFinished?.(entry);
    }
  };
  await Promise.all(Array.from({ length: FILES_HASHED_AT_ONCE }, work));
}

/** Those of this shard, each once. One that cannot be read ends up in the selection's findings. */
async function readTorrents(selection: Selection): Promise<Torrent[]> {
  const torrents = new Map<string, Torrent>();
  for (const from of selection.torrents()) {
    try {
      if (from.checksum)
        throw new DownloadError("validation", "A torrent takes no digest. For its files, give --checksums.");
      const torrent = await torrentAt(from, selection.inputs.network);
      const { info } = torrent;
      const id = [info.infoHash, from.dir, from.out].join("/");
      if (selection.isInShard(info.infoHash) && !torrents.has(id)) torrents.set(id, torrent);
    } catch (error) {
      selection.findings.faults.push({ error: toDownloadError(error), from });
    }
  }
  return [...torrents.values()];
}

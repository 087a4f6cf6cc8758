import { posix, relative, sep } from "node:path";
import type { Folder, FolderSync } from "@dl/folder-sync";
import { toDownloadError } from "@dl/paths-errors";
import type { TorrentClient, TorrentFile } from "@dl/torrent";
import type { Job } from "@dl/transfer";
import { limitFunction } from "p-limit";
import type { Reporter } from "../output/reporter.js";
import { torrentSettings } from "../torrent.js";
import { type Torrent, torrentAt } from "./read-torrent.js";
import { type Address, type SyncArgs, TORRENT_HOST, type Wanted } from "./request.js";
import type { Selection } from "./selection.js";

// They share one budget of connections, and one that has too few finds no peer that will serve it.
const TORRENTS_AT_ONCE = 5;

interface TorrentRun {
  selection: Selection;
  folder: Folder;
  sync: FolderSync<Wanted>;
  reporter: Reporter<Job>;
  args: SyncArgs;
  onFinished: ((entry: Wanted) => void) | undefined;
}

/** The files of a run's torrents, with no contact with a tracker or a peer. A magnet link stands for all of its own. */
export async function torrentEntries(selection: Selection): Promise<Wanted[]> {
  return (await readTorrents(selection)).flatMap((torrent) => {
    const { content, name } = torrent.info;
    const top = placeOf(selection, torrent, name);
    if (!content) return entryOf(torrent, top, { path: "" });
    const files = content.files.filter(({ path }) => selection.filter?.takes(path) ?? true);
    return files.map((file) => entryOf(torrent, content.isFolder ? `${top}/${file.path}` : top, file));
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
  const fetch = limitFunction((torrent: Torrent) => fetchOne(torrent, client, run), { concurrency: TORRENTS_AT_ONCE });
  const finished = await Promise.all(torrents.map(fetch));
  await client.close();
  return torrents.filter((_, index) => !finished[index]).map(({ from }) => from);
}

async function fetchOne(torrent: Torrent, client: TorrentClient, run: TorrentRun): Promise<boolean> {
  const { selection, folder, sync, reporter, args } = run;
  const { from, bytes, info } = torrent;
  const relativeOf = (path: string): string => relative(folder.root, path).replaceAll(sep, "/");
  const kept = args.seedRatio || args.seedTime ? new Map<string, Wanted>() : findKept(torrent, folder);
  const [needed, spared] = [new Set<string>(), new Set<Wanted>()];
  const select = ({ path }: TorrentFile): boolean => {
    if (selection.filter && !selection.filter.takes(path)) return false;
    const entry = kept.get(path);
    if (entry) spared.add(entry);
    else needed.add(path);
    return !entry;
  };
  const isAllKept = (): boolean => needed.size === 0 && spared.size > 0;

  for (const file of info.content?.files ?? []) select(file);
  const transfer = isAllKept()
    ? undefined
    : client.add({
        url: from.address,
        torrent: bytes,
        context: { line: from.line },
        // Without a choice of ours, a magnet link's own stands.
        select: selection.filter || (kept.size > 0 && !/[?&]so=/.test(from.address)) ? select : undefined,
        ifExists: selection.request.ifSingle && !selection.request.force ? "confirm" : "update",
        beforeReplace: (old) => sync.makeWay(relativeOf(old.path), old),
        to: ({ filename }) => {
          const top = placeOf(selection, torrent, filename);
          const files = transfer?.status().files.map(({ path }) => path) ?? [];
          for (const path of ["_", ...files]) folder.routes.check(`${top}/${path}`);
          return folder.absolute(top);
        },
      });
  const outcome = await transfer?.outcome;
  reporter.expect(spared.size - (isAllKept() ? 1 : 0));
  for (const entry of spared) await sync.add(entry);
  if (!transfer || !outcome) return true;
  if (isAllKept()) reporter.withdraw(transfer);
  else reporter.onEvent({ type: "end", transfer, outcome });
  if ("error" in outcome) return isAllKept();
  const accepting = outcome.files.map(async (file) => {
    const entry = entryOf(torrent, relativeOf(file.savedAs), file);
    // So that `verify` can check it with no torrent at hand. Without it, the file is still right.
    const hashing = folder.options.isTransient ? undefined : folder.sha256Of(entry.path, selection.inputs.signal);
    const sha256 = await hashing?.catch(() => undefined);
    sync.accept(entry, { status: file.status, sha256, verified: false });
    run.onFinished?.(entry);
  });
  await Promise.all(accepting);
  return true;
}

/** By their paths in the torrent, its files that the record vouches for. They need not be read again. */
function findKept(torrent: Torrent, folder: Folder): Map<string, Wanted> {
  const { dir, out = "" } = torrent.from;
  const home = dir || out ? posix.join(dir, out) : "";
  const kept = new Map<string, Wanted>();
  for (const { path, mark, listedAs = path, size } of folder.record.files()) {
    if (mark !== torrent.info.infoHash || !path.startsWith(home)) continue;
    const entry = entryOf(torrent, path, { path: listedAs, size });
    if (folder.sight(entry).decision === "keep") kept.set(listedAs, entry);
  }
  return kept;
}

function entryOf({ from, info }: Torrent, path: string, file: { path: string; size?: number }): Wanted {
  const { address: url, line } = from;
  const key = `urn:btih:${info.infoHash}/${file.path}`;
  return {
    url,
    line,
    key,
    path,
    host: TORRENT_HOST,
    isNamed: true,
    size: file.size,
    version: info.infoHash,
    listedAs: file.path,
  };
}

function placeOf({ placer }: Selection, { from }: Torrent, name: string): string {
  return placer.namer.claim(placer.disk.legalPath(`${from.dir}/${from.out ?? name}`));
}

/** Those of this shard, each once. One that cannot be read ends up in the selection's findings. */
async function readTorrents(selection: Selection): Promise<Torrent[]> {
  const torrents = new Map<string, Torrent>();
  for (const from of selection.torrents()) {
    try {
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

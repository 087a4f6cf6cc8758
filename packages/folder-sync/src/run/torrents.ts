import { relative, sep } from "node:path";
import type { Entry } from "@dl/manifest";
import { type TorrentArgs, torrentSettings } from "@dl/options/internal";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";
import type { Address, ChosenTorrent, Layouts, TorrentLayout, Walk } from "@dl/resolve/internal";
import type { TorrentClient, TorrentFile, TorrentInfo, TorrentSuccess } from "@dl/torrent";
import { limitFunction } from "p-limit";
import type { FolderSync } from "../sync.js";
import type { RunContext } from "./context.js";
import type { Narrator } from "./narrator.js";

// They share one budget of connections, and one that has too few finds no peer that will serve it.
const TORRENTS_AT_ONCE = 5;
const FILES_HASHED_AT_ONCE = 4;

interface TorrentRun extends RunContext {
  walk: Walk;
  sync: FolderSync;
  narrator: Narrator;
}

const seeds = ({ seedRatio, seedTime }: TorrentArgs): boolean =>
  (seedRatio ?? seedTime) !== undefined && seedRatio !== 0 && seedTime !== 0;

export interface FetchedTorrents {
  unfinished: Address[];
  /** Waits for any seeding, and closes their connections. */
  seed(): Promise<void>;
  /** Closes them at once. */
  abandon(): Promise<void>;
}

export async function fetchTorrents(run: TorrentRun): Promise<FetchedTorrents | undefined> {
  const { resolution, walk, narrator, request } = run;
  const { network, signal } = resolution;
  const wanted: Address[] = [];
  for (const from of walk.torrents) if (!(await keepPinned(from, run))) wanted.push(from);
  const torrents = await walk.readTorrents(wanted);
  if (torrents.length === 0) return undefined;
  narrator.expect(torrents.length);
  const stop = new AbortController();
  const client = (await import("@dl/torrent")).createTorrentClient({
    ...torrentSettings(request, network.options),
    budget: (await network.downloader()).budget,
    signal: AbortSignal.any([stop.signal, ...(signal ? [signal] : [])]),
    onEvent: (event) => network.onEvent?.(event),
  });
  const layouts = walk.layoutsOf(torrents);
  const fetchOrNote = (torrent: ChosenTorrent): Promise<boolean> =>
    fetchOne(torrent, client, layouts, run).catch((error: unknown) => {
      narrator.expect(-1);
      resolution.notices.faults.push({ error: toDownloadError(error), from: torrent.from });
      return false;
    });
  const fetch = limitFunction(fetchOrNote, { concurrency: TORRENTS_AT_ONCE });
  const finished = await Promise.all(torrents.map(fetch));
  return {
    unfinished: torrents.filter((_, index) => !finished[index]).map(({ from }) => from),
    seed() {
      const isSeeding = seeds(request) && finished.includes(true) && !signal?.aborted;
      if (isSeeding) narrator.note("Seeding. Ctrl-C ends it, and the files stay.");
      return client.close();
    },
    abandon() {
      stop.abort();
      return client.close();
    },
  };
}

/** Whether all that a lock wants of a torrent is in place, which takes no peer to tell. */
async function keepPinned(
  { pinned }: Address,
  { folder, sync, narrator, request, resolution }: TorrentRun,
): Promise<boolean> {
  if (!pinned || seeds(request)) return false;
  for (const { path, checksum } of pinned.values()) {
    const sha256 = await folder.sha256Of(path, resolution.signal).catch(() => undefined);
    if (sha256 !== checksum?.hex) return false;
  }
  narrator.expectFiles(pinned.values());
  for (const entry of pinned.values()) {
    folder.wanted.addPath(entry.path);
    const result = { sha256: entry.checksum?.hex, verified: true };
    sync.accept(entry, { status: "skipped", ...result });
    narrator.onSyncEvent({ type: "kept", entry, size: entry.size ?? 0, ...result });
  }
  return true;
}

async function fetchOne(
  torrent: ChosenTorrent,
  client: TorrentClient,
  layouts: Layouts,
  run: TorrentRun,
): Promise<boolean> {
  const { folder, sync, narrator, request } = run;
  const { from, bytes, filter } = torrent;
  let layout: TorrentLayout | undefined;
  const spared = new Map<number, Entry>();
  const wanted = new Map<string, Entry>();
  const select = (file: TorrentFile, info: TorrentInfo): boolean => {
    if (!layout) checkPinned(from, info);
    layout ??= layouts.of(from, info);
    if (filter?.takes(file.path) === false) return false;
    const entry = layout.entryOf(file);
    folder.wanted.addPath(entry.path);
    // A file that the record vouches for need not be read again, unless it is to be seeded.
    const isRecorded = !seeds(request) && folder.record.get(entry.path)?.mark === info.infoHash;
    const isKept = isRecorded && folder.judge(entry).decision === "keep";
    if (isKept) spared.set(file.index, entry);
    else wanted.set(entry.path, entry);
    return !isKept;
  };
  const isAllKept = (): boolean => wanted.size === 0 && spared.size > 0;

  for (const file of torrent.info.content?.files ?? []) select(file, torrent.info);
  const transfer = isAllKept()
    ? undefined
    : client.add({
        url: from.address,
        torrent: bytes,
        context: { line: from.line },
        select,
        checksumOf: (file) => layout?.entryOf(file).checksum,
        ifExists: request.ifSingle && !request.force ? "confirm" : "update",
        beforeReplace(old) {
          const path = relative(folder.root, old.path).replaceAll(sep, "/");
          return sync.makeWay(path, old, wanted.get(path));
        },
        to: () => {
          const { top, files } = layout as TorrentLayout;
          for (const { path } of files) folder.pathGuard.check(`${top}/${path}`);
          return folder.absolute(top);
        },
      });
  const outcome = await transfer?.outcome;
  narrator.expectFiles(spared.values());
  if (isAllKept()) narrator.expect(-1);
  for (const entry of spared.values()) await sync.add(entry);
  if (!transfer || !outcome) return true;
  if (isAllKept()) narrator.onSyncEvent({ type: "withdrawn", transfer });
  else narrator.torrentEnded(from, transfer, outcome);
  if ("error" in outcome) return isAllKept();
  await acceptFiles(outcome.files, layout as TorrentLayout, run);
  return true;
}

function checkPinned({ pinned }: Address, { content }: TorrentInfo): void {
  const paths = new Set(pinned && content?.files.map(({ path }) => path));
  for (const [listedAs, { path }] of pinned ?? []) {
    if (!paths.has(listedAs)) throw new DownloadError("not_found", printable(`The torrent no longer has ${path}.`));
  }
}

async function acceptFiles(files: TorrentSuccess["files"], layout: TorrentLayout, run: TorrentRun): Promise<void> {
  const { resolution, folder, sync } = run;
  const waiting = files.values();
  const work = async (): Promise<void> => {
    for (const file of waiting) {
      const entry = layout.entryOf(file);
      // So that `verify` can check it with no torrent at hand. Without it, the file is still right.
      const hashing = folder.options.isRecordApart ? undefined : folder.sha256Of(entry.path, resolution.signal);
      const sha256 = await hashing?.catch(() => undefined);
      sync.accept(entry, { status: file.status, sha256, verified: entry.checksum !== undefined });
      run.narrator.finished(entry);
    }
  };
  await Promise.all(Array.from({ length: FILES_HASHED_AT_ONCE }, work));
}

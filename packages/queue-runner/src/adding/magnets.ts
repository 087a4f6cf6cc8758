import { printable } from "@dl/paths-errors";
import { type AddRequest, type QueueView, twinOf } from "@dl/queue-store/internal";
import type { Torrents } from "../torrents.js";
import type { Listed } from "./types.js";

/** Someone is waiting, and a torrent with few peers may take hours. */
const PATIENCE_MS = 20_000;
/** Each joins a swarm of its own. */
const MOST_MAGNETS = 8;

/** Fills in the `files` of the parts that are magnet links, or else notes that they could not be had. */
export async function listMagnets(
  parts: readonly Listed[],
  queue: QueueView,
  torrents: Torrents,
  signal?: AbortSignal,
): Promise<void> {
  const magnets = parts.filter(({ requests, files }) => requests[0]?.torrent && files.length === 0);
  const waiting = new AbortController();
  const timer = setTimeout(() => waiting.abort(), PATIENCE_MS);
  const either = AbortSignal.any([waiting.signal, signal ?? waiting.signal]);
  const asked = magnets.slice(0, MOST_MAGNETS).map(async (part) => {
    const request = part.requests[0] as AddRequest;
    const earlier = twinOf(queue, request);
    const known = earlier && torrents.statusOf(earlier);
    part.name = known?.info?.name ?? part.name;
    part.files = known?.files.length ? known.files : await torrents.askForFiles(request.url, either);
    // With nothing to choose from, an earlier choice stands.
    if (part.files.length === 0 && earlier)
      request.torrent = { ...earlier.torrent, infoHash: request.torrent?.infoHash };
  });
  await Promise.all(asked).finally(() => clearTimeout(timer));
  for (const { name, files, notes } of magnets) {
    if (files.length === 0) notes.push(`The files of ${printable(name)} are not known yet, so none can be left out.`);
  }
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles, onCleanUp, tempFolder, testFile } from "@dl/test-origin";
import { createTorrentClient } from "@dl/torrent";
import { expect } from "vitest";
import { startPeer } from "./scripted-peer.js";
import { makeTorrent, startTracker } from "./swarms.js";

export const noise = (size) => Buffer.from(testFile(size).bytes());

/** A client that stays on loopback, and is stopped with the test. */
export function clientWith(options = {}) {
  const stop = new AbortController();
  const client = createTorrentClient({ dht: false, proxy: false, signal: stop.signal, ...options });
  onCleanUp(() => {
    stop.abort();
    return client.close();
  });
  return client;
}

/** A torrent with a tracker, one peer for each script, and an empty folder to fetch it into. */
export async function swarmOf(content, scripts = [{}], shape = {}) {
  const tracker = await startTracker();
  const torrent = makeTorrent(content, { tracker: tracker.url, ...shape });
  const peers = await Promise.all(scripts.map((script) => startPeer(torrent, script)));
  tracker.ports.push(...peers.map(({ port }) => port));
  const folder = tempFolder();
  const job = { url: "set.torrent", torrent: torrent.bytes, to: ({ filename }) => join(folder, filename) };
  const add = (changes = {}, options = {}) => clientWith(options).add({ ...job, ...changes });
  return { tracker, torrent, peers, folder, job, add };
}

export function expectFiles(folder, files) {
  expect(listFiles(folder)).toEqual(Object.keys(files).sort());
  for (const [path, bytes] of Object.entries(files)) {
    expect(readFileSync(join(folder, path)).equals(Buffer.from(bytes)), path).toBe(true);
  }
}

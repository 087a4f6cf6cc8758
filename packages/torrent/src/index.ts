export { createTorrentClient } from "./client.js";
export { removeTorrentPartials, torrentPartialBytes } from "./disk/partials.js";
export { readTorrent } from "./meta/read-torrent.js";
export type * from "./types.js";

import { type Args, commandLineOnly, switchFlag } from "./flag.js";
import { fillFlags, lockFlags, resolveFlags } from "./table.js";
import { torrentFlags } from "./torrent.js";

const { shard, ...wholeResolveFlags } = resolveFlags;

/** The options of `dropdeck lock` and `lock()`: those of a sync that bear on what a lock says. */
export const lockingFlags = {
  check: commandLineOnly(switchFlag("Write nothing, and fail if the lock would change")),
  lockQueries: lockFlags.lockQueries,
  noEtagCheck: fillFlags.noEtagCheck,
  allowHtml: fillFlags.allowHtml,
  ...wholeResolveFlags,
  dht: torrentFlags.dht,
  uploadRate: torrentFlags.uploadRate,
};

export type LockingSettings = Args<typeof lockingFlags>;

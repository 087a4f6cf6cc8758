import { torrentFlags, transferFlags } from "@dl/options/internal";

const table = { ...transferFlags(""), ...torrentFlags };

/** aria2's names for the options that outlast a restart, by what the runner calls them. */
export const STORED = {
  totalRate: table.totalRate.rpcName,
  uploadRate: table.uploadRate.rpcName,
  connectionsPerHost: table.perHostConcurrency.rpcName,
  retries: table.retries.rpcName,
  timeoutSeconds: table.timeout.rpcName,
  // Only a queue has these.
  maxFiles: "max-concurrent-downloads",
  fileRate: "max-download-limit",
  fileConnections: "split",
} as const;

export type StoredSetting = keyof typeof STORED;

export function settingsCalled(rpcNames: readonly string[]): StoredSetting[] {
  return (Object.keys(STORED) as StoredSetting[]).filter((setting) => rpcNames.includes(STORED[setting]));
}

// What the queue's commands use of @dl/resolve, which they must not load in order to show their help.
import type * as Resolve from "@dl/resolve";

const load = (): Promise<typeof Resolve> => import("@dl/resolve");

export const itemHeaders: typeof Resolve.itemHeaders = async (...args) => (await load()).itemHeaders(...args);
export const loadList: typeof Resolve.loadList = async (...args) => (await load()).loadList(...args);
export const readChecksumFiles: typeof Resolve.readChecksumFiles = async (...args) =>
  (await load()).readChecksumFiles(...args);

export async function needsFolder(address: string, args: { endpoint?: string; noFollow: boolean }): Promise<boolean> {
  return ["listing", "torrent"].includes((await load()).classify(address, args));
}

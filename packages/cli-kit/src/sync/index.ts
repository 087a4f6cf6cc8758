// From addresses and lists to a synced folder. All but the flags loads only when a command needs it.
import type { Visit } from "./listings.js";
import type { AddressArgs, Purpose, SelectionArgs, SyncArgs, SyncRequest, Wanted } from "./request.js";
import type { SyncHooks, SyncReport } from "./run.js";
import type { Selection } from "./selection.js";

export { Findings } from "./findings.js";
export { TORRENT_HOST } from "./request.js";
export type { Selection, SyncReport, SyncRequest, Wanted };

/** Whether an argument is anything but the URL of one file. Makes no request. */
export async function needsFolder(address: string, args: AddressArgs): Promise<boolean> {
  const kind = await (await import("./addresses.js")).kindOf(address, args);
  return kind === "listing" || kind === "torrent";
}

/** Reads a run's lists and checksum files. Throws for any bad argument. */
export async function openSelection(request: SyncRequest, args: SelectionArgs, purpose: Purpose): Promise<Selection> {
  return (await import("./open-selection.js")).openSelection(request, args, purpose);
}

/** Gives each of a selection's files, for a command that only lists. */
export async function listEach(selection: Selection, visit: Visit): Promise<void> {
  await selection.walk(visit);
  if (selection.torrents().length > 0) {
    for (const entry of await (await import("./torrents.js")).torrentEntries(selection)) await visit(entry);
  }
  await selection.inputs.network.close();
  selection.checkFlagsMatched();
}

/** All of them at once. */
export async function listAll(selection: Selection): Promise<Wanted[]> {
  const entries: Wanted[] = [];
  await listEach(selection, (entry) => void entries.push(entry));
  return entries;
}

/** Fetches a selection into its folder, and tells the user how it goes. */
export async function runSync(selection: Selection, args: SyncArgs, hooks: SyncHooks = {}): Promise<SyncReport> {
  return (await import("./run.js")).runSync(selection, args, hooks);
}

/** Makes a folder match some addresses, tells the user how it goes, and gives the exit status. */
export async function syncFolder(request: SyncRequest, args: SyncArgs): Promise<number> {
  const { isComplete } = await runSync(await openSelection(request, args, "sync"), args);
  return isComplete ? 0 : 1;
}

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { waitForClaim } from "@dl/file-claim";
import { DownloadError } from "@dl/paths-errors";
import * as z from "zod/mini";
import { type HistoryStorage, raycastApi, supportFolder } from "../host.js";

const listSchema = z.lazy(() => z.array(z.looseObject({ id: z.string() })));
const lastChange = new WeakMap<HistoryStorage, Promise<unknown>>();

export function storageOr(given: HistoryStorage | undefined): HistoryStorage {
  const storage = given ?? raycastApi().LocalStorage;
  if (storage) return storage;
  throw new DownloadError("validation", "There is no LocalStorage outside Raycast.", {
    hint: "Pass the storage option.",
  });
}

/** The array under a key. A damaged value reads as empty, and is first copied to `<key>.damaged`. */
export async function readList<Item extends { id: string }>(storage: HistoryStorage, key: string): Promise<Item[]> {
  const stored = await storage.getItem(key);
  if (!stored) return [];
  try {
    return listSchema.parse(JSON.parse(String(stored))) as Item[];
  } catch {
    await storage.setItem(`${key}.damaged`, String(stored));
    return [];
  }
}

/** Runs changes to a storage one at a time, since each is a read and then a write. */
export function inTurn<T>(storage: HistoryStorage, change: () => Promise<T>): Promise<T> {
  const run = raycastApi().LocalStorage ? (): Promise<T> => acrossCommands(change) : change;
  const result = (lastChange.get(storage) ?? Promise.resolve()).then(run, run);
  lastChange.set(storage, result);
  return result;
}

// An extension's commands share LocalStorage, also through a `storage` that wraps it, but no memory.
async function acrossCommands<T>(change: () => Promise<T>): Promise<T> {
  mkdirSync(supportFolder(), { recursive: true });
  const lock = await waitForClaim(join(supportFolder(), "history.lock"), { subject: "The history" });
  try {
    return await change();
  } finally {
    lock.release();
  }
}

import { relative, sep } from "node:path";
import { type Entry, type Folder, readArchiveRecord, recordedMembers, type SyncEvent } from "@dl/folder-sync/internal";
import type { Outcome } from "@dl/transfer";
import type { ItemRemarks } from "./remarks.js";

interface EarlierVersion {
  path: string;
  sha256?: string;
}

/** A folder tells by path of what it sets aside or leaves out. This finds the item that each was done for. */
export class FolderChanges {
  /** Where files went, by the paths that they had. */
  readonly #setAside = new Map<string, string>();
  /** By the archive's path. */
  readonly #notes = new Map<string, string[]>();

  constructor(private readonly folder: Folder) {}

  hear(event: SyncEvent<unknown>): void {
    if (event.type === "set-aside") this.#setAside.set(event.path, event.to);
    if (event.type !== "note" || event.archive === undefined) return;
    this.#notes.set(event.archive, [...(this.#notes.get(event.archive) ?? []), event.message]);
  }

  /** The download that is on record for an entry. Call before it is synced. */
  versionAt({ path, unpack }: Entry): EarlierVersion | undefined {
    const line = unpack ? readArchiveRecord(this.folder.root, path)?.files[0] : undefined;
    return line ?? this.folder.record.get(path);
  }

  /** For an entry that has ended at `absolute`. Undefined, as for most, if there is nothing to say. */
  remarksOn(
    entry: Entry,
    absolute: string | undefined,
    outcome: Outcome | undefined,
    earlier?: EarlierVersion,
  ): ItemRemarks | undefined {
    if (!absolute || (!earlier && this.#setAside.size + this.#notes.size === 0)) return undefined;
    const path = relative(this.folder.root, absolute).replaceAll(sep, "/");
    const [to, ...others] = this.#takeSetAside(path, entry);
    const unpacking = this.#notes.get(path);
    this.#notes.delete(path);
    const isNew = outcome?.status === "downloaded" && !!earlier?.sha256 && earlier.sha256 !== outcome.sha256;
    const replaced = (isNew && earlier.path === path && to === undefined) || undefined;
    const setAside = to === undefined ? undefined : { count: others.length + 1, to };
    return replaced || setAside || unpacking ? { replaced, setAside, unpacking } : undefined;
  }

  /** What was at one of the entry's paths, or in the place of a folder above one. */
  #takeSetAside(path: string, { unpack }: Entry): string[] {
    if (this.#setAside.size === 0) return [];
    const members = unpack ? Array.from(recordedMembers(this.folder.root, path), (member) => member.path) : [];
    const found: string[] = [];
    for (let each of [path, ...members]) {
      for (; each !== ""; each = each.slice(0, Math.max(0, each.lastIndexOf("/")))) {
        const to = this.#setAside.get(each);
        if (to !== undefined && this.#setAside.delete(each)) found.push(to);
      }
    }
    return found;
  }
}

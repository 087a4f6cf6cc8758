import type { Entry } from "@dl/manifest";
import { isPacked, isToUnpack } from "@dl/resolve/internal";
import { folderOf } from "../paths.js";
import { keyOf } from "../record/keys.js";
import type { NameRecord } from "../record/lines.js";
import type { FolderRecord } from "../record/record.js";

/**
 * The paths of the archives whose own names do not say what they are, such as `set.zip` for `set`. Under such a path
 * one is an archive like any other, and leaves its own to its members.
 */
export class Aliases {
  #known: { byAsked: Map<string, NameRecord>; byAlias: Map<string, string> } | undefined;

  constructor(private readonly record: FolderRecord) {}

  /** For an entry that is to be unpacked, if it has proved to be an archive before. */
  of(entry: Entry): string | undefined {
    const { path, unpack } = entry;
    const known = unpack && this.#all().byAsked.get(path);
    const isItsOwn = known && known.key === keyOf(entry, folderOf(path));
    return isItsOwn && isToUnpack({ path: known.name, unpack }) ? known.name : undefined;
  }

  /** The last one that was given for a path, whichever entry asked. */
  at(asked: string): string | undefined {
    return this.#all().byAsked.get(asked)?.name;
  }

  /** The path that its source knows it by. */
  askedFor(alias: string): string | undefined {
    return this.#all().byAlias.get(alias);
  }

  add(entry: Entry, alias: string): void {
    const line = { name: alias, at: Date.now(), key: keyOf(entry, folderOf(entry.path)), wanted: entry.path };
    this.record.put(line);
    this.#all().byAsked.set(entry.path, line);
    this.#all().byAlias.set(alias, entry.path);
  }

  #all(): { byAsked: Map<string, NameRecord>; byAlias: Map<string, string> } {
    if (this.#known) return this.#known;
    const lines = this.record.names().filter(({ name, wanted }) => isPacked(name) && !isPacked(wanted));
    this.#known = {
      byAsked: new Map(lines.map((line) => [line.wanted, line])),
      byAlias: new Map(lines.map(({ name, wanted }) => [name, wanted])),
    };
    return this.#known;
  }
}

import { join } from "node:path";
import type { Entry } from "@dl/manifest";
import { lstatOf, sanitizeFilename } from "@dl/paths-errors";
import { folderOf, isSafePath } from "./paths.js";
import { keyOf } from "./record/keys.js";
import type { NameRecord } from "./record/lines.js";
import type { FolderRecord } from "./record/record.js";

/** Hands out paths that collide with none that it has handed out, as `Namer` of `@dl/manifest` does. */
export interface NameRegister {
  /** The path if it is free, and otherwise a numbered one. */
  claim(path: string, avoid?: (path: string) => boolean): string;
  /** Takes the path only if it needs no number. */
  claimExactly(path: string): boolean;
}

/** Paths for entries that their servers name. Servers answer in any order, so who was first has to be remembered. */
export class ServerNames {
  readonly #byRequest = new Map<string, NameRecord>();
  readonly #latestByKey = new Map<string, NameRecord>();
  readonly #learned = new Set<string>();

  /** @param register Already holds the paths that other entries have. */
  constructor(
    private readonly root: string,
    private readonly record: FolderRecord,
    private readonly register: NameRegister,
  ) {
    this.#catchUp();
  }

  /** The path that the entry was last given, if any. */
  recall(entry: Entry): string | undefined {
    return this.#find(entry, (key) => this.#latestByKey.get(key))?.name;
  }

  /**
   * The path for the name that the server offers: the same on every run, and never another entry's. Unless
   * `adoptsExisting`, it is never that of a file which is there and on no record. Writes to disk.
   */
  assign(entry: Entry, offered: string, adoptsExisting: boolean): string {
    const folder = folderOf(entry.path);
    const wanted = folder + sanitizeFilename(offered);
    const key = keyOf(entry, folder);
    const isBarred = (path: string): boolean => !isSafePath(path) || (!adoptsExisting && this.#isForeign(entry, path));
    const findKnown = (): NameRecord | undefined => this.#find(entry, (each) => this.#byRequest.get(each + wanted));

    if (!findKnown() && this.record.join()) this.#catchUp();
    for (let known = findKnown(); ; known = findKnown()) {
      if (known) {
        if (known !== this.#latestByKey.get(key)) this.record.put(this.#remember({ ...known, key, at: Date.now() }));
        return known.name;
      }
      const name = this.register.claim(wanted, isBarred);
      this.#learned.add(name);
      const holder = this.record.reserve({ name, at: Date.now(), key, wanted });
      if (holder) this.#remember(holder);
    }
  }

  /** For a lone file, which has the very name that is offered, whoever had it before. */
  note(entry: Entry, name: string): void {
    const key = keyOf(entry, folderOf(entry.path));
    if (this.recall(entry) !== name) this.record.put(this.#remember({ name, at: Date.now(), key, wanted: name }));
  }

  /** A file that another run has just reserved and fetched may be this very entry's. */
  #isForeign(entry: Entry, path: string): boolean {
    if (!lstatOf(join(this.root, path))) return false;
    return this.record.get(path)?.key !== keyOf(entry) && !this.record.isReserved(path);
  }

  /** The first release kept a URL's signature in its key. */
  #find(entry: Entry, lookUp: (key: string) => NameRecord | undefined): NameRecord | undefined {
    const folder = folderOf(entry.path);
    return lookUp(keyOf(entry, folder)) ?? lookUp(keyOf({ ...entry, key: entry.url }, folder));
  }

  #catchUp(): void {
    for (const each of this.record.names()) {
      if (this.#learned.has(each.name)) continue;
      this.#learned.add(each.name);
      if (this.register.claimExactly(each.name)) this.#remember(each);
    }
  }

  #remember(given: NameRecord): NameRecord {
    this.#byRequest.set(given.key + given.wanted, given);
    this.#latestByKey.set(given.key, given);
    return given;
  }
}

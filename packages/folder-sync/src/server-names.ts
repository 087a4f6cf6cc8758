import { join } from "node:path";
import type { Entry } from "@dl/manifest";
import { lstatOf } from "@dl/paths-errors";
import { folderOf } from "./paths.js";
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

export interface ServerNamesOptions {
  /** Holds the paths of all other entries. With it, a name stays with the first entry that got it. */
  register?: NameRegister;
  /** Other machines name files here too, and this one may not see them at work. */
  isShard?: boolean;
  /** The file must have the very name that is offered, even if it once took a number. */
  isExact?: boolean;
}

/** Paths for entries that their servers name. Servers answer in any order, so who was first has to be remembered. */
export class ServerNames {
  readonly #byRequest = new Map<string, NameRecord>();
  readonly #latestByKey = new Map<string, NameRecord>();
  readonly #learned = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly record: FolderRecord,
    private readonly options: ServerNamesOptions,
  ) {
    this.#catchUp();
  }

  /** Whether a name stays with the first entry that got it. Otherwise it is free again once its file has gone. */
  get areKept(): boolean {
    return this.options.register !== undefined;
  }

  /** The path that the entry was last given, if any. With `wanted`, only if that is what it wanted then. */
  recall(entry: Entry, wanted?: string): string | undefined {
    const latest = this.#find(entry, (key) => this.#latestByKey.get(key));
    if (!latest || (this.options.isExact && latest.name !== latest.wanted)) return undefined;
    return (wanted ?? latest.wanted) === latest.wanted ? latest.name : undefined;
  }

  /** Where names are kept, the one for the `wanted` path: the same on every run, and never another entry's. */
  assign(entry: Entry, wanted: string, isBarred: (path: string) => boolean): string {
    const { register, isShard = false } = this.options;
    const key = keyOf(entry, folderOf(entry.path));
    const findKnown = (): NameRecord | undefined => this.#find(entry, (each) => this.#byRequest.get(each + wanted));

    if (!findKnown() && this.record.prepareToName(isShard)) this.#catchUp();
    for (let known = findKnown(); ; known = findKnown()) {
      if (known) {
        if (known !== this.#latestByKey.get(key)) this.record.put(this.#remember({ ...known, key, at: Date.now() }));
        return known.name;
      }
      const name = (register as NameRegister).claim(wanted, isBarred);
      this.#learned.add(name);
      const holder = this.record.reserve({ name, at: Date.now(), key, wanted });
      if (holder) this.#remember(holder);
    }
  }

  /** Where names are not kept: the entry has this one now, whoever had it before. */
  note(entry: Entry, name: string, wanted: string): void {
    const key = keyOf(entry, folderOf(entry.path));
    if (this.recall(entry, wanted) !== name) this.record.put(this.#remember({ name, at: Date.now(), key, wanted }));
  }

  /** A file that another run has just reserved and fetched may be this very entry's. */
  isForeign(entry: Entry, path: string): boolean {
    if (!lstatOf(join(this.root, path))) return false;
    return this.record.get(path)?.key !== keyOf(entry) && !(this.areKept && this.record.isReserved(path));
  }

  /** The first release kept a URL's signature in its key. */
  #find(entry: Entry, lookUp: (key: string) => NameRecord | undefined): NameRecord | undefined {
    const folder = folderOf(entry.path);
    const mayDiffer = entry.key !== undefined || /[?@]/.test(entry.url);
    return (
      lookUp(keyOf(entry, folder)) ?? (mayDiffer ? lookUp(keyOf({ ...entry, key: entry.url }, folder)) : undefined)
    );
  }

  #catchUp(): void {
    const { register } = this.options;
    for (const each of this.record.names()) {
      if (!register || (!this.#learned.has(each.name) && register.claimExactly(each.name))) this.#remember(each);
      this.#learned.add(each.name);
    }
  }

  #remember(given: NameRecord): NameRecord {
    this.#byRequest.set(given.key + given.wanted, given);
    this.#latestByKey.set(given.key, given);
    return given;
  }
}

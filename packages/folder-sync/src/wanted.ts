import { join } from "node:path";
import { type Entry, FingerprintMap, fold } from "@dl/manifest/internal";
import { diskNamesOf } from "@dl/resolve/internal";
import { type MemberRecord, recordedMembers } from "./archives/archive-record.js";
import { unpinnedTest } from "./archives/choice.js";

/** An archive whose members are wanted. By default it is one of the folder's own, and has those on its record. */
export interface WantedArchive extends Pick<Entry, "path" | "unpack"> {
  root?: string;
  members?: Iterable<MemberRecord>;
}

/** What is wanted besides the entries that a sync is given: by other shards, an earlier run or a queue's other items. */
export interface Wants {
  /** Whether something other than `asker` wants a file of its own at the path. */
  hasFile(path: string, asker: Entry): boolean;
  archives(): Iterable<WantedArchive>;
  /** Told of a path that an entry has been given since it was added. */
  onNamed?(path: string, entry: Entry): void;
}

/** Tells who wants a path. An archive wants the members on its record, which are its last known ones until it is read. */
export class Wanted {
  /** By path, the archives whose records this run has brought up to date. */
  readonly readArchives = new Map<string, Entry>();
  /** The paths of the zips whose servers have shown that what the folder has of them will not do. */
  readonly staleArchives = new Set<string>();
  /** An archive has failed, so it may have any member. */
  hasUnreadArchive = false;
  readonly #added = new Set<string>();
  readonly #fold: (path: string) => string;
  #members: { archives: string[]; numbers: FingerprintMap } | undefined;

  constructor(
    private readonly root: string,
    private readonly wants: Wants | undefined,
  ) {
    this.#fold = diskNamesOf(root, false).isExact ? (path) => path : fold;
  }

  add({ path }: Entry): void {
    if (!this.wants) this.#added.add(path);
  }

  /** For a file that `wants` does not know of, as a torrent's. */
  addPath(path: string): void {
    this.#added.add(path);
  }

  sawRead(archive: Entry & WantedArchive): void {
    this.readArchives.set(archive.path, archive);
    if (this.#members?.archives.includes(join(this.root, archive.path))) this.#members = undefined;
    else if (this.#members) this.#index(archive);
  }

  /** Call when `wants` has changed. From then on, only that says which archives are wanted. */
  reconsider(): void {
    this.readArchives.clear();
    this.#members = undefined;
  }

  hasFile(path: string, asker: Entry): boolean {
    return this.#added.has(path) || !!this.wants?.hasFile(path, asker);
  }

  /** The absolute path of an archive that has a member at the path: any, or one with this digest or link target. */
  archiveWith(path: string, content = ""): string | undefined {
    if (!this.#members) {
      this.#members = { archives: [], numbers: new FingerprintMap() };
      const all = [...(this.wants?.archives() ?? []), ...this.readArchives.values()] as WantedArchive[];
      const byPath = new Map(all.map((each) => [join(each.root ?? this.root, each.path), each]));
      for (const archive of byPath.values()) this.#index(archive);
    }
    const { archives, numbers } = this.#members;
    return archives.length > 0 ? archives[numbers.get(this.#keyOf(this.root, path, content)) ?? -1] : undefined;
  }

  #index({ root = this.root, members, ...archive }: WantedArchive): void {
    const { archives, numbers } = this.#members as { archives: string[]; numbers: FingerprintMap };
    const isUnpinned = unpinnedTest(archive);
    const absolute = join(root, archive.path);
    for (const member of members ?? recordedMembers(root, archive.path)) {
      if (archives.at(-1) !== absolute) archives.push(absolute);
      for (const content of isUnpinned(member) ? [] : ["", member.sha256 ?? member.link]) {
        const key = this.#keyOf(root, member.path, content);
        if (numbers.get(key) === undefined) numbers.add(key, archives.length - 1);
      }
    }
  }

  #keyOf(root: string, path: string, content = ""): string {
    return `${this.#fold(join(root, path))}\0${content}`;
  }
}

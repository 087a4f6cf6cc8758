import type { Entry } from "@dl/manifest";
import type { TorrentSuccess } from "@dl/torrent";
import type { Success } from "@dl/transfer";
import { membersOf } from "../archives/archive-record.js";
import { Folder } from "../folder.js";
import type { FileEvent } from "../run/events.js";

export interface SyncedFile extends Pick<Success, "status" | "size" | "sha256" | "verified" | "reused"> {
  path: string;
  /** The index of its source. Those of the option `list` come after the others. */
  input: number;
  /** Where a list names it or its address, from 1. */
  line: number | undefined;
}

export interface SyncResult {
  /** Absolute, as are all the paths here. With `hfCache`, it is the snapshot's. */
  folder: string;
  /** Every file that was asked for, by path. An archive that was unpacked gives its members, and a torrent its files. */
  files: SyncedFile[];
  /** The commit that each repository was taken at. */
  revisions: Array<{ address: string; commit: string }>;
  deleted: string[];
  /** Files that may be the user's own work, and where they are now. */
  setAside: Array<{ path: string; to: string }>;
  notes: string[];
}

/** Gathers the files that a run leaves in place. Its events tell an archive or a torrent as one. */
export class SyncedFiles {
  readonly #files: SyncedFile[] = [];
  readonly #archives: Array<[Entry, SyncedFile]> = [];

  constructor(private readonly root: string) {}

  add({ outcome, entry, input = 0, line }: FileEvent): void {
    if ("error" in outcome) return;
    const { path = "", status, size, sha256, verified, reused, files } = outcome as Success & Partial<TorrentSuccess>;
    const file = { path, input, line, status, size, sha256, verified, reused };
    if (entry?.unpack) this.#archives.push([entry, file]);
    else if (!files) this.#files.push(file);
    for (const { savedAs, size, status } of files ?? []) this.#files.push({ ...file, path: savedAs, size, status });
  }

  /** Call once the run has ended. */
  all(): SyncedFile[] {
    const files = this.#archives.length > 0 ? [...this.#files, ...this.#unpacked()] : this.#files;
    return files.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  *#unpacked(): Iterable<SyncedFile> {
    const folder = new Folder(this.root);
    // Another run may be unpacking the same archive, and will then remove it.
    const stays = (path: string): boolean => !!folder.fileAt(path) && !folder.record.get(path)?.passing;
    for (const [entry, archive] of this.#archives) {
      if (stays(entry.path)) yield archive;
      for (const { path } of entry.unpack?.parts ?? []) {
        const { size, sha256 } = folder.record.get(path) ?? {};
        if (size !== undefined && stays(path)) yield { ...archive, path: folder.absolute(path), size, sha256 };
      }
      for (const member of membersOf(folder, entry) ?? [])
        yield { ...archive, ...member, path: folder.absolute(member.path) };
    }
    folder.close();
  }
}

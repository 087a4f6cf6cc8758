import { posix } from "node:path";
import {
  checkFailedListPath,
  type Entry,
  type ListedSource,
  type Problem,
  writeChecksumFile,
  writeFailedList,
} from "@dl/manifest";
import { type Address, canBeListed } from "@dl/resolve/internal";
import { membersOf } from "../archives/archive-record.js";
import { Folder } from "../folder.js";
import { checkOverlap, type Outputs } from "./check-outputs.js";

const REPEAT = "This was not fetched whole, and a list cannot stand for it. Repeat the first command.";

type FinishedEntry = Pick<Entry, "path" | "line"> & { sha256?: string };

/** What is known of a run besides its files. */
export interface Closing {
  isComplete: boolean;
  wasStopped: boolean;
  /** The addresses that failed as a whole. */
  wholes?: readonly Address[];
  problems?: readonly Problem[];
  torrents?: readonly Address[];
}

/** Gathers and writes the list of failures and the checksum file. It holds nothing for one that was not asked for. */
export class ResultFiles {
  /** The entries that are in place, if a lock is to be written. */
  readonly toLock: Entry[] = [];
  readonly #finished: FinishedEntry[] = [];
  readonly #archives: Entry[] = [];
  readonly #unfinished: Entry[] = [];

  /** @param root What the entries' paths are relative to. */
  constructor(
    private readonly outputs: Outputs & { contentDisposition?: boolean },
    private readonly root: string,
  ) {}

  /** Without `sha256`, the folder's record or the file itself gives it. */
  finished(file: FinishedEntry | Entry, sha256?: string): void {
    if (this.outputs.writeLock !== undefined && "url" in file) this.toLock.push(file);
    const { failed, writeChecksums, writeLock } = this.outputs;
    // No result file may take a member's place.
    if ("unpack" in file && file.unpack && (failed ?? writeChecksums ?? writeLock) !== undefined)
      this.#archives.push(file);
    else if (writeChecksums) this.#finished.push({ path: file.path, line: file.line, sha256 });
  }

  unfinished(entry: Entry): void {
    if (!this.outputs.failed) return;
    // A list names the parts of an archive, and they are joined again when it is read.
    const { parts, ...unpack } = entry.unpack ?? {};
    this.#unfinished.push(...(parts?.map((part) => ({ ...part, unpack })) ?? [entry]));
  }

  async write(closing: Closing): Promise<void> {
    const { failed, writeChecksums } = this.outputs;
    if (this.#archives.length > 0) this.#addMembers();
    // A listing's files were not known when the outputs were first checked.
    checkOverlap({ ...this.outputs, out: this.root }, [...this.#finished, ...this.toLock]);
    if (failed) await this.#writeFailures(failed, closing);
    if (writeChecksums && !closing.wasStopped) await this.#writeChecksums(writeChecksums, closing);
  }

  #addMembers(): void {
    const folder = new Folder(this.root);
    for (const entry of this.#archives.splice(0)) {
      const { line, unpack } = entry;
      // An archive that is gone has no digest to write.
      const files = [...(unpack?.parts ?? [entry]), ...(membersOf(folder, entry) ?? [])];
      for (const { path } of files) this.#finished.push({ path, line });
    }
  }

  async #writeFailures(file: string, closing: Closing): Promise<void> {
    await checkFailedListPath(file);
    const entries: Entry[] = [];
    const sources: ListedSource[] = [];
    const problems = [...(closing.problems ?? [])];
    const wholes = new Set(closing.wholes);
    const torrents = new Map(closing.torrents?.map((from) => [from.address, from]));
    for (const entry of this.#unfinished.sort(inListOrder)) {
      const {
        url,
        address,
        path,
        listedAs = path,
        checksum,
        sidecar,
        headers,
        unpack,
        staysPacked,
        executable,
      } = entry;
      const [dir, name] = [posix.dirname(path).replace(/^\.$/, ""), posix.basename(path)];
      const out = name === posix.basename(listedAs) ? undefined : name;
      const torrent = torrents.get(url);
      if (torrent) wholes.add(torrent);
      // A lock may pin only its members, which a line cannot.
      else if (unpack?.pinned && !checksum) problems.push(toRepeat(url));
      else if (address)
        sources.push({ line: 0, address, dir, out, checksum, sidecar, headers, unpack, staysPacked, executable });
      else entries.push(entry);
    }
    for (const from of wholes) {
      if (canBeListed(from)) sources.push({ line: 0, ...from });
      // On a line of a list it would be one file, and a retry that fetched only that must not pass for success.
      else problems.push(toRepeat(from.address));
    }
    await writeFailedList(file, entries, { serverNames: this.outputs.contentDisposition, sources, problems });
  }

  async #writeChecksums(file: string, { isComplete }: Closing): Promise<void> {
    const folder = new Folder(this.root);
    const digests: Array<{ path: string; sha256: string }> = [];
    for (const { path, sha256: known } of this.#finished.sort(inListOrder)) {
      // Its command may have removed it.
      const sha256 = known ?? (await folder.sha256Of(path));
      if (sha256) digests.push({ path, sha256 });
    }
    // A run in which everything failed has nothing to say of the folder.
    if (digests.length === 0 && !isComplete) return;
    await writeChecksumFile(file, digests, { keepIn: this.root });
  }
}

function toRepeat(url: string): Problem {
  return { line: 0, message: "", isDownload: true, request: { url, fault: REPEAT } };
}

function inListOrder(a: FinishedEntry, b: FinishedEntry): number {
  return (a.line ?? 0) - (b.line ?? 0) || (a.path < b.path ? -1 : 1);
}

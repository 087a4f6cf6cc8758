import { posix } from "node:path";
import type { Selection, SyncReport, Wanted } from "@dl/cli-kit";
import { Folder } from "@dl/folder-sync";
import { checkFailedListPath, type ListedSource, type Problem, writeChecksumFile, writeFailedList } from "@dl/manifest";
import { isMagnet, isSourceAddress } from "@dl/paths-errors";
import type { FetchArgs } from "../flags.js";
import { checkOverlap } from "./check-outputs.js";

const REPEAT = "This was not fetched whole, and a list cannot stand for it. Repeat the first command.";

type Placed = Pick<Wanted, "path" | "line">;

/** Gathers and writes `--failed` and `--write-checksums`. It holds nothing for a flag that was not given. */
export class ResultFiles {
  readonly #finished: Placed[] = [];
  readonly #unfinished: Wanted[] = [];

  constructor(
    private readonly selection: Selection,
    private readonly args: FetchArgs,
  ) {}

  readonly onFinished = ({ path, line }: Wanted): void => {
    if (this.args.writeChecksums) this.#finished.push({ path, line });
  };

  readonly onUnfinished = (entry: Wanted): void => {
    if (this.args.failed) this.#unfinished.push(entry);
  };

  async write(ending: SyncReport): Promise<void> {
    const { failed, writeChecksums } = this.args;
    // A listing's files were not known when the outputs were first checked.
    checkOverlap(this.args, this.#finished);
    if (failed) await this.#writeFailures(failed, ending);
    if (writeChecksums && !ending.wasStopped) await this.#writeChecksums(writeChecksums, ending);
  }

  async #writeFailures(file: string, { unfinishedTorrents }: SyncReport): Promise<void> {
    const { findings, listings } = this.selection;
    await checkFailedListPath(file);
    const entries: Wanted[] = [];
    const sources: ListedSource[] = [];
    const problems: Problem[] = [...findings.problems];
    const wholes = new Set([...findings.faults.map(({ from }) => from), ...unfinishedTorrents]);
    const torrents = new Map(this.selection.torrents().map((from) => [from.address, from]));
    for (const entry of this.#unfinished.sort(inListOrder)) {
      const { url, address, path, listedAs = path, checksum, headers } = entry;
      const [dir, name] = [posix.dirname(path).replace(/^\.$/, ""), posix.basename(path)];
      const out = name === posix.basename(listedAs) ? undefined : name;
      const torrent = torrents.get(url);
      if (torrent) wholes.add(torrent);
      else if (address) sources.push({ line: 0, address, dir, out, checksum, headers });
      else entries.push({ ...entry, url: listings.of(entry)?.authorize(url).url ?? url });
    }
    for (const from of wholes) {
      if (isSourceAddress(from.address) || isMagnet(from.address)) sources.push({ line: 0, ...from });
      // On a line of a list it would be one file, and a retry that fetched only that must not pass for success.
      else problems.push({ line: 0, message: "", isDownload: true, request: { url: from.address, fault: REPEAT } });
    }
    await writeFailedList(file, entries, { serverNames: this.args.contentDisposition, sources, problems });
  }

  async #writeChecksums(file: string, { isComplete }: SyncReport): Promise<void> {
    const { out } = this.args;
    const folder = new Folder(out);
    const digests: Array<{ path: string; sha256: string }> = [];
    for (const { path } of this.#finished.sort(inListOrder)) {
      // Its command may have removed it.
      const sha256 = await folder.sha256Of(path);
      if (sha256) digests.push({ path, sha256 });
    }
    // A run in which everything failed has nothing to say of the folder.
    if (digests.length === 0 && !isComplete) return;
    await writeChecksumFile(file, digests, { keepIn: out });
  }
}

function inListOrder(a: Placed, b: Placed): number {
  return (a.line ?? 0) - (b.line ?? 0) || (a.path < b.path ? -1 : 1);
}

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { Selection, SyncReport, Wanted } from "@dl/cli-kit";
import { checkFailedListPath, type ListedSource, type Problem, writeChecksumFile, writeFailedList } from "@dl/manifest";
import { hashFile } from "@dl/part-writer";
import { isMagnet, isSourceAddress } from "@dl/paths-errors";
import type { FetchArgs } from "../flags.js";
import { checkOverlap } from "./check-outputs.js";

const REPEAT = "This was not fetched whole, and a list cannot stand for it. Repeat the first command.";

type Placed = Pick<Wanted, "path" | "line">;

/** Gathers and writes `--failed` and `--write-checksums`. It holds nothing for a flag that was not given. */
export class ResultFiles {
  readonly #finished: Array<Placed & { sha256: string | undefined }> = [];
  readonly #unfinished: Wanted[] = [];

  constructor(
    private readonly selection: Selection,
    private readonly args: FetchArgs,
  ) {}

  readonly onFinished = ({ path, line }: Wanted, sha256: string | undefined): void => {
    if (this.args.writeChecksums) this.#finished.push({ path, line, sha256 });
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
    for (const entry of this.#unfinished.sort(inListOrder)) {
      const { address, path, listedAs = path, checksum, headers } = entry;
      const [dir, name] = [posix.dirname(path).replace(/^\.$/, ""), posix.basename(path)];
      const out = name === posix.basename(listedAs) ? undefined : name;
      if (address) sources.push({ line: 0, address, dir, out, checksum, headers });
      else if (entry.host === "BitTorrent") unfinishedTorrents.push({ address: entry.url, dir: "" });
      else
        entries.push({ ...entry, url: listings.byId.get(entry.listing ?? "")?.authorize(entry.url).url ?? entry.url });
    }
    for (const from of new Set([...findings.faults.map((fault) => fault.from), ...unfinishedTorrents])) {
      if (isSourceAddress(from.address) || isMagnet(from.address)) sources.push({ line: 0, ...from });
      // On a line of a list it would be one file, and a retry that fetched only that must not pass for success.
      else problems.push({ line: 0, message: "", isDownload: true, request: { url: from.address, fault: REPEAT } });
    }
    await writeFailedList(file, entries, { serverNames: this.args.contentDisposition, sources, problems });
  }

  async #writeChecksums(file: string, { isComplete }: SyncReport): Promise<void> {
    const { out } = this.args;
    const digests: Array<{ path: string; sha256: string }> = [];
    for (const { path, sha256 } of this.#finished.sort(inListOrder)) {
      // Its command may have removed or rewritten it.
      const isGone = !existsSync(join(out, path));
      if (!isGone)
        digests.push({
          path,
          sha256: (this.args.exec ? undefined : sha256) ?? (await hashFile(join(out, path), "sha256")),
        });
    }
    // A run in which everything failed has nothing to say of the folder.
    if (digests.length === 0 && !isComplete) return;
    await writeChecksumFile(file, digests, { keepIn: out });
  }
}

function inListOrder(a: Placed, b: Placed): number {
  return (a.line ?? 0) - (b.line ?? 0) || (a.path < b.path ? -1 : 1);
}

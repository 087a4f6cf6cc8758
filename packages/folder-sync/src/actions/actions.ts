import { liveOwner, waitForClaim } from "@dl/file-claim";
import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import { limitFunction } from "p-limit";
import type { Folder } from "../folder.js";
import { hasStamp, stateOf } from "../judge.js";
import { digestOf } from "../record/keys.js";
import type { FileRecord } from "../record/lines.js";
import { ACTIONS_AT_ONCE, type ActionOptions, type ActionRunner, createActionRunner } from "./runner.js";

/** Runs a command once on each version of a file, across runs and processes, by keeping its outcome on record. */
export class Actions {
  readonly #digest: string;
  readonly #run: ActionRunner;
  readonly #signal: AbortSignal | undefined;
  readonly #running = new Set<Promise<void>>();
  readonly #act = limitFunction((file: FileRecord) => this.#actAlone(file), { concurrency: ACTIONS_AT_ONCE });

  constructor(
    private readonly folder: Folder,
    command: string,
    options: ActionOptions,
  ) {
    this.#digest = digestOf(command);
    this.#run = createActionRunner(command, options);
    this.#signal = options.signal;
  }

  /** Does nothing for a file on which the command has finished. */
  start(file: FileRecord, onFailure: (error: DownloadError) => void): void {
    if (!this.#isDue(file)) return;
    const running = this.#act(file)
      .catch((error: unknown) => {
        if (!this.#signal?.aborted) onFailure(toDownloadError(error));
      })
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  /** Gives a promise while a command, of this run or of one that was killed, may be changing the file. */
  whenIdle(path: string, signal: AbortSignal | undefined): Promise<void> | undefined {
    const { record } = this.folder;
    const claimFile = record.get(path) && this.#commandClaimOf(path);
    if (!claimFile || !liveOwner(claimFile)) return undefined;
    return waitForClaim(claimFile, { timeoutMs: Infinity, signal }).then((claim) => claim.release());
  }

  /** Whether another command has removed the file, so that this one cannot run on it. */
  hasMissed({ action, left }: FileRecord): boolean {
    return action !== this.#digest && left === "nothing";
  }

  async finish(): Promise<void> {
    await Promise.all(this.#running);
  }

  #isDue({ action, left }: FileRecord): boolean {
    return action !== this.#digest && left !== "nothing";
  }

  #commandClaimOf(path: string): string {
    return this.folder.record.claimFileFor(`${digestOf(path)}-command`);
  }

  async #actAlone(published: FileRecord): Promise<void> {
    const signal = this.#signal;
    if (signal?.aborted) return;
    const { record } = this.folder;
    const { path } = published;
    const latest = (): FileRecord => {
      record.refresh();
      return record.get(path) ?? published;
    };
    record.prepareToWrite();
    const claim = await waitForClaim(record.claimFileFor(digestOf(path)), { timeoutMs: Infinity, signal });
    try {
      if (!this.#isDue(latest())) return;
      const wasOurs = stateOf(latest(), this.folder.fileAt(path)) === "untouched";
      await this.#run(this.folder.absolute(path), {}, this.#commandClaimOf(path)).catch((error: unknown) => {
        const [file, spoiled] = [latest(), this.folder.fileAt(path)];
        if (wasOurs && spoiled && stateOf(file, spoiled) !== "untouched") record.amend(file, { spoiled });
        throw error;
      });
      const file = latest();
      const found = this.folder.fileAt(path);
      const left = found ? { size: found.size, mtimeMs: found.mtimeMs } : "nothing";
      record.amend(file, {
        action: this.#digest,
        spoiled: undefined,
        left: found && hasStamp(found, file) ? undefined : left,
      });
      record.refresh();
    } finally {
      claim.release();
    }
  }
}

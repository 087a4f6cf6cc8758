import { waitForClaim } from "@dl/file-claim";
import { type DownloadError, toDownloadError } from "@dl/paths-errors";
import { limitFunction } from "p-limit";
import { hasStamp } from "../decision.js";
import type { Folder } from "../folder.js";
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

  async finish(): Promise<void> {
    await Promise.all(this.#running);
  }

  #isDue({ action, left }: FileRecord): boolean {
    return action !== this.#digest && left !== "nothing";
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
    const claim = await waitForClaim(record.claimFileFor(digestOf(path)), { timeoutMs: Infinity, signal });
    try {
      if (!this.#isDue(latest())) return;
      await this.#run(this.folder.absolute(path));
      const file = latest();
      const found = this.folder.fileAt(path);
      const left = found ? { size: found.size, mtimeMs: found.mtimeMs } : "nothing";
      record.amend(file, { action: this.#digest, left: found && hasStamp(found, file) ? undefined : left });
      record.refresh();
    } finally {
      claim.release();
    }
  }
}

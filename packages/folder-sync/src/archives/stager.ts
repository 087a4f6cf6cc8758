import { join } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable } from "@dl/paths-errors";
import type { DiskNames } from "@dl/resolve";
import { type Member, readTar, type Source, type Survey, type UnpackOptions, type Zip } from "@dl/unpack";
import type { Folder } from "../folder.js";
import { unpackOptionsOf } from "./choice.js";
import { Stage } from "./stage.js";

let stagesMade = 0;

/** Turns one archive's bytes into a stage of its members, as often as that takes. */
export class Stager {
  readonly options: UnpackOptions;

  constructor(
    private readonly folder: Folder,
    private readonly entry: Entry,
    private readonly names: DiskNames,
    private readonly signal: AbortSignal,
  ) {
    this.options = unpackOptionsOf(entry, names);
  }

  /** Leaves nothing behind if it fails. */
  tar(source: Source, size: number): Promise<Stage> {
    return this.#fill(size, this.options.takes, (_, options) => readTar(source, { ...options, size }));
  }

  /** @param survey Of those that it `takes`, from a caller that has one already. */
  zip(zip: Zip, source: Source, takes = this.options.takes, survey?: Survey): Promise<Stage> {
    return this.#fill(zip.size, takes, (stage, options) => {
      stage.needRoom((survey ?? zip.survey({ ...this.options, takes })).bytes);
      return zip.members(source, options);
    });
  }

  async #fill(
    archiveSize: number,
    isChosen: UnpackOptions["takes"],
    open: (stage: Stage, options: UnpackOptions) => AsyncIterable<Member>,
  ): Promise<Stage> {
    const { folder, entry, signal } = this;
    const reserved = [entry, ...(entry.unpack?.parts ?? [])].map(({ path }) => path);
    const terms = { folder, archivePath: entry.path, archiveSize, isExact: this.names.isExact, reserved, signal };
    const stage = new Stage(join(folder.record.scratchFolder(), String(stagesMade++)), terms);
    let isEmpty = true;
    function takes(name: string): boolean {
      isEmpty = false;
      return isChosen?.(name) ?? true;
    }
    try {
      await stage.fill(open(stage, { ...this.options, takes, onNote: (note) => stage.note(note) }));
      if (!isEmpty) return stage;
      // As with an empty listing, since a file of zeros reads as an empty tar.
      const hint = "If that is as it should be, leave it out with --exclude.";
      throw new DownloadError("not_found", printable(`There are no files in ${entry.path}.`), { hint });
    } catch (error) {
      await stage.remove();
      throw error;
    }
  }
}

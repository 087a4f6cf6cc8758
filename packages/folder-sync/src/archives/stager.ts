import { join } from "node:path";
import type { Entry } from "@dl/manifest";
import type { DiskNames } from "@dl/resolve";
import { type Member, readTar, type Source, type Survey, type UnpackOptions, type Zip } from "@dl/unpack";
import type { Folder } from "../folder.js";
import { unpackOptionsOf } from "./choice.js";
import { Stage } from "./stage.js";

/** Turns one archive's bytes into a stage of its members, as often as that takes. */
export class Stager {
  readonly options: UnpackOptions;
  #stages = 0;

  constructor(
    private readonly folder: Folder,
    private readonly entry: Entry,
    private readonly names: DiskNames,
    private readonly workFolder: string,
    private readonly signal: AbortSignal,
  ) {
    this.options = unpackOptionsOf(entry, names);
  }

  /** Leaves nothing behind if it fails. */
  tar(source: Source, size: number): Promise<Stage> {
    return this.#fill(size, async (_, onNote) => readTar(source, { ...this.options, size, onNote }));
  }

  /** @param survey Of those that it `takes`, from a caller that has one already. */
  zip(zip: Zip, source: Source, takes = this.options.takes, survey?: Survey): Promise<Stage> {
    return this.#fill(zip.size, async (stage, onNote) => {
      stage.needRoom((survey ?? zip.survey({ ...this.options, takes })).bytes);
      return zip.members(source, { ...this.options, takes, onNote });
    });
  }

  async #fill(
    archiveSize: number,
    open: (stage: Stage, onNote: (note: string) => void) => Promise<AsyncIterable<Member>>,
  ): Promise<Stage> {
    const { folder, entry, signal } = this;
    const reserved = [entry, ...(entry.unpack?.parts ?? [])].map(({ path }) => path);
    const terms = { folder, archivePath: entry.path, archiveSize, isExact: this.names.isExact, reserved, signal };
    const stage = new Stage(join(this.workFolder, `stage-${this.#stages++}`), terms);
    try {
      await stage.fill(await open(stage, (note) => stage.note(note)));
      return stage;
    } catch (error) {
      await stage.remove();
      throw error;
    }
  }
}

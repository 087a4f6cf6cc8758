import { join, posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable } from "@dl/paths-errors";
import { type DiskNames, isLoneCompressed, stemOf } from "@dl/resolve/internal";
import {
  type ArchiveBytes,
  decompress,
  type Format,
  type Member,
  newTally,
  readTar,
  type TarOptions,
  type UnpackOptions,
  Zip,
  type ZipTotals,
} from "@dl/unpack/internal";
import type { Folder } from "../folder.js";
import { folderOf } from "../paths.js";
import { Arrival } from "./arrival.js";
import { unpackOptionsOf } from "./choice.js";
import { Nesting } from "./nesting.js";
import { READ_TWICE } from "./passing-body.js";
import { formatFor, membersIn } from "./readers.js";
import { Stage } from "./stage.js";

let stagesMade = 0;

/** Turns one archive's bytes into a stage of its members, as often as that takes. It leaves nothing behind if it fails. */
export class Stager {
  readonly options: UnpackOptions;

  constructor(
    private readonly folder: Folder,
    private readonly entry: Entry,
    private readonly names: DiskNames,
    private readonly signal: AbortSignal,
  ) {
    this.options = unpackOptionsOf(folder, entry, names);
  }

  formatOf(source: ArchiveBytes): Promise<Format> {
    return formatFor(this.entry.path, source);
  }

  /** From the finished files that make it up. */
  async whole(paths: readonly string[]): Promise<Stage> {
    const source = Arrival.of(paths);
    const format = await this.formatOf(source);
    if (format === "zip") return this.zip(await Zip.open(source, source.size, source.starts), source);
    if (format !== "other") return this.inOrder(source, source.size, format);
    return this.#fill(source.size, this.options.takes, (stage, options) => {
      const file = async (): Promise<string> =>
        paths.length === 1 ? (paths[0] as string) : stage.hold({ size: source.size, body: source.chunks() });
      return membersIn({ name: this.entry.path, source, file }, options);
    });
  }

  /** For a tar or a lone compressed file, which can be read while it arrives. */
  inOrder(source: ArchiveBytes, size: number, format: Format): Promise<Stage> {
    const { path } = this.entry;
    if (format !== "compressed" || !isLoneCompressed(path)) {
      return this.#fill(size, this.options.takes, (_, options) => readTar(source, options));
    }
    const name = this.names.legalPath(stemOf(posix.basename(path)));
    const body = decompress(source, size);
    const content = { kind: "file", name, path: folderOf(path) + name, size: 0, body } as const;
    return this.#stage(size, (stage) => stage.fill([{ ...content, modified: undefined, isExecutable: false }]));
  }

  /** @param survey Of those that it `takes`, from a caller that has one already. */
  zip(zip: Zip, source: ArchiveBytes, takes = this.options.takes, survey?: ZipTotals): Promise<Stage> {
    return this.#fill(zip.size, takes, (stage, options) => {
      stage.needRoom((survey ?? zip.survey({ ...this.options, takes })).bytes);
      return zip.members(source, options);
    });
  }

  #fill(
    size: number,
    isChosen: UnpackOptions["takes"],
    open: (stage: Stage, options: TarOptions) => AsyncIterable<Member>,
  ): Promise<Stage> {
    const { path, unpack } = this.entry;
    let isEmpty = true;
    function takes(name: string): boolean {
      isEmpty = false;
      return isChosen?.(name) ?? true;
    }
    const fill = async (stage: Stage, holdsTars: boolean): Promise<void> => {
      const options: TarOptions = {
        ...this.options,
        size,
        tally: newTally(),
        takes,
        onNote: (note) => stage.note(note),
      };
      const read = (given: TarOptions): AsyncIterable<Member> => open(stage, given);
      await stage.fill(unpack?.nested ? new Nesting(unpack, stage, holdsTars).membersOf(read, options) : read(options));
      if (!isEmpty) return;
      // As with an empty listing, since a file of zeros reads as an empty tar.
      const hint = "If that is as it should be, leave it out with --exclude.";
      throw new DownloadError("not_found", printable(`There are no files in ${path}.`), { hint });
    };
    return this.#stage(size, (stage) => fill(stage, false)).catch((error: unknown) => {
      if (error !== READ_TWICE) throw error;
      return this.#stage(size, (stage) => fill(stage, true));
    });
  }

  async #stage(archiveSize: number, fill: (stage: Stage) => Promise<void>): Promise<Stage> {
    const { folder, entry, signal } = this;
    const reserved = [entry, ...(entry.unpack?.parts ?? [])].map(({ path }) => path);
    const terms = { folder, archivePath: entry.path, archiveSize, isExact: this.names.isExact, reserved, signal };
    const stage = new Stage(join(folder.record.scratchFolder(), String(stagesMade++)), terms);
    try {
      await fill(stage);
      return stage;
    } catch (error) {
      await stage.remove();
      throw error;
    }
  }
}

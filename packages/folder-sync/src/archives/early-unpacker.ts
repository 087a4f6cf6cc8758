import { isDownloadError } from "@dl/paths-errors";
import type { Zip } from "@dl/unpack";
import { Arrival } from "./arrival.js";
import type { Stage } from "./stage.js";
import type { Stager } from "./stager.js";

/** Below this, a zip is unpacked sooner than its directory could be asked for. */
const WORTH_FOLLOWING_BYTES = 8 * 1024 * 1024;

/**
 * Stages a whole archive behind its download. That is a guess that the download will end as it began: where it does
 * not, the members are staged again from the finished files.
 */
export class EarlyUnpacker {
  readonly #arrival: Arrival;
  #early: Promise<Stage | undefined> | undefined;
  #zip: Zip | undefined;
  /** The damage that has been found in it, once that is sure. */
  #fault: unknown;

  /** @param readDirectory For a zip, whose directory comes last: reads that from its server, if it can. */
  constructor(
    private readonly stager: Stager,
    private readonly paths: readonly string[],
    private readonly isChecked: boolean,
    private readonly readDirectory: (size: number) => Promise<Zip | undefined>,
  ) {
    this.#arrival = new Arrival(paths.length);
  }

  get fault(): unknown {
    return this.#fault;
  }

  /** Throws the fault, which ends the download. `size` is that part's. */
  grow(index: number, partPath: string, length: number, size: number | undefined): void {
    if (this.#fault) throw this.#fault;
    this.#arrival.grow(index, partPath, length);
    if (index > 0 || length === 0 || size === undefined) return;
    this.#early ??= this.#follow(size * this.paths.length).catch((error: unknown) => {
      // Where there is a checksum, the engine may yet find other bytes that match it. Any other failure lets the
      // download finish, since the archive is worth having.
      const isDamage = isDownloadError(error) && error.code === "integrity";
      if (isDamage && !this.#arrival.isBroken && !this.isChecked && !this.#zip) this.#fault = error;
      return undefined;
    });
  }

  complete(index: number): void {
    this.#arrival.complete(index, this.paths[index] as string);
  }

  /** Once every file is complete. */
  async finish(): Promise<Stage> {
    const early = await this.#early;
    const whole = Arrival.of(this.paths);
    if (early && !this.#arrival.isBroken && ((await this.#zip?.isDirectoryOf(whole)) ?? true)) return early;
    await early?.remove();
    if (this.#fault && !this.#arrival.isBroken) throw this.#fault;
    return this.stager.whole(this.paths);
  }

  /** Resolves once nothing is being written. */
  async stop(): Promise<void> {
    this.#arrival.break();
    await this.#early;
  }

  async #follow(size: number): Promise<Stage | undefined> {
    const format = await this.stager.formatOf(this.#arrival);
    if (format === "other") return undefined;
    if (format !== "zip") return this.stager.inOrder(this.#arrival, size, format);
    this.#zip = size < WORTH_FOLLOWING_BYTES ? undefined : await this.readDirectory(size);
    return this.#zip && this.stager.zip(this.#zip, this.#arrival);
  }
}

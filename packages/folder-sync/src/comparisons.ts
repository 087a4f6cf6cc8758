import { opendirSync } from "node:fs";
import type { Entry } from "@dl/manifest";
import { formatBytes, plural } from "@dl/progress/internal";
import type { Folder } from "./folder.js";
import { RECORD_FOLDER } from "./paths.js";

/** Long enough to hear of a listing's first pages, and short enough to stop the run in time. */
const GATHERING_MS = 500;
/** Less is not worth a word. */
const NOTABLE_BYTES = 1024 * 1024;

/** Says what it will cost to compare the files that are there already, and for which nothing vouches. */
export class Comparisons {
  readonly #isPossible: boolean;
  #count = 0;
  #bytes = 0;
  #toldBytes = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly folder: Folder,
    private readonly note: (message: string) => void,
  ) {
    const { adopt, force, skipExisting } = folder.options;
    // A first run need not look for each file.
    this.#isPossible = !adopt && !force && !skipExisting && hasFiles(folder.root);
  }

  consider({ path, size, checksum, etagIsMd5, version = "" }: Entry): void {
    // The ETag of an upload in parts may turn out to be of no use.
    const hasDigest = checksum !== undefined || (etagIsMd5 && !/-\d/.test(version));
    const found = this.#isPossible && !hasDigest && !this.folder.record.get(path) && this.folder.fileAt(path);
    if (!found || (size ?? found.size) !== found.size) return;
    this.#count++;
    this.#bytes += found.size;
    if (this.#bytes > NOTABLE_BYTES && this.#bytes > 2 * this.#toldBytes)
      this.#timer ??= setTimeout(() => this.tell(), GATHERING_MS).unref();
  }

  /** Call when no more entries are to come. Until then, it speaks each time that the figure has doubled. */
  tell(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#bytes <= Math.max(NOTABLE_BYTES, this.#toldBytes)) return;
    this.#toldBytes = this.#bytes;
    const cost = `Up to ${formatBytes(this.#bytes)} will be fetched to compare ${plural(this.#count, "file")}`;
    this.note(`${cost} found here with no record and no checksum. --adopt takes files of the right size as current.`);
  }
}

/** It reads only the start of the folder, which may be vast. */
function hasFiles(root: string): boolean {
  try {
    const folder = opendirSync(root, { bufferSize: 2 });
    const names = [folder.readSync()?.name, folder.readSync()?.name];
    folder.closeSync();
    return names.some((name) => name !== undefined && name !== RECORD_FOLDER);
  } catch {
    return false;
  }
}

import type { Entry } from "@dl/manifest";
import type { DownloadError } from "@dl/paths-errors";
import { isToUnpack } from "@dl/resolve/internal";
import { archiveOf, membersOf } from "../archives/archive-record.js";
import type { SyncEvent } from "../events.js";
import { lacksExecuteBit } from "../executable.js";
import type { Folder } from "../folder.js";
import { keyOf } from "../record/keys.js";

export function isUnreached({ code, httpStatus }: DownloadError): boolean {
  return httpStatus === undefined && ["network", "dns", "tls", "timeout"].includes(code);
}

/** Tells the failures that say nothing against a folder: the file is on record, and its server could not be asked. */
export class UncheckedFiles {
  #count = 0;
  #hasFetched = false;

  constructor(private readonly folder: Folder) {}

  see(event: SyncEvent<Entry>): void {
    // A zip is asked for a range before any transfer is made.
    if (event.type === "refused" && isUnreached(event.error) && !event.entry.sidecar && this.#mayBeCurrent(event.entry))
      this.#count++;
    if (event.type !== "transferred" || this.#hasFetched) return;
    const { entry, outcome, transfer } = event;
    if (!("error" in outcome)) this.#hasFetched = outcome.status === "downloaded";
    else if (isUnreached(outcome.error)) {
      const { fetchedBytes, size = entry.size } = transfer.progress();
      if (fetchedBytes === 0 && size === entry.size && this.#mayBeCurrent(entry)) this.#count++;
    }
  }

  /** Whether they are all of a run's failures, and it has fetched nothing. */
  areAll(failures: number): boolean {
    return !this.#hasFetched && this.#count === failures;
  }

  /** A file that has its source's digest or mark takes no request, so such an entry's is known to be wanting. */
  #mayBeCurrent(given: Entry): boolean {
    const { folder } = this;
    const entry = folder.named(given);
    if (!entry || (entry.checksum ?? entry.version) !== undefined || folder.wanted.staleArchives.has(entry.path))
      return false;
    const isArchive = isToUnpack(entry);
    const line = isArchive ? archiveOf(folder, entry)?.files[0] : folder.record.get(entry.path);
    if (line?.size === undefined || line.key !== keyOf(entry) || (entry.size ?? line.size) !== line.size) return false;
    if (isArchive && entry.unpack?.keepArchive && !folder.record.get(entry.path)) return false;
    const files = entry.executable ? [...((isArchive && membersOf(folder, entry)) || [entry])] : [];
    return !files.some(({ path }) => lacksExecuteBit(folder.absolute(path)));
  }
}

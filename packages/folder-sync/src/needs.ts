import { posix } from "node:path";
import type { Entry } from "@dl/manifest";
import { DownloadError, printable } from "@dl/paths-errors";
import type { Folder } from "./folder.js";

/** Throws unless every file that an entry needs is in place. Another run, such as a shard's, may have brought it. */
export async function checkNeeds({ path, needs = [] }: Entry, folder: Folder, signal?: AbortSignal): Promise<void> {
  folder.record.refresh();
  for (const need of needs) {
    const needed = posix.join(posix.dirname(path), need.path);
    if ((await folder.sha256Of(needed, signal)) === need.sha256) continue;
    throw new DownloadError("conflict", printable(`${path} needs ${needed}, which is not in place.`), {
      hint: "Run again once that has come, and let no filter leave it out.",
    });
  }
}

import { unescape as percentDecode } from "node:querystring";
import type { ChecksumFile, Entry } from "@dl/manifest";
import { DownloadError, printable, redactUrl } from "@dl/paths-errors";
import type { Filter } from "@dl/sources";
import type { UnreadSource } from "./notices.js";

/** Finds the files that `--checksums` names and `--include` asks for, but that no source has. */
export class PromisedFiles {
  readonly #files: Array<{ name: string; unseen: Set<string>; prefixes: Set<string> }>;

  constructor(
    files: readonly ChecksumFile[],
    private readonly filter: Filter,
  ) {
    this.#files = files.map(({ name, records }) => {
      const paths = records.flatMap((record) => record.name?.normalize() ?? []);
      return { name, unseen: new Set(paths), prefixes: new Set() };
    });
  }

  see({ url, path, listedAs = path }: Entry): void {
    const remote = percentDecode(url.replace(/[?#].*/s, "")).normalize();
    const own = listedAs.normalize();
    const names = [own, path.normalize(), url, remote];
    for (const { index } of remote.matchAll(/\//g)) names.push(remote.slice(index + 1));
    for (const { unseen, prefixes } of this.#files) {
      const name = names.find((each) => unseen.delete(each));
      // A checksum file may cover more than the address does, and then its names start with the address's folder.
      if (name !== undefined) prefixes.add(name.endsWith(`/${own}`) ? name.slice(0, -own.length) : "");
    }
  }

  faults(): UnreadSource[] {
    return this.#files.flatMap(({ name, unseen, prefixes }) => {
      const folders = prefixes.size > 0 ? [...prefixes] : [""];
      const isAskedFor = (path: string): boolean =>
        folders.some((folder) => path.startsWith(folder) && this.filter.takes(path.slice(folder.length)));
      return [...unseen].filter(isAskedFor).map((path) => {
        const message = printable(`${redactUrl(name)} names ${path}, which the source does not have.`);
        const error = new DownloadError("not_found", message, { hint: "If it is not needed, --exclude it." });
        return { error, from: { address: path, dir: "" } };
      });
    });
  }
}

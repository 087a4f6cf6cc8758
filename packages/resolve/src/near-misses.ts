import { usageError } from "@dl/options/internal";
import { type DownloadError, printable } from "@dl/paths-errors";
import { createFilter, type Filter, type Globs } from "@dl/sources";

const REMEMBERED_PATHS = 20_000;
const SHOWN_PATHS = 3;

/** A filter that remembers what it has left out, so as to explain why it took nothing. */
export class WatchedFilter implements Filter {
  readonly #filter: Filter;
  #leftOut: string[] | undefined = [];

  constructor(private readonly globs: Required<Globs>) {
    this.#filter = createFilter(globs);
  }

  readonly takes = (path: string): boolean => {
    const isTaken = this.#filter.takes(path);
    if (isTaken) this.#leftOut = undefined;
    else this.#remember(path);
    return isTaken;
  };

  readonly entersFolder = (path: string): boolean => {
    const isEntered = this.#filter.entersFolder(path);
    if (!isEntered) this.#remember(`${path}/`);
    return isEntered;
  };

  nothingMatched(): DownloadError {
    const { include = [], exclude } = this.globs;
    const leftOut = [...new Set(this.#leftOut)];
    const folded = createFilter({ include: include.map((glob) => glob.toLowerCase()), exclude });
    const byCase = leftOut.filter((path) => {
      const lower = path.toLowerCase();
      return !matches(this.#filter, path) && matches(folded, lower);
    });
    const wanted = pairsIn(include.join(" "));
    const likeness = (path: string): number =>
      [...pairsIn(path)].filter((pair) => wanted.has(pair)).length - path.length / 1000;
    const nearest = leftOut.map((path) => ({ path, score: likeness(path) })).sort((a, b) => b.score - a.score);
    const names = (paths: string[]): string => printable(paths.slice(0, SHOWN_PATHS).join(", "));
    const hint =
      byCase.length > 0 && include.length > 0
        ? `Letter case counts, and there is ${names(byCase)}.`
        : `${leftOut.length > 0 ? `The nearest names are ${names(nearest.map(({ path }) => path))}. ` : ""}A glob with a slash starts at the address or at --out, and needs quotes round it.`;
    return usageError("No file matches --include and --exclude.", hint);
  }

  #remember(path: string): void {
    if (this.#leftOut && this.#leftOut.length < REMEMBERED_PATHS) this.#leftOut.push(path);
  }
}

function matches(filter: Filter, path: string): boolean {
  return path.endsWith("/") ? filter.entersFolder(path.slice(0, -1)) : filter.takes(path);
}

/** Its neighbouring letters, which texts that are alike share most of. */
function pairsIn(text: string): Set<string> {
  const lower = text.toLowerCase();
  return new Set(Array.from({ length: lower.length - 1 }, (_, at) => lower.slice(at, at + 2)));
}

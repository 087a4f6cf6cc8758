import { realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { DownloadError, isContained, lstatOf, printable, statOf } from "@dl/paths-errors";
import { folderOf, isSafePath, RECORD_FOLDER } from "./paths.js";

const REMEMBERED_FOLDERS = 10_000;

/** How a path is reached: through real folders, through a link that stays inside, or only by leaving. */
export type Route = "direct" | "linked" | "outside";

/** Follows relative paths through the folders that are on disk. */
export class Routes {
  readonly #byFolder = new Map<string, Route>();
  readonly #linkedByPlace = new Map<string, Set<string>>();

  constructor(private readonly root: string) {}

  of(path: string): Route {
    return isSafePath(path) ? this.#ofFolder(folderOf(path)) : "outside";
  }

  /** Throws unless writing to the path stays in the folder and out of its record. */
  check(path: string): void {
    if (this.of(path) !== "outside") return;
    throw new DownloadError("validation", printable(`${path} leads outside ${this.root}, or into ${RECORD_FOLDER}.`), {
      hint: "If a link is on the way, remove it, or download into the folder that it leads to.",
    });
  }

  /** Notes that a linked path is wanted. */
  want(path: string): void {
    const place = this.#placeOf(path);
    this.#linkedByPlace.set(place, (this.#linkedByPlace.get(place) ?? new Set<string>()).add(path));
  }

  /** Where a linked path really is, and the other linked paths that are wanted and lead there. */
  aliasesOf(path: string): { place: string; others: string[] } {
    const place = this.#placeOf(path);
    return { place, others: [...(this.#linkedByPlace.get(place) ?? [])].filter((each) => each !== path) };
  }

  /** Whether a folder has the path's name, or a file has the name of one of its folders. */
  isBlocked(path: string): boolean {
    const segments = path.split("/");
    return segments.some((_, index) => {
      const stats = statOf(join(this.root, ...segments.slice(0, index + 1)));
      return index === segments.length - 1 ? stats?.isDirectory() : stats?.isFile();
    });
  }

  #placeOf(path: string): string {
    let known = folderOf(path);
    while (known !== "" && !statOf(join(this.root, known))) known = folderOf(known.slice(0, -1));
    const real = join(realpathSync(join(this.root, known)), path.slice(known.length));
    return relative(realpathSync(this.root), real).replaceAll(sep, "/");
  }

  #ofFolder(folder: string): Route {
    if (folder === "") return "direct";
    const known = this.#byFolder.get(folder);
    if (known) return known;
    const name = folder.slice(0, -1);
    const absolute = join(this.root, name);
    let route = this.#ofFolder(folderOf(name));
    if (route !== "outside" && lstatOf(absolute)?.isSymbolicLink()) route = "linked";
    if (route === "linked" && !this.#isInside(absolute)) route = "outside";
    if (this.#byFolder.size >= REMEMBERED_FOLDERS) this.#byFolder.clear();
    this.#byFolder.set(folder, route);
    return route;
  }

  #isInside(absolute: string): boolean {
    // A link back to the top would make the record's own name reachable below it.
    const record = join(this.root, RECORD_FOLDER);
    return isContained(absolute, this.root) && !isContained(absolute, record) && !isContained(record, absolute);
  }
}

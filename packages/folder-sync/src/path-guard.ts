import { realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { DownloadError, isContained, lstatOf, printable, statOf } from "@dl/paths-errors";
import { folderOf, isSafePath, RECORD_FOLDER } from "./paths.js";

const REMEMBERED_FOLDERS = 10_000;

/**
 * How a path is reached: through real folders, through a link of the user's that stays inside, or only by leaving. It is
 * `blocked` by a file or an archive's link with the name of one of its folders.
 */
export type PathKind = "direct" | "linked" | "outside" | "blocked";

/** Follows relative paths through the folders that are on disk. */
export class PathGuard {
  readonly #byFolder = new Map<string, PathKind>();
  readonly #linkedByPlace = new Map<string, Set<string>>();

  /** @param isConfining False where the user chose every path, and so any link on its way. */
  constructor(
    private readonly root: string,
    private readonly isMemberLink: (path: string) => boolean,
    private readonly isConfining = true,
  ) {}

  /** Call when a link has been made, or something in a folder's way removed. */
  forget(): void {
    this.#byFolder.clear();
  }

  kindOf(path: string): PathKind {
    if (!this.isConfining) return "direct";
    return isSafePath(path) ? this.#kindOfFolder(folderOf(path)) : "outside";
  }

  /** Throws unless writing to the path stays in the folder and out of its record. */
  check(path: string): void {
    if (this.kindOf(path) !== "outside") return;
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
  twinsOf(path: string): { place: string; others: string[] } {
    const place = this.#placeOf(path);
    return { place, others: [...(this.#linkedByPlace.get(place) ?? [])].filter((each) => each !== path) };
  }

  /** What keeps a file from the path: one of its folders that is no folder, or a folder with its name. */
  obstacleTo(path: string): string | undefined {
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) {
      const name = path.slice(0, end);
      const absolute = join(this.root, name);
      if (!lstatOf(absolute)) return undefined;
      if (!statOf(absolute)?.isDirectory() || this.isMemberLink(name)) return name;
    }
    return statOf(join(this.root, path))?.isDirectory() ? path : undefined;
  }

  #placeOf(path: string): string {
    let known = folderOf(path);
    while (known !== "" && !statOf(join(this.root, known))) known = folderOf(known.slice(0, -1));
    const real = join(realpathSync(join(this.root, known)), path.slice(known.length));
    return relative(realpathSync(this.root), real).replaceAll(sep, "/");
  }

  #kindOfFolder(folder: string): PathKind {
    if (folder === "") return "direct";
    const known = this.#byFolder.get(folder);
    if (known) return known;
    const name = folder.slice(0, -1);
    const absolute = join(this.root, name);
    let kind = this.#kindOfFolder(folderOf(name));
    const stats = kind === "outside" || kind === "blocked" ? undefined : lstatOf(absolute);
    if (stats && !stats.isDirectory()) kind = stats.isSymbolicLink() && !this.isMemberLink(name) ? "linked" : "blocked";
    if (kind === "linked" && !this.#isInside(absolute)) kind = "outside";
    if (this.#byFolder.size >= REMEMBERED_FOLDERS) this.#byFolder.clear();
    this.#byFolder.set(folder, kind);
    return kind;
  }

  #isInside(absolute: string): boolean {
    // A link back to the top would make the record's own name reachable below it.
    const record = join(this.root, RECORD_FOLDER);
    return isContained(absolute, this.root) && !isContained(absolute, record) && !isContained(record, absolute);
  }
}

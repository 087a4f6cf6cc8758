import { numberedName, ownerOfSidecar, sidecarsOf } from "@dl/paths-errors";
import { FingerprintMap } from "./fingerprint-map.js";

interface NamedFolder {
  /** Ends in a slash, but for the root. */
  path: string;
  /** Starts the keys of what is inside. Short however deep the folder is, and equal for folders that differ by case. */
  key: string;
}

const ROOT: NamedFolder = { path: "", key: "" };
const FILE = 0;
/** Where a synced folder keeps its record, and so no place for a download. */
const RECORD_FOLDER = ".dropdeck";
// Below this many UTF-16 units a name fits, whatever its characters, with a number or a sidecar's suffix.
const SHORT_NAME_LENGTH = 64;

/**
 * Hands out paths that cannot collide on any file system: not by case, Unicode form, a file against a folder, or a
 * file against another's sidecars. The first to ask gets a name.
 */
export class Namer {
  /** FILE, or a folder's number. */
  readonly #taken: FingerprintMap;
  /** Files whose sidecars have a shortened name, by that name. */
  readonly #shortened = new Set<string>();
  /** Names that a file cannot have, because one of its sidecars' names is taken. */
  readonly #shadowed = new Set<string>();
  readonly #lastNumber = new Map<string, number>();
  readonly #renamedFolders = new Map<string, string>();
  /** Lists mostly stay in one folder for many entries. */
  #last = { wanted: "", folder: ROOT };

  readonly #fold: (name: string) => string;

  readonly #hasSidecars: boolean;

  /**
   * With `isExact`, for a disk that tells them apart, names may differ by case or Unicode form alone. Without
   * `hasSidecars`, for files that keep their partials in another way, `a.part` may lie beside `a`.
   */
  constructor({ isExact = false, hasSidecars = true, expected = 0 } = {}) {
    this.#hasSidecars = hasSidecars;
    this.#taken = new FingerprintMap(expected);
    this.#fold = isExact ? (name) => name : fold;
    this.claim(RECORD_FOLDER);
  }

  /** The wanted path if it is free, and otherwise one with `-2`, `-3`… Names that `avoid` are passed over too. */
  claim(path: string, avoid?: (path: string) => boolean): string {
    const folder = this.#folderOf(path);
    const wanted = path.slice(this.#last.wanted.length);
    const name = this.#take(folder, wanted, FILE, avoid);
    return name === wanted && folder.path === this.#last.wanted ? path : folder.path + name;
  }

  /** Takes the path only if it needs no number. */
  claimExactly(path: string): boolean {
    const folder = this.#folderOf(path);
    return folder.path === this.#last.wanted && this.#tryTake(folder, path.slice(folder.path.length), FILE);
  }

  /** Whether a file has the path. It takes nothing. */
  has(path: string): boolean {
    let number: number | undefined;
    for (const name of path.split("/")) {
      number = this.#taken.get((number === undefined ? "" : `${number}/`) + this.#fold(name));
      if (number === undefined) return false;
    }
    return number === FILE;
  }

  #folderOf(path: string): NamedFolder {
    const wanted = path.slice(0, path.lastIndexOf("/") + 1);
    if (wanted !== this.#last.wanted) {
      const segments = wanted.split("/").slice(0, -1);
      this.#last = { wanted, folder: segments.reduce((parent, each) => this.#enter(parent, each), ROOT) };
    }
    return this.#last.folder;
  }

  #enter(parent: NamedFolder, wanted: string): NamedFolder {
    const key = parent.key + this.#fold(wanted);
    let name = this.#renamedFolders.get(key) ?? wanted;
    let number = this.#taken.get(name === wanted ? key : parent.key + this.#fold(name));
    if (!number) {
      number = this.#taken.size + 1;
      name = this.#take(parent, wanted, number);
      if (name !== wanted) this.#renamedFolders.set(key, name);
    }
    return { path: `${parent.path}${name}/`, key: `${number}/` };
  }

  #take(folder: NamedFolder, wanted: string, kind: number, avoid?: (path: string) => boolean): string {
    if (this.#tryTake(folder, wanted, kind, avoid)) return wanted;
    // Long names that differ only past the point where a number cuts them share one counter.
    const counter = folder.key + this.#fold(wanted.length < SHORT_NAME_LENGTH ? wanted : numberedName(wanted, 2));
    for (let number = (this.#lastNumber.get(counter) ?? 1) + 1; ; number++) {
      const name = numberedName(wanted, number);
      if (!this.#tryTake(folder, name, kind, avoid)) continue;
      this.#lastNumber.set(counter, number);
      return name;
    }
  }

  #tryTake(folder: NamedFolder, name: string, kind: number, avoid?: (path: string) => boolean): boolean {
    const key = folder.key + this.#fold(name);
    if (this.#taken.get(key) !== undefined || avoid?.(folder.path + name)) return false;
    const stem = name.length < SHORT_NAME_LENGTH ? key : folder.key + this.#fold(sidecarStem(name));
    if (kind === FILE && this.#shadowed.size > 0 && this.#shadowed.has(stem)) return false;

    const owner = this.#hasSidecars ? ownerOfSidecar(key) : undefined;
    if (owner !== undefined) {
      if (this.#taken.get(owner) === FILE || this.#shortened.has(owner)) return false;
      this.#shadowed.add(owner);
    }
    if (kind === FILE && stem !== key) this.#shortened.add(stem);
    this.#taken.add(key, kind);
    return true;
  }
}

/** Equal for names that macOS or Windows takes for one. Going through upper case joins ς with σ, and ß with ss. */
export function fold(name: string): string {
  if (!/[^ -~]/.test(name)) return name.toLowerCase();
  return name.normalize("NFD").toLowerCase().toUpperCase().toLowerCase().normalize("NFD");
}

function sidecarStem(name: string): string {
  return sidecarsOf(name).part.slice(0, -".part".length);
}

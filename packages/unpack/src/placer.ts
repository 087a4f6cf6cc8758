import { posix } from "node:path";
import { printable, sanitizeFilename } from "@dl/paths-errors";
import type { Member, UnpackOptions } from "./member.js";

const legalEverywhere = (path: string): string =>
  path
    .split("/")
    .map((name) => sanitizeFilename(name, { fallback: "_" }))
    .join("/");

export function tidyName(stored: string): string {
  if (!/(^|\/)\.?(\/|$)/.test(stored)) return stored;
  return stored
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
    .join("/");
}

/** Decides which members are wanted, and where each may go. */
export class MemberPlacer {
  readonly #legalPath: (path: string) => string;

  constructor(private readonly options: UnpackOptions) {
    this.#legalPath = options.legalPath ?? legalEverywhere;
  }

  takes(name: string): boolean {
    return (this.options.takes?.(name) ?? true) && this.#stripped(name) !== "";
  }

  opens(name: string): boolean {
    return this.options.opens?.(name) ?? false;
  }

  /** For a name that it takes or opens. */
  pathOf(name: string): string {
    if (this.opens(name) && !this.takes(name)) return "";
    const wanted = this.#stripped(name);
    const legal = this.#legalPath(wanted);
    const path = (this.options.into ?? "") + legal;
    if (legal !== wanted) this.#note(`${name} cannot have that path here, and becomes ${path}.`);
    return path;
  }

  /** Undefined for one that leads out. */
  link(name: string, stored: string): Member | undefined {
    const path = this.pathOf(name);
    // With `..` only at the start, no link further along can change where it leads.
    const normal = posix.normalize(stored).replace(/(?<=.)\/$/, "");
    const [, climb = "", descent = ""] = /^((?:\.\.(?:\/|$))*)(.*)$/s.exec(normal) ?? [];
    const target = descent === "" || descent === "." ? normal : climb + this.#legalPath(descent);
    const isInside = !posix.isAbsolute(stored) && !/^\.\.(\/|$)/.test(posix.join(posix.dirname(path), target));
    if (isInside) return { kind: "link", name, path, target };
    return void this.leaveOut(name, `a link to ${stored}, which is outside the folder`);
  }

  leaveOut(name: string, what: string): void {
    this.#note(`${name} is left out: it is ${what}.`);
  }

  #stripped(name: string): string {
    const { strip } = this.options;
    return strip ? name.split("/").slice(strip).join("/") : name;
  }

  #note(note: string): void {
    this.options.onNote?.(printable(note));
  }
}

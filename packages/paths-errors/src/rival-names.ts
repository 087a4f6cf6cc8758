// For whoever hands out names: which ones are in each other's way, and what the later one is called.
import { MAX_NAME_BYTES, shorten, splitExtension } from "./filename.js";

// Besides those of `sidecarsOf`, the part writer has spare partials, a brief one, and a staged checkpoint.
const SIDECAR_SUFFIX = /\.part(\.claim|\.dl-new|(\.dl-[23])?(\.state(\.tmp)?)?)$/;

/** `a.tar.gz` and 2 give `a-2.tar.gz`, or `a (2).tar.gz`. The stem is cut if the name would be too long. */
export function numberedName(name: string, number: number, style: "dash" | "paren" = "dash"): string {
  const [stem, extension] = splitExtension(name);
  const ending = (style === "paren" ? ` (${number})` : `-${number}`) + extension;
  return shorten(stem, MAX_NAME_BYTES - ending.length) + ending;
}

/** The path whose download may write or delete a file at this one, if there is such a path. */
export function ownerOfSidecar(path: string): string | undefined {
  const start = path.includes(".part") ? path.search(SIDECAR_SUFFIX) : -1;
  return start < 0 ? undefined : path.slice(0, start);
}

import { printable } from "@dl/paths-errors";
import { folderOf, lastName } from "../paths.js";
import { noFiles } from "../requests.js";
import type { ListedEntry } from "../source.js";

const TAG = /(?<=^|[-._/])(?:UD-)?(?:[IT]?Q\d(?:_[A-Z\d]+)*|B?F(?:16|32)|MXFP4(?:_MOE)?)(?=[-./])/gi;

/** The GGUF files that have a tag in their path, as a whole word and in any case, with all their parts and any projector. */
export function pickQuantisation(entries: readonly ListedEntry[], tag: string, subject: string): ListedEntry[] {
  const models = entries.filter(({ path }) => /\.gguf\b/i.test(path));
  const word = new RegExp(`(^|[-._/])${tag.replaceAll(".", "\\.")}[-./]`, "i");
  let picked = models.filter(({ path }) => word.test(path));
  // A projector for images has a tag of its own, and `UD-Q2_K` is another quantisation than `Q2_K`.
  for (const lookalike of [/mmproj/i, /(^|[-._/])UD-/i]) {
    const rest = picked.filter(({ path }) => !lookalike.test(path));
    if (rest.length > 0) picked = rest;
  }
  if (picked.length > 0) return [...picked, ...projectorFor(picked[0] as ListedEntry, models)];
  const tags = new Set(models.flatMap(({ path }) => path.toUpperCase().match(TAG) ?? []));
  const hint = tags.size > 0 ? `It has ${[...tags].sort().join(", ")}.` : "A tag after a colon picks among GGUF files.";
  throw noFiles(subject, printable(hint));
}

/** A vision model sees nothing without one. As in llama.cpp, it is the nearest in or above its folder, then in bits. */
function projectorFor(model: ListedEntry, all: readonly ListedEntry[]): ListedEntry[] {
  const bitsOf = ({ path }: ListedEntry): number =>
    Number(/\d+/.exec(lastName(path).match(TAG)?.at(-1) ?? "")?.[0] ?? 0);
  const gapOf = (projector: ListedEntry): number => Math.abs(bitsOf(projector) - bitsOf(model));
  if (/mmproj/i.test(model.path)) return [];
  return all
    .filter(({ path }) => /mmproj.*\.gguf$/i.test(path) && model.path.startsWith(folderOf(path)))
    .sort(
      (a, b) => folderOf(b.path).length - folderOf(a.path).length || gapOf(a) - gapOf(b) || (a.path < b.path ? -1 : 1),
    )
    .slice(0, 1);
}

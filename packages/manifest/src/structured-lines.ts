import { posix } from "node:path";
import { printable } from "@dl/paths-errors";
import type { Draft, Format } from "./draft.js";
import { applyOption } from "./formats/line-options.js";

/** A line of a list whose parts are apart already, as a program gives it. */
export interface StructuredLine {
  line: number;
  url: string;
  /** Like `out=`, but a file has this very path, or fails. The caller sees to it that no two lines have the same. */
  path?: string;
  mirrors?: readonly string[];
  /** The values are taken to the letter. */
  options: ReadonlyArray<[name: string, value: string]>;
}

/** The options whose values lose their quotes, or a remark, unless they are quoted. */
const QUOTED = /^(out|dir|include|exclude|members)$/;
const OUTSIDE = /^\/|(^|\/)\.\.(\/|$)/;

export function structuredLines(lines: readonly StructuredLine[]): Format {
  const drafts = lines.map(({ line, url, path, mirrors, options }): Draft => {
    const draft: Draft = { line, url, mirrors };
    for (const [name, value] of options) applyOption(draft, name, value && QUOTED.test(name) ? `"${value}"` : value);
    if (path === undefined) return draft;
    if (draft.out || draft.dir) draft.fault ??= "It has a path, and also out or dir. Give one or the other.";
    if (path === "") draft.fault ??= "Its path is empty.";
    if (OUTSIDE.test(path)) draft.fault ??= printable(`Its path ${path} leads outside the folder.`);
    return Object.assign(draft, { out: posix.normalize(path), isExact: !path.endsWith("/") });
  });
  return { drafts: () => drafts, mayName: () => true, isExact: true };
}

// A path as typed can be read as a series or a folder, or be cut short on a list's line. `…?file=PATH` cannot.
import { unescape as unescapeQuery } from "node:querystring";
import { encodePath } from "./paths.js";

/** The address of exactly one file of a bucket or repository. */
export function fileAddress(root: string, path: string): string {
  return `${root}?file=${encodePath(path)}`;
}

/** The root and the path of such an address. Any other is given back, with no path. */
export function splitFileAddress(address: string): [root: string, path?: string] {
  const [, root, path] =
    /^(hf:\/\/[^?@]+@[^/?]+|(?:az|https?|oci|ollama):\/\/[^?]+|\w+:\/\/[^/?]+)\?file=([\w%./~-]+)$/.exec(address) ?? [];
  return root && path ? [root, unescapeQuery(path)] : [address];
}

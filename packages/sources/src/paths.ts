/** Percent-encodes all but the characters that RFC 3986 leaves unreserved. */
export function encodeName(name: string): string {
  return encodeURIComponent(name).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Keeps the slashes, unless a `.` or `..` between them would be resolved away and so name another file. */
export function encodePath(path: string): string {
  if (/(^|\/)\.\.?(\/|$)/.test(path)) return encodeName(path);
  return /^[\w./-]*$/.test(path) ? path : path.split("/").map(encodeName).join("/");
}

/** One segment of a URL's path as a name. One that is not UTF-8, or would gain a slash, stays encoded and so distinct. */
export function decodeName(segment: string): string {
  try {
    return /%2f/i.test(segment) ? segment : decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

export function decodePath(path: string): string {
  return path.split("/").map(decodeName).join("/");
}

/** The last name in a path, whether or not a slash follows it. */
export function lastName(path: string): string {
  return path.split("/").findLast(Boolean) ?? "";
}

/** All of a path up to and including its last slash. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** `a/b` gives `a` and `a/b`, and the empty path gives none. */
export function ancestorsOf(path: string): string[] {
  const names = path === "" ? [] : path.replace(/\/$/, "").split("/");
  return names.map((_, index) => names.slice(0, index + 1).join("/"));
}

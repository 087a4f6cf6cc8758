import { existsSync, readFileSync } from "node:fs";
import { expandOptionalHome } from "@dl/paths-errors/internal";

/** A setting that is indented under another is named `outer.inner`, as in `s3.addressing_style`. */
export type Section = Record<string, string | undefined>;

/** Reads a file as botocore does, by Python's configparser: names in any case, `:` or `=`, and comments only on a line of their own. */
export function readAwsFile(path: string): (section: string) => Section | undefined {
  const file = expandOptionalHome(path);
  const text = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
  const sections = new Map<string, Section>();
  let section: Section = {};
  let outer: { name: string; indent: number } | undefined;
  for (const line of text.split(/\r\n|\r|\n/)) {
    const [indent, content] = [line.search(/\S/), line.trim()];
    if (content === "" || /^[#;]/.test(content)) continue;
    const title = /^\[(.+)\]/.exec(content)?.[1];
    const at = content.search(/[=:]/);
    const [name, value] = [content.slice(0, at).trim().toLowerCase(), content.slice(at + 1).trim()];
    if (outer && indent > outer.indent) section[`${outer.name}.${name}`] = value;
    else if (title) {
      const key = wordsOf(title).join(" ");
      section = sections.get(key) ?? {};
      sections.set(key, section);
      outer = undefined;
    } else if (at > 0) {
      section[name] = value;
      outer = { name, indent };
    }
  }
  return (name) => (sections.has(name) ? { ...sections.get("DEFAULT"), ...sections.get(name) } : undefined);
}

/** The words of a command, with their quotes taken off. On Windows a backslash is part of a path. */
export function wordsOf(text: string): string[] {
  const isPosix = process.platform !== "win32";
  const piece = isPosix ? /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gs : /()"([^"]*)"|()([^\s"]+)/g;
  const unquoted = (_: string, single = "", double = "", escaped = "", plain = ""): string =>
    single + (isPosix ? double.replace(/\\(["\\])/g, "$1") : double) + escaped + plain;
  return (text.match(new RegExp(`(?:${piece.source})+`, "gs")) ?? []).map((word) => word.replace(piece, unquoted));
}

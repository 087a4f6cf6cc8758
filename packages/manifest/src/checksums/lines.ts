import { type Checksum, parseChecksum } from "@dl/paths-errors";
import { explain } from "../address.js";
import { isComment } from "../text.js";

/** A line of a checksum file. A bare digest has no name. */
export interface ChecksumRecord {
  line: number;
  name: string | undefined;
  checksum: Checksum;
  /** Where the file is, if the line says. */
  url?: string;
}

/** Which lines to know: those of `sha256sum`, with or without `--tag`, or also those that start with the name. */
export type ChecksumForms = "digest first" | "any";

const GNU = /^(?<escaped>\\?)(?:(?<algorithm>[a-z0-9-]{3,8}):)?(?<digest>[0-9a-f]{32,128})(?:\s+\*?(?<name>.*))?$/is;
const BSD = /^(?<escaped>\\?)(?<algorithm>(?:md|sha|blake|rmd)[a-z0-9/-]*) ?\((?<name>.*)\) ?= ?(?<digest>\S+)$/is;
/** A pooch registry, or two cells of a table. */
const NAME_FIRST =
  /^(?<quote>["']?)(?<name>.+?)\k<quote>(?<![\s,;]):?[\s,;]+(?:(?<algorithm>[\w-]{3,8}):)?(?<digest>[0-9a-f]{32,128})(?:\s+(?<url>\w+:\/\/\S+))?$/i;
const GROUPS = /^[0-9A-F]{2,8}( {1,2}[0-9A-F]{2,8})*$/;
/** `gpg --print-md` and `--print-mds`, whose groups of digits may go on below, or start there after a long name. */
const GPG = /^(?:(?<name>.+):)?(?: *(?<algorithm>[A-Z\d]{3,6}) =)?(?<groups>(?:(?:^| {1,2})[0-9A-F]{2,8}){4,})?$/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r" };

interface ChecksumFields {
  escaped?: string;
  algorithm?: string;
  digest?: string;
  name?: string;
  url?: string;
}

/** Whether a text carries its own OpenPGP signature. */
export function isClearsigned(start: Buffer | undefined): boolean {
  return !!start?.includes("-----BEGIN PGP SIGNED MESSAGE-----");
}

export const uncheckedSignature = (label: string): string =>
  `The signature of ${label} was not checked. To check it, give --signed-by with its publisher's key.`;

/** Each digest. Calls `reject` for each other line but blanks, comments and a PGP signature. */
export function* checksumsOf(
  lines: Iterable<string>,
  reject: (line: number, message: string) => void,
  forms: ChecksumForms = "any",
): Generator<ChecksumRecord> {
  for (const { line, fields } of fieldsOf(lines, forms)) {
    const record = recordOf(fields, line);
    if (typeof record === "string") reject(line, record);
    else yield record;
  }
}

/** What each line says, with a digest that gpg has wrapped put together again. */
export function* fieldsOf(
  lines: Iterable<string>,
  forms: ChecksumForms,
): Generator<{ line: number; fields: ChecksumFields }> {
  let line = 0;
  let isSignature = false;
  let open: { line: number; fields: ChecksumFields } | undefined;
  for (const raw of lines) {
    line++;
    const content = raw.trim();
    if (open && (content === "" || GROUPS.test(content))) {
      if (content) open.fields.digest = (open.fields.digest ?? "") + content.replaceAll(" ", "");
      continue;
    }
    if (open) yield open;
    open = undefined;
    const armor = /^-----(BEGIN|END) PGP (SIGNATURE)?/.exec(content);
    if (armor) isSignature = armor[1] === "BEGIN" && !!armor[2];
    if (armor || isSignature || isComment(content) || /^($|;|Hash: )/.test(content)) continue;
    const fields = (GNU.exec(content) ?? BSD.exec(content))?.groups;
    const gpg = !fields && forms === "any" && GPG.exec(content)?.groups;
    if (gpg) open = { line, fields: { ...gpg, digest: gpg.groups?.replaceAll(" ", "") } };
    else yield { line, fields: fields ?? ((forms === "any" && NAME_FIRST.exec(content)?.groups) || {}) };
  }
  if (open) yield open;
}

function recordOf(
  { escaped, algorithm, digest, name: written, url }: ChecksumFields,
  line: number,
): ChecksumRecord | string {
  if (digest === undefined) return "This is not a digest and a file's name.";
  // GNU marks a line whose name is escaped. In any other, a backslash is Windows' separator.
  const name = escaped
    ? written?.replace(/\\(.)/g, (_, code) => ESCAPES[code] ?? code)
    : written?.replaceAll("\\", "/");
  try {
    const checksum = parseChecksum(digest, algorithm);
    // `-` is how the tools name their standard input.
    const record = { line, name: name === "-" ? undefined : name?.replace(/^(\.\/)+/, ""), checksum };
    return url ? { ...record, url } : record;
  } catch (error) {
    return explain(error);
  }
}

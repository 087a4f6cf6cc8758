import { type Checksum, parseChecksum } from "@dl/paths-errors";
import { explain } from "../address.js";
import { linesOf, type Text } from "../text.js";

/** A line of a checksum file. A bare digest has no name. */
export interface ChecksumRecord {
  line: number;
  name: string | undefined;
  checksum: Checksum;
}

const GNU = /^(\\?)(?:([a-z0-9-]{3,8}):)?([0-9a-f]{32,128})(?:\s+\*?(.*))?$/is;
const BSD = /^(\\?)((?:md|sha|blake|rmd)[a-z0-9/-]*) ?\((.*)\) ?= ?(\S+)$/is;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r" };

/** Whether a line has a digest and a file's name, as `sha256sum` and `sha256sum --tag` write them. */
export function isChecksumLine(line: string): boolean {
  const content = line.trim();
  return BSD.test(content) || GNU.exec(content)?.[4] !== undefined;
}

/** Each digest. Calls `reject` for each other line but blanks, comments and a PGP signature. */
export function* checksumsOf(text: Text, reject: (line: number, message: string) => void): Generator<ChecksumRecord> {
  let line = 0;
  let isSignature = false;
  for (const raw of linesOf(text)) {
    line++;
    const content = raw.trim();
    const armor = /^-----(BEGIN|END) PGP (SIGNATURE)?/.exec(content);
    if (armor) isSignature = armor[1] === "BEGIN" && !!armor[2];
    if (armor || isSignature || /^($|[#;]|Hash: )/.test(content)) continue;
    const record = parseLine(content, line);
    if (typeof record === "string") reject(line, record);
    else yield record;
  }
}

function parseLine(content: string, line: number): ChecksumRecord | string {
  const gnu = GNU.exec(content);
  const [, escaped, algorithm, third, fourth] = gnu ?? BSD.exec(content) ?? [];
  const [digest, written] = gnu ? [third, fourth] : [fourth, third];
  if (digest === undefined) return "This is not a digest followed by a file's name.";
  // GNU marks a line whose name is escaped. In any other, a backslash is Windows' separator.
  const name = escaped
    ? written?.replace(/\\(.)/g, (_, code) => ESCAPES[code] ?? code)
    : written?.replaceAll("\\", "/");
  try {
    // OpenSSL 3 calls it SHA2-256.
    const checksum = parseChecksum(digest, algorithm?.replace(/^sha2-/i, "sha"));
    // `-` is how the tools name their standard input.
    return { line, name: name === "-" ? undefined : name?.replace(/^(\.\/)+/, ""), checksum };
  } catch (error) {
    return explain(error);
  }
}

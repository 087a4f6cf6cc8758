import { DownloadError, printable } from "@dl/paths-errors";
import type { ListEntry } from "../entry.js";
import { Namer } from "../names/namer.js";
import { checkRoom } from "../room.js";
import { isObject } from "../tables/json-fields.js";
import { isComment, linesOf, type Text } from "../text.js";
import { type SettingKind, UNPACK_SETTINGS } from "../unpack-settings.js";
import { folderOf, HEADING_KEY, LOCK_VERSION, type LockLine } from "./line.js";

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string" && value !== "";
const areTexts: Test = (value) => Array.isArray(value) && value.every(isText);
const isCount: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const LEADS_OUT = /(^|\/)\.?(\/|$)|(^|[/\\])\.\.([/\\]|$)|\0/;
const isPath: Test = (value) => isText(value) && !LEADS_OUT.test(value as string);

const SETTING_TESTS: Record<SettingKind, Test> = {
  globs: areTexts,
  count: isCount,
  switch: (value) => typeof value === "boolean",
};
const UNPACK_FIELDS = new Map<string, Test>(UNPACK_SETTINGS.map(([name, kind]) => [name, SETTING_TESTS[kind]]));

const FIELDS = new Map<string, Test>([
  ["path", isPath],
  ["size", isCount],
  ["sha256", (value) => typeof value === "string" && /^[\da-f]{64}$/.test(value)],
  ["url", isText],
  ["key", isText],
  ["address", isText],
  ["mirrors", areTexts],
  ["pace", (value) => value === "bulk" || value === "gentle"],
  ["inTorrent", isText],
  ["unpack", (value) => isObject(value) && wrongField(value, UNPACK_FIELDS) === undefined],
  ["memberOf", isText],
  ["partOf", isText],
]);

/** A lock's entries. One that is damaged anywhere is refused whole, since it then pins nobody knows what. */
export function readLock(text: Text): ListEntry[] {
  const entries: ListEntry[] = [];
  const archives = new Map<string, ListEntry>();
  const paths = new Namer({ isExact: true, hasSidecars: false });
  let line = 0;
  let hasHeading = false;
  const refuse = (reason: string): never => {
    throw new DownloadError("validation", printable(`Line ${line} of the lock ${reason}.`), {
      hint: "Restore it, or write it again from its sources with --write-lock.",
    });
  };

  function add(fields: LockLine): void {
    const { path, size, sha256, unpack, memberOf, partOf } = fields;
    if (!unpack && (size === undefined || (sha256 === undefined && partOf === undefined))) {
      refuse("lacks a size or a sha256");
    }
    if (!paths.claimExactly(path)) refuse(`has the path ${path}, which is taken`);
    const ownerPath = memberOf ?? partOf;
    const owner = ownerPath === undefined ? undefined : (archives.get(ownerPath) ?? refuse("has no archive above it"));
    if (owner && memberOf !== undefined) {
      const folder = folderOf(owner.path);
      if (!path.startsWith(folder) || unpack) refuse("is no member of its archive");
      owner.unpack?.pinned?.push({ path: path.slice(folder.length), size: size as number, sha256: sha256 as string });
      return;
    }
    const entry = entryOf(fields, line) ?? refuse("lacks a URL that can be fetched");
    if (owner?.unpack) {
      owner.unpack.parts ??= [];
      owner.unpack.parts.push(entry);
    } else entries.push(entry);
    if (unpack) archives.set(path, entry);
  }

  for (const json of linesOf(text)) {
    checkRoom(++line);
    if (json.trim() === "" || isComment(json)) continue;
    const fields = parse(json) ?? refuse("is not whole JSON");
    if (hasHeading) {
      const wrong = wrongField(fields, FIELDS) ?? ("path" in fields ? undefined : "path");
      if (wrong !== undefined) refuse(`has a "${wrong.slice(0, 40)}" that cannot be used`);
      add(fields as unknown as LockLine);
    } else if (fields[HEADING_KEY] === LOCK_VERSION) hasHeading = true;
    else if (typeof fields[HEADING_KEY] !== "number") refuse("is not its heading");
    else {
      const message = `The lock is not of version ${LOCK_VERSION}, which is the latest that this release reads.`;
      throw new DownloadError("validation", message, { hint: "Upgrade, and try again." });
    }
  }
  return entries;
}

function entryOf(fields: LockLine, line: number): ListEntry | undefined {
  const { path, size, sha256, url = "", key, address, mirrors, pace, inTorrent, unpack } = fields;
  const host = inTorrent !== undefined && url ? "" : URL.parse(url)?.host || undefined;
  if (host === undefined) return undefined;
  const checksum = sha256 === undefined ? undefined : ({ algorithm: "sha256", hex: sha256 } as const);
  const entry: ListEntry = { line, url, host, path, isNamed: true, size, checksum };
  if (key) entry.key = key;
  if (address) entry.address = address;
  if (mirrors) entry.mirrors = mirrors;
  if (pace) entry.pace = pace;
  if (inTorrent) entry.listedAs = inTorrent;
  if (unpack) entry.unpack = { ...unpack, pinned: [] };
  else entry.staysPacked = true;
  return entry;
}

function wrongField(fields: Record<string, unknown>, tests: ReadonlyMap<string, Test>): string | undefined {
  for (const name in fields) if (!tests.get(name)?.(fields[name])) return name;
  return undefined;
}

function parse(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

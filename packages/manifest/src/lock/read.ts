import { DownloadError, printable } from "@dl/paths-errors";
import type { ListEntry } from "../entry.js";
import { Namer } from "../names/namer.js";
import { checkRoom } from "../room.js";
import { isObject } from "../tables/json-fields.js";
import { isComment, linesOf, type Text } from "../text.js";
import { type SettingKind, UNPACK_SETTINGS } from "../unpack-settings.js";
import { END_KEY, folderOf, HEADING_KEY, LOCK_VERSION, type LockLine } from "./line.js";

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string" && value !== "";
const areTexts: Test = (value) => Array.isArray(value) && value.every(isText);
const isCount: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const isSwitch: Test = (value) => typeof value === "boolean";
const isHex =
  (digits: number): Test =>
  (value) =>
    typeof value === "string" && value.length === digits && /^[\da-f]+$/.test(value);
const LEADS_OUT = /(^|\/)\.?(\/|$)|(^|[/\\])\.\.([/\\]|$)|\0/;
const CONFLICT_MARKER = /^(<{7}|={7}|>{7})/;
const isPath: Test = (value) => isText(value) && !LEADS_OUT.test(value as string);

const SETTING_TESTS: Record<SettingKind, Test> = {
  globs: areTexts,
  count: isCount,
  switch: isSwitch,
  encoding: isText,
};
const UNPACK_FIELDS = new Map<string, Test>(UNPACK_SETTINGS.map(([name, kind]) => [name, SETTING_TESTS[kind]]));
const HUB_FIELDS = new Map<string, Test>([
  ["revision", isPath],
  ["blob", isHex(40)],
  ["files", isCount],
]);

const FIELDS = new Map<string, Test>([
  ["path", isPath],
  ["size", isCount],
  ["sha256", isHex(64)],
  ["link", isText],
  ["executable", isSwitch],
  ["url", isText],
  ["key", isText],
  ["address", isText],
  ["mirrors", areTexts],
  ["pace", (value) => value === "bulk" || value === "gentle"],
  ["hub", (value) => isObject(value) && wrongField(value, HUB_FIELDS) === undefined],
  ["needs", (value) => Array.isArray(value) && value.every((need) => isText(need?.path) && isHex(64)(need.sha256))],
  ["inTorrent", isText],
  ["unpack", (value) => isObject(value) && wrongField(value, UNPACK_FIELDS) === undefined],
  ["memberOf", isText],
  ["partOf", isText],
]);

/** A lock's entries. One that is damaged anywhere is refused whole, since it then pins nobody knows what. */
export function readLock(text: Text): { version: number; entries: ListEntry[] } {
  const entries: ListEntry[] = [];
  const archives = new Map<string, ListEntry>();
  const paths = new Namer({ isExact: true, hasSidecars: false });
  let line = 0;
  let version: number | undefined;
  let hasEnded = false;
  const refuse = (reason: string, hint = "Restore it, or write it again from its sources."): never => {
    throw new DownloadError("validation", printable(`Line ${line} of the lock ${reason}.`), { hint });
  };

  function add(fields: LockLine): void {
    const { path, size, sha256, link, unpack, memberOf, partOf } = fields;
    if (link !== undefined) {
      const isOnlyLink = version !== 1 && memberOf !== undefined && (size ?? sha256) === undefined;
      if (!isOnlyLink) refuse('has a "link" that cannot be used');
    } else if (!unpack && (size === undefined || (sha256 === undefined && partOf === undefined))) {
      refuse("lacks a size or a sha256");
    }
    // A zip in volumes has the path of its last.
    if (partOf !== path && !paths.claimExactly(path)) refuse(`has the path ${path}, which is taken`);
    const ownerPath = memberOf ?? partOf;
    const owner = ownerPath === undefined ? undefined : (archives.get(ownerPath) ?? refuse("has no archive above it"));
    if (owner && memberOf !== undefined) {
      const folder = folderOf(owner.path);
      if (!path.startsWith(folder) || unpack) refuse("is no member of its archive");
      if (fields.executable) refuse(`has "executable", which belongs on the line of its archive`);
      const within = path.slice(folder.length);
      if (link !== undefined) owner.unpack?.pinnedLinks?.push({ path: within, link });
      else owner.unpack?.pinned?.push({ path: within, size: size as number, sha256: sha256 as string });
      return;
    }
    const entry = entryOf(fields, line) ?? refuse("lacks a URL that can be fetched");
    if (entry.unpack && version !== 1) entry.unpack.pinnedLinks = [];
    if (owner?.unpack) {
      owner.unpack.parts ??= [];
      owner.unpack.parts.push(entry);
    } else entries.push(entry);
    if (unpack) archives.set(path, entry);
  }

  for (const json of linesOf(text)) {
    checkRoom(++line);
    if (json.trim() === "" || isComment(json)) continue;
    if (CONFLICT_MARKER.test(json))
      refuse("marks a conflict of a merge", "Keep one side's lines, and remove the marks.");
    const fields = parse(json) ?? refuse("is not whole JSON");
    // PowerShell prints a digest in capitals.
    if (typeof fields.sha256 === "string") fields.sha256 = fields.sha256.toLowerCase();
    if (version === undefined)
      version = versionIn(fields) ?? refuse("is not its heading", `Put {"${HEADING_KEY}":${LOCK_VERSION}} above it.`);
    else if (hasEnded) refuse(`is below the one with "${END_KEY}"`, "Move it above that line.");
    else if (fields[END_KEY] === true) hasEnded = true;
    else {
      const wrong = wrongField(fields, FIELDS) ?? ("path" in fields ? undefined : "path");
      if (wrong !== undefined) refuse(`has a "${wrong.slice(0, 40)}" that cannot be used`);
      add(fields as unknown as LockLine);
    }
  }
  if (version === 1 || (version && hasEnded)) return { version, entries };
  return refuse(`is its last, and is not {"${END_KEY}":true}, so the lock was cut short`);
}

function versionIn({ [HEADING_KEY]: version }: Record<string, unknown>): number | undefined {
  if (typeof version !== "number") return undefined;
  if (version === 1 || version === LOCK_VERSION) return version;
  const message = `The lock is of version ${version}, and ${LOCK_VERSION} is the latest that this release reads.`;
  throw new DownloadError("validation", message, { hint: "Upgrade, and try again." });
}

function entryOf(fields: LockLine, line: number): ListEntry | undefined {
  const { path, size, sha256, url = "", key, address, mirrors, pace, executable, hub, inTorrent, unpack } = fields;
  const host = inTorrent !== undefined && url ? "" : URL.parse(url)?.host || undefined;
  if (host === undefined) return undefined;
  const checksum = sha256 === undefined ? undefined : ({ algorithm: "sha256", hex: sha256 } as const);
  const entry: ListEntry = { line, url, host, path, isNamed: true, size, checksum };
  if (key) entry.key = key;
  if (address) entry.address = address;
  if (mirrors) entry.mirrors = mirrors;
  if (pace) entry.pace = pace;
  if (executable) entry.executable = true;
  if (hub) entry.hub = hub;
  if (fields.needs) entry.needs = fields.needs;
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

// The `name=value` options of a line: aria2's, and our own. The list of failures is written with them too.
import {
  basicCredentials,
  type Checksum,
  DownloadError,
  parseChecksum,
  parseNameEncoding,
  printable,
} from "@dl/paths-errors/internal";
import { explain, withoutComment } from "../address.js";
import { strongerOf } from "../checksums/pins.js";
import type { Draft } from "../draft.js";
import type { Unpacking } from "../entry.js";
import type { LineRequest } from "../findings.js";
import { parseSize } from "../tables/size.js";
import { type SettingKind, UNPACK_SETTINGS, type UnpackSettings, unpackSettingsOf } from "../unpack-settings.js";

interface LineDraft extends Draft {
  user?: string;
  password?: string;
}

type Option = (draft: LineDraft, value: string) => void;

/** The digests that an option, or a field of a program's entry, can be named after. */
export const DIGEST_NAMES = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"] as const;

/** aria2's options that say only how to go about a download, and not what it gives or who may see it. */
const TUNING = new RegExp(
  `^(${[
    "gid|split|min-split-size|max-connection-per-server|(stream-piece|uri)-selector|reuse-uri|force-sequential",
    "(allow-)?piece-length(-change)?|(connect-)?timeout|max-(tries|file-not-found|resume-failure-tries|mmap-limit)",
    "retry-wait|lowest-speed-limit|max-(down|up)load-limit|continue|always-resume|conditional-get|remote-time",
    "allow-overwrite|auto-file-renaming|remove-control-file|force-save|save-not-found|check-integrity",
    "realtime-chunk-checksum|(no-)?file-allocation(-limit)?|enable-(mmap|http-keep-alive|http-pipelining)|async-dns",
    "use-head|http-(accept-gzip|auth-challenge|no-cache)|content-disposition-default-utf8|ftp-(pasv|reuse-connection)",
    "bt-(max-peers|request-peer-speed-limit|prioritize-piece|tracker-(connect-)?timeout|tracker-interval)",
  ].join("|")})$`,
);

const OPTIONS = new Map<string, Option>([
  ["out", (draft, value) => (draft.out = unquote(value))],
  ["dir", (draft, value) => (draft.dir = unquote(value))],
  ["size", (draft, value) => (draft.size = parseSize(withoutComment(value)))],
  ["checksum", (draft, value) => addChecksum(draft, parseChecksum(plain(value)))],
  ...DIGEST_NAMES.map((name): [string, Option] => [
    name,
    (draft, value) => addChecksum(draft, parseChecksum(plain(value), name)),
  ]),
  [
    "sidecar",
    (draft, value) => (draft.sidecar = { url: URL.parse(value)?.href ?? refuse("Its sidecar= is not a URL.") }),
  ],
  ["executable", (draft, value) => (draft.executable = isTrue("executable", value) || undefined)],
  ["unusable", (draft, value) => (draft.fault ??= `${printable(value)} Mend that, and remove its unusable= line.`)],
  ["http-user", loginOption("http", "user")],
  ["http-passwd", loginOption("http", "password")],
  ["ftp-user", loginOption("ftp", "user")],
  ["ftp-passwd", loginOption("ftp", "password")],
  ["key", (draft, value) => (draft.key = value)],
  ["header", addHeader],
  ["referer", (draft, value) => addHeader(draft, `Referer: ${value}`)],
  ["user-agent", (draft, value) => addHeader(draft, `User-Agent: ${value}`)],
  ["include", (draft, value) => (draft.include = [...(draft.include ?? []), plain(value)])],
  ["exclude", (draft, value) => (draft.exclude = [...(draft.exclude ?? []), plain(value)])],
  ["follow", (draft, value) => (draft.follow = isTrue("follow", value))],
  ["extract", setExtract],
  ...UNPACK_SETTINGS.map(([setting, kind]) => unpackOption(setting, kind)),
  ["pinned", addPinned],
]);

export const LINE_OPTIONS: readonly string[] = [...OPTIONS.keys()];

export function isOption(name: string): boolean {
  return OPTIONS.has(name);
}

/** These alone are passed over. */
export function isTuning(name: string): boolean {
  return TUNING.test(name);
}

/** An unknown option, or a value that cannot be read, becomes the draft's fault. */
export function applyOption(draft: Draft, name: string, value: string): void {
  try {
    const option = OPTIONS.get(name) ?? refuse(`Its ${name.slice(0, 40)}= is no option that can be obeyed.`);
    if (value !== "") option(draft, value);
    // Most likely a variable that was not set when the list was made.
    else if (/^(checksum|sidecar|md5|sha\d+)$/.test(name)) refuse(`Its ${name}= is empty.`);
    if (value.includes("\ufffd")) draft.fault ??= `Its ${name}= is not UTF-8. Save the list as UTF-8.`;
  } catch (error) {
    draft.fault ??= explain(error);
  }
}

/** The options that read back as this request. */
export function optionsOf(request: LineRequest): string[] {
  const { key, dir, out, checksum, sidecar, size, headers = {}, include = [], exclude = [], unpack, fault } = request;
  const { pinned = [] } = unpack ?? {};
  const each = (name: string, globs: string[]): string[] => globs.map((glob) => `${name}="${glob}"`);
  return [
    dir && `dir=${dir}`,
    out && `out=${out}`,
    key && `key=${key}`,
    // It stands for a digest that was read from it, since it may be mended before the retry.
    sidecar && `sidecar=${sidecar.url}`,
    checksum && (!sidecar || fault) && `checksum=${checksum.algorithm.replace(/^sha/, "sha-")}=${checksum.hex}`,
    size !== undefined && `size=${size}`,
    request.executable && "executable=true",
    ...Object.entries(headers).map(([name, value]) => `header=${name}: ${value}`),
    request.follow && "follow=true",
    ...each("include", include),
    ...each("exclude", exclude),
    (unpack || request.staysPacked) && `extract=${!request.staysPacked}`,
    ...Object.entries(unpackSettingsOf(unpack)).flatMap(([setting, value]) =>
      Array.isArray(value) ? each(optionName(setting), value) : `${optionName(setting)}=${value}`,
    ),
    ...pinned.map((member) => `pinned=${member.sha256} ${member.size} ${member.path}`),
    // Without this, a retry would fetch the file and leave out the detail that could not be read.
    fault && `unusable=${fault}`,
  ].flatMap((option) => option || []);
}

/** aria2 has a login for each protocol, and uses the one for the URL. */
function loginOption(scheme: string, part: "user" | "password"): Option {
  return (draft, value) => {
    if (/^\W*ftp/i.test(draft.url) !== (scheme === "ftp")) return;
    draft[part] = value;
    if (draft.user === undefined) return;
    draft.headers = { ...draft.headers, Authorization: basicCredentials(draft.user, draft.password ?? "") };
  };
}

function addChecksum(draft: Draft, checksum: Checksum): void {
  draft.checksum = strongerOf(draft.checksum, checksum);
}

function addHeader(draft: Draft, header: string): void {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(unquote(header)) ?? [];
  // The text is not shown: it may be a token.
  if (name === undefined || value === undefined) refuse('Its header= is not of the form "Name: value".');
  draft.headers = { ...draft.headers, [name]: value.trim() };
}

function setExtract(draft: Draft, value: string): void {
  if (isTrue("extract", value)) unpackingOf(draft);
  else draft.staysPacked = true;
}

function unpackOption(setting: keyof UnpackSettings, kind: SettingKind): [string, Option] {
  const name = optionName(setting);
  const readers: Record<SettingKind, (value: string, draft: Draft) => unknown> = {
    globs: (value, draft) => [...(draft.unpack?.members ?? []), plain(value)],
    count: countOf,
    encoding: (value) => parseNameEncoding(plain(value)),
    switch: (value) => isTrue(name, value),
  };
  return [name, (draft, value) => Object.assign(unpackingOf(draft), { [setting]: readers[kind](value, draft) })];
}

function optionName(setting: string): string {
  return setting.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

function addPinned(draft: Draft, value: string): void {
  const [, sha256, size, path] = /^([\da-f]{64}) (\d{1,15}) (.+)$/s.exec(value) ?? [];
  if (sha256 === undefined || path === undefined) refuse("Its pinned= is not of the form SHA256 SIZE PATH.");
  const unpack = unpackingOf(draft);
  unpack.pinned ??= [];
  unpack.pinned.push({ path, size: Number(size), sha256 });
}

function unpackingOf(draft: Draft): Unpacking {
  draft.unpack ??= {};
  return draft.unpack;
}

function isTrue(name: string, value: string): boolean {
  if (/^(true|yes|on|1)$/i.test(plain(value))) return true;
  return /^(false|no|off|0)$/i.test(plain(value)) ? false : refuse(`Its ${name}= is neither true nor false.`);
}

function countOf(value: string): number {
  return /^\d{1,3}$/.test(plain(value)) ? Number(plain(value)) : refuse("Its strip= is not a number of folders.");
}

/** Without a remark after it, or the quotes that a shell would need. */
function plain(value: string): string {
  return /^(["'“‘])(.*)["'”’](\s+#.*)?$/s.exec(value)?.[2] ?? withoutComment(value).trim();
}

function unquote(value: string): string {
  return /^"(.*)"$/s.exec(value)?.[1] ?? value;
}

function refuse(message: string): never {
  throw new DownloadError("validation", message);
}

import { basicCredentials, parseChecksum, printable } from "@dl/paths-errors";
import { explain, looksLikeUrl, withoutComment } from "../address.js";
import { type Draft, type Format, withMirrors } from "../draft.js";
import type { Remarks } from "../remarks.js";
import { parseSize } from "../tables/size.js";
import { isComment, linesOf, type Text } from "../text.js";

const PLAIN_LINE = /^https?:[!-~]*[^\s,;]$/;
const OPTION = /^([a-z][\w-]*)\s*=(.*)$/is;
const MISTYPED_OPTION = /^\s+(out|dir|size|checksum|header)[:\s]/i;
const NAMING_LINE = /^[^\S\n]*out\s*=/im;
/** Lines that give a URL with details of its file. Each is strict enough not to be a URL with spaces in it. */
const FIELD_LINES = [
  // BagIt's fetch.txt, whose files are all under data/.
  /^(?<url>\w+:\/\/\S+)\s+(?<size>\d+|-)\s+(?<name>\/?data\/[^\t]+)$/,
  // apt-get --print-uris, which gives 0 for a size that it does not know.
  /^'(?<url>\w+:\/\/\S+)'\s+(?<name>\S+)\s+(?:0|(?<size>\d+))(?:\s+(?<digest>\S+))?$/,
  // The file list of an ESGF download script.
  /^'(?<name>[^']+)' '(?<url>\w+:\/\/\S+)' '(?:MD5|SHA\d+)' '(?<digest>\w+)'$/i,
  /^(?<url>\w+:\/\/\S*[^\s,;|])(?: +(?<size>\d+))? +(?<digest>(?:[\w-]+[:=])?[\da-fA-F]{32,128})$/,
];
const BETWEEN_URLS = /[,;]?(?<!\s)\s+(?=["'<]?\w+:\/\/)/;
const MAX_NAMES_IN_NOTE = 8;

interface LineDraft extends Draft {
  user?: string;
  password?: string;
}

const OPTIONS = new Map<string, (draft: LineDraft, value: string) => void>([
  ["out", (draft, value) => (draft.out = unquote(value))],
  ["dir", (draft, value) => (draft.dir = unquote(value))],
  ["size", (draft, value) => (draft.size = parseSize(withoutComment(value)))],
  ["checksum", (draft, value) => (draft.checksum = parseChecksum(unquote(withoutComment(value).trim())))],
  ["unusable", (draft, value) => (draft.fault ??= `${printable(value)} Mend that, and remove its unusable= line.`)],
  ["http-user", loginOption("http", "user")],
  ["http-passwd", loginOption("http", "password")],
  ["ftp-user", loginOption("ftp", "user")],
  ["ftp-passwd", loginOption("ftp", "password")],
  ["key", (draft, value) => (draft.key = value)],
  ["header", addHeader],
  ["referer", (draft, value) => addHeader(draft, `Referer: ${value}`)],
  ["user-agent", (draft, value) => addHeader(draft, `User-Agent: ${value}`)],
]);

/** One URL a line, with aria2's additions: mirrors after tabs, and indented `name=value` lines under it. */
export function urlLines(text: Text, hasBase: boolean): Format {
  return {
    drafts: (remarks) => readUrlLines(text, remarks, hasBase),
    mayName: () => text.some((run) => run.includes("=") && NAMING_LINE.test(run.toString())),
  };
}

function* readUrlLines(text: Text, remarks: Remarks, hasBase: boolean): Generator<Draft> {
  const ignored = new Set<string>();
  let draft: Draft | undefined;
  let line = 0;
  for (const raw of linesOf(text)) {
    line++;
    // Most lines are a URL and nothing else.
    if (PLAIN_LINE.test(raw)) {
      if (draft) yield draft;
      draft = { line, url: raw };
      continue;
    }
    const content = raw.trim();
    if (content === "" || isComment(content) || content === "@EXPLICIT") continue;
    const [, written, value = ""] = OPTION.exec(content) ?? [];
    const name = written?.toLowerCase() ?? "";
    // With a base, an unindented `dir=x/y` is a path, as partitioned datasets have them.
    const isOption = written && (/^\s/.test(raw) || (!hasBase && OPTIONS.has(name)));
    if (!isOption && draft && !hasBase && MISTYPED_OPTION.test(raw)) {
      draft.fault ??= `Line ${line}, under it, is not of the form name=value.`;
    } else if (!isOption) {
      if (draft) yield draft;
      const drafts = draftsOf(content, line);
      draft = drafts.pop();
      yield* drafts;
    } else if (!draft) remarks.reject(line, `${name}= has no URL above it.`);
    else if (OPTIONS.has(name)) applyOption(draft, name, value.trim());
    else if (ignored.size <= MAX_NAMES_IN_NOTE) ignored.add(name.slice(0, 40));
  }
  if (draft) yield draft;
  const names = [...ignored].map((name, index) => (index < MAX_NAMES_IN_NOTE ? name : "and more"));
  if (names.length > 0) remarks.note("options", () => `Unknown options are ignored: ${names.join(", ")}.`);
}

/** Whether a line is one of the options that only this format has. */
export function isOptionLine(line: string): boolean {
  const name = OPTION.exec(line.trim())?.[1];
  return name !== undefined && OPTIONS.has(name) && /^\s/.test(line);
}

/** Whether a line has a URL and details of its file, as only this format has them. */
export function hasFields(line: string): boolean {
  return FIELD_LINES.some((form) => form.test(line.trim()));
}

function draftsOf(content: string, line: number): Draft[] {
  if (!/\s/.test(content)) return [{ line, url: withoutLastMark(content) }];
  const fields = FIELD_LINES.map((form) => form.exec(content)?.groups).find(Boolean);
  if (fields) {
    const { url = "", size = "", name, digest = "" } = fields;
    // BagIt escapes only these.
    const draft = { line, url, name: name?.replace(/%(25|0A|0D)/g, decodeURIComponent), size: parseSize(size) };
    applyOption(draft, "checksum", digest);
    return [draft];
  }
  const urls = withoutComment(content).trimEnd();
  if (urls.includes("\t")) return [{ line, ...withMirrors(urls.split("\t").filter((each) => each.trim())) }];
  const several = urls.split(BETWEEN_URLS);
  return (several.every(looksLikeUrl) ? several : [urls]).map((url) => ({ line, url: withoutLastMark(url) }));
}

/** A comma or a semicolon after a URL's path parts it from the next, or from an empty cell. */
function withoutLastMark(url: string): string {
  let end = url.length;
  while (url[end - 1] === "," || url[end - 1] === ";") end--;
  return end === url.length || url.includes("?") ? url : url.slice(0, end);
}

/** aria2 has a login for each protocol, and uses the one for the URL. */
function loginOption(scheme: string, part: "user" | "password"): (draft: LineDraft, value: string) => void {
  return (draft, value) => {
    if (/^\W*ftp/i.test(draft.url) !== (scheme === "ftp")) return;
    draft[part] = value;
    if (draft.user === undefined) return;
    draft.headers = { ...draft.headers, Authorization: basicCredentials(draft.user, draft.password ?? "") };
  };
}

function applyOption(draft: Draft, name: string, value: string): void {
  if (value === "") return;
  try {
    OPTIONS.get(name)?.(draft, value);
    if (value.includes("\ufffd")) draft.fault ??= `Its ${name}= is not UTF-8. Save the list as UTF-8.`;
  } catch (error) {
    draft.fault ??= explain(error);
  }
}

function addHeader(draft: Draft, header: string): void {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(unquote(header)) ?? [];
  if (name === undefined || value === undefined) {
    // The text is not shown: it may be a token.
    draft.fault ??= 'Its header= is not of the form "Name: value".';
    return;
  }
  draft.headers = { ...draft.headers, [name]: value.trim() };
}

function unquote(value: string): string {
  return /^"(.*)"$/s.exec(value)?.[1] ?? value;
}

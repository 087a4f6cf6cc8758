import { parseChecksum, printable } from "@dl/paths-errors";
import { explain, withoutComment } from "../address.js";
import { type Draft, type Format, withMirrors } from "../draft.js";
import type { Remarks } from "../remarks.js";
import { linesOf, type Text } from "../text.js";
import { parseSize } from "./size.js";

const OPTION = /^([a-z][\w-]*)\s*=(.*)$/is;
const MISTYPED_OPTION = /^\s+(out|dir|size|checksum|header)[:\s]/i;
const NAMING_LINE = /^[^\S\n]*out\s*=/im;
const MAX_NAMES_IN_NOTE = 8;

const OPTIONS = new Map<string, (draft: Draft, value: string) => void>([
  ["out", (draft, value) => (draft.out = unquote(value))],
  ["dir", (draft, value) => (draft.dir = unquote(value))],
  ["size", (draft, value) => (draft.size = parseSize(withoutComment(value)))],
  ["checksum", setChecksum],
  ["unusable", (draft, value) => (draft.fault ??= `${printable(value)} Mend that, and remove its unusable= line.`)],
  ["header", addHeader],
  ["referer", (draft, value) => addHeader(draft, `Referer: ${value}`)],
  ["user-agent", (draft, value) => addHeader(draft, `User-Agent: ${value}`)],
]);

/** One URL a line, with aria2's additions: mirrors after tabs, and indented `name=value` lines under it. */
export function urlLines(text: Text, hasBase: boolean): Format {
  return {
    drafts: (remarks) => readUrlLines(text, remarks, hasBase),
    mayName: () => text.some((run) => NAMING_LINE.test(run.toString())),
  };
}

function* readUrlLines(text: Text, remarks: Remarks, hasBase: boolean): Generator<Draft> {
  const ignored = new Set<string>();
  let draft: Draft | undefined;
  let line = 0;
  for (const raw of linesOf(text)) {
    line++;
    const content = raw.trim();
    if (content === "" || content.startsWith("#")) continue;
    const [, written, value = ""] = OPTION.exec(content) ?? [];
    const name = written?.toLowerCase() ?? "";
    // With a base, an unindented `dir=x/y` is a path, as partitioned datasets have them.
    const isOption = written && (/^\s/.test(raw) || (!hasBase && OPTIONS.has(name)));
    if (!isOption && draft && !hasBase && MISTYPED_OPTION.test(raw)) {
      draft.fault ??= `Line ${line}, under it, is not of the form name=value.`;
    } else if (!isOption) {
      if (draft) yield draft;
      draft = draftOf(content, line);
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

function draftOf(content: string, line: number): Draft {
  const urls = withoutComment(content);
  if (!urls.includes("\t")) return { line, url: urls };
  return { line, ...withMirrors(urls.split("\t").filter((each) => each.trim())) };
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

function setChecksum(draft: Draft, value: string): void {
  const [, algorithm, digest = ""] = /^(?:([^=:]*)[=:])?(.*)$/s.exec(unquote(withoutComment(value).trim())) ?? [];
  draft.checksum = parseChecksum(digest, algorithm?.trim());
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

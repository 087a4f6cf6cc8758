import { lastNameOf, looksLikeUrl, withoutComment } from "../address.js";
import { type Draft, type Format, withMirrors } from "../draft.js";
import type { Remarks } from "../remarks.js";
import { parseSize } from "../tables/size.js";
import { isComment, linesOf, type Text } from "../text.js";
import { applyOption, isOption, isTuning, LINE_OPTIONS } from "./line-options.js";
import { urlsInProse } from "./prose.js";

const PLAIN_LINE = /^https?:[!-~]*[^\s,;]$/;
const OPTION = /^([a-z][\w-]*)\s*=(.*)$/is;
const MISTYPED_OPTION = new RegExp(`^\\s+(${LINE_OPTIONS.join("|")})([:\\s]|$)`, "i");
/** An option on the line of its address. */
const LAST_OPTION = /(?<!\s)\s+([a-z][a-z\d-]*)=("[^"]*"|'[^']*'|\S+)$/;
const ADDRESS_AND_OPTIONS = /^\w+:[^\s?]+(\s+[a-z][\w-]*=\S+)*$/;
const NAMING_LINE = /(^|\s)out\s*=/i;
/** Lines that give a URL with details of its file. Each is strict enough not to be a URL with spaces in it. */
const FIELD_LINES = [
  // BagIt's fetch.txt, whose files are all under data/.
  /^(?<url>\w+:\/\/\S+)\s+(?<size>\d+|-)\s+(?<name>\/?data\/[^\t]+)$/,
  // apt-get --print-uris, which gives 0 for a size that it does not know.
  /^'(?<url>\w+:\/\/\S+)'\s+(?<name>\S+)\s+(?:0|(?<size>\d+))(?:\s+(?<digest>\S+))?$/,
  // The file list of an ESGF download script.
  /^'(?<name>[^']+)' '(?<url>\w+:\/\/\S+)' '(?:MD5|SHA\d+)?' '(?<digest>\w*)'$/i,
  /^(?<url>\w+:\/\/\S*[^\s,;|])(?: +(?<size>\d+))? +(?<digest>(?:[\w-]+[:=])?[\da-fA-F]{32,128})$/,
];
const MAX_LAST_OPTIONS = 100;
const MAX_NAMES_IN_NOTE = 8;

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
    if (PLAIN_LINE.test(raw) && !raw.includes("://", "https://".length)) {
      if (draft) yield draft;
      draft = { line, url: raw };
      continue;
    }
    const content = raw.trim();
    if (content === "" || isComment(content) || content === "@EXPLICIT") continue;
    const [, written, value = ""] = OPTION.exec(content) ?? [];
    const name = written?.toLowerCase() ?? "";
    // With a base, an unindented `dir=x/y` is a path, as partitioned datasets have them.
    const isUnder = written && (/^\s/.test(raw) || (!hasBase && isOption(name)));
    if (!isUnder && draft && !hasBase && MISTYPED_OPTION.test(raw)) {
      draft.fault ??= `Line ${line}, under it, is not of the form name=value.`;
    } else if (!isUnder) {
      if (draft) yield draft;
      const drafts = draftsOfLine(content, line);
      draft = drafts.pop();
      if (draft && hasMirrorOfOtherName(draft)) {
        remarks.note(
          "tabs",
          () => `URLs with tabs between them are taken as mirrors of one file, first on line ${line}.`,
        );
      }
      yield* drafts;
    } else if (!draft) remarks.reject(line, `${name}= has no URL above it.`);
    else if (!isTuning(name)) applyOption(draft, name, value.trim());
    else if (ignored.size <= MAX_NAMES_IN_NOTE) ignored.add(name.slice(0, 40));
  }
  if (draft) yield draft;
  const names = [...ignored].map((name, index) => (index < MAX_NAMES_IN_NOTE ? name : "and more"));
  if (names.length > 0)
    remarks.note("options", () => `These tuning options of aria2 are ignored: ${names.join(", ")}.`);
}

/** Two cells that were copied from a spreadsheet may well be two files. */
function hasMirrorOfOtherName({ url, mirrors = [] }: Draft): boolean {
  return mirrors.some((mirror) => looksLikeUrl(mirror) && lastNameOf(mirror) !== lastNameOf(url));
}

/** Whether a line is one of the options that only this format has. */
export function isOptionLine(line: string): boolean {
  const name =
    (/^\s/.test(line) && OPTION.exec(line.trim())?.[1]) || /^\w+:[^\s,;|]+ +([a-z][a-z\d-]*)=/.exec(line)?.[1];
  return name !== undefined && isOption(name);
}

/** Whether a line has a URL and details of its file, as only this format has them. */
export function hasFields(line: string): boolean {
  return FIELD_LINES.some((form) => form.test(line.trim()));
}

export function draftsOfLine(content: string, line: number): Draft[] {
  if (!/[\s,;|]/.test(content)) return [{ line, url: content }];
  const fields = FIELD_LINES.map((form) => form.exec(content)?.groups).find(Boolean);
  if (fields) {
    const { url = "", size = "", name, digest = "" } = fields;
    // BagIt escapes only these.
    const draft = { line, url, name: name?.replace(/%(25|0A|0D)/g, decodeURIComponent), size: parseSize(size) };
    if (digest) applyOption(draft, "checksum", digest);
    return [draft];
  }
  let urls = withoutComment(content).trimEnd();
  const options: Array<[name: string, value: string]> = [];
  for (let found = LAST_OPTION.exec(urls); found && options.length < MAX_LAST_OPTIONS; found = LAST_OPTION.exec(urls)) {
    const [, name = "", value = ""] = found;
    // A URL may have spaces in it, so an unknown name is taken for an option only where it could hardly be anything else.
    if (!isOption(name) && !(/^[\w-]+$/.test(value) && ADDRESS_AND_OPTIONS.test(urls.slice(0, found.index)))) break;
    options.unshift([name, value]);
    urls = urls.slice(0, found.index);
  }
  const cells = urls.split("\t").filter((each) => each.trim());
  const found = cells.flatMap((cell) => urlsInProse(cell.trim()));
  const areMirrors = cells.length > 1 && found.length === cells.length;
  const drafts: Draft[] = areMirrors ? [{ line, ...withMirrors(found) }] : found.map((url) => ({ line, url }));
  for (const draft of drafts) for (const [name, value] of options) applyOption(draft, name, value);
  return drafts;
}

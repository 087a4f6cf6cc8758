// A download script, as portals hand them out: its curl and wget commands, or the list inside ESGF's.
import { type ParseArgsConfig, parseArgs } from "node:util";
import { DownloadError } from "@dl/paths-errors";
import { isHostAndPath, looksLikeUrl } from "../address.js";
import type { Draft, Format } from "../draft.js";
import type { Remarks } from "../remarks.js";
import type { Text } from "../text.js";
import { draftsOfSettings, type Setting } from "./curl-config.js";
import { commandsOf, type ShellCommand, UNKNOWN } from "./shell-commands.js";
import { draftsOfLine } from "./url-lines.js";

const ESGF_MARK = "<<EOF--dataset.file.url.chksum_type.chksum";
const PROGRAM = /(?:^!?|[/\\])(curl|wget)2?(?:\.exe)?$/;
const PRINTS = /^(echo|printf)$/;
/** With one of these options, a command only looks at a URL. */
const SAVES_NOTHING = /^(head|spider)$/;
/** With one of these, its files are not those of its URLs. */
const FINDS_URLS = /^(recursive|mirror|input-file|config)$/;
const WHOLLY_UNKNOWN = new RegExp(`^${UNKNOWN}(?!.*(ur[li]|link))\\w*$`, "i");

interface Dialect {
  options: NonNullable<ParseArgsConfig["options"]>;
  /** What curl calls an option, where that differs. */
  inCurl: Readonly<Record<string, string>>;
}

/**
 * `valued` are the options that take a value, each as `x`, `long` or `x:long`. A long one that is missing does no harm
 * unless its value looks like a URL, or is a path with a variable in it.
 */
function optionsOf(valued: string, switches: string): Dialect["options"] {
  const each = (names: string, type: "string" | "boolean"): Array<[string, Dialect["options"][string]]> =>
    names.split(" ").map((name) => {
      const [first = "", long] = name.split(":");
      return [long ?? first, first.length === 1 ? { type, short: first } : { type }];
    });
  return Object.fromEntries([...each(valued, "string"), ...each(switches, "boolean")]);
}

const DIALECTS: Readonly<Record<string, Dialect>> = {
  curl: {
    options: optionsOf(
      "o:output H:header u:user A:user-agent e:referer b:cookie d:data F:form T:upload-file X:request r:range x:proxy K:config c C D E m P Q t U w y Y z url output-dir oauth2-bearer preproxy doh-url cookie-jar netrc-file cacert capath cert key dump-header stderr etag-save etag-compare",
      "O:remote-name I:head g:globoff",
    ),
    inCurl: {},
  },
  wget: {
    options: optionsOf(
      "O:output-document P:directory-prefix U:user-agent i:input-file B:base e:execute a A D I l n o Q R t T w X header referer user password http-user http-password ftp-user ftp-password method post-data post-file load-cookies save-cookies ca-certificate ca-directory certificate private-key output-file append-output",
      "r:recursive m:mirror",
    ),
    inCurl: {
      "output-document": "output",
      "directory-prefix": "output-dir",
      "http-user": "user",
      "ftp-user": "user",
      method: "request",
      "post-data": "data",
      "post-file": "data",
    },
  },
};

export function script(text: Text): Format {
  const isEsgf = text.some((run) => run.includes(ESGF_MARK));
  function* drafts(remarks: Remarks): Generator<Draft> {
    const used = isEsgf ? "its list of files is" : "its curl and wget commands are";
    remarks.note("script", () => `Read as a shell script. Nothing is run, and only ${used} used.`);
    let hasDownloads = false;
    for (const command of commandsOf(text)) {
      const found = isEsgf ? draftsOfEsgf(command) : draftsOf(command);
      hasDownloads ||= found.length > 0;
      const { words, line } = command;
      if (!isEsgf && found.length === 0 && !PRINTS.test(words[0] ?? "") && words.some(holdsUrl))
        remarks.note(
          "other",
          () => `Line ${line} has a URL, but no download that can be read. Such lines are passed over.`,
        );
      yield* found;
    }
    if (hasDownloads) return;
    throw new DownloadError("validation", "The list is a shell script with no download that can be read.", {
      hint: "Give the URLs or the address that it fetches.",
    });
  }
  return { drafts, mayName: () => true };
}

function draftsOfEsgf({ words: [row = ""], line, isQuoted }: ShellCommand): Draft[] {
  return isQuoted && row.startsWith("'") && row.includes("://") ? draftsOfLine(row, line) : [];
}

function holdsUrl(word: string): boolean {
  return word.includes("://");
}

function draftsOf(command: ShellCommand): Draft[] {
  const { words, line, isQuoted, fault } = command;
  const [first = ""] = words;
  // Scripts keep their URLs in here-documents and arrays too.
  if (looksLikeUrl(first) && !/\s/.test(first)) return words.filter(looksLikeUrl).map((url) => checked({ line, url }));
  if (isQuoted || PRINTS.test(first)) return [];
  const start = words.findIndex((word) => PROGRAM.test(word));
  const program = PROGRAM.exec(words[start] ?? "")?.[1];
  if (!program) {
    const isHidden = (first.startsWith(UNKNOWN) || /^(eval|(ba)?sh)$/.test(first)) && words.some(holdsUrl);
    return isHidden
      ? [refused(line, "Its command is in a variable or in quotes. Write it out, with curl or wget.")]
      : [];
  }
  if (fault && (start === 0 || words.some(holdsUrl))) return [refused(line, fault)];

  const groups: Setting[][] = [[]];
  for (const setting of settingsOf(words.slice(start + 1), DIALECTS[program] as Dialect, line)) {
    if (setting.name === "next" || setting.name === ":") groups.push([]);
    else groups.at(-1)?.push(setting);
  }
  const isFed = words.slice(0, start).some((word) => /^(xargs|parallel)$/.test(word));
  if (isFed || groups.flat().some(({ name }) => FINDS_URLS.test(name)))
    return [refused(line, `This ${program} finds its URLs elsewhere. Give that list or folder itself.`)];
  return groups.flatMap((settings) => draftsOfGroup(settings, program === "curl", command));
}

/** The URLs that share their options: all of a command's, or those up to curl's `--next`. */
function draftsOfGroup(settings: Setting[], isCurl: boolean, { line, output, appends }: ShellCommand): Draft[] {
  const count = (names: RegExp): number => settings.filter(({ name }) => names.test(name)).length;
  if (count(SAVES_NOTHING)) return [];
  // Standard output is the file only where no other is named.
  const isPiped = ({ name, value }: Setting): boolean => name === "output" && value === "-";
  const isImplied = isCurl && !count(/^(output$|remote-name)/);
  const named = settings.map((each) => (isPiped(each) ? { ...each, value: output ?? "" } : each));
  if (isImplied && output) named.push({ name: "output", value: output, line });
  const target = named.find(({ name }) => name === "output")?.value;
  const isOneStream = isImplied || !isCurl;
  if (isOneStream && target === "/dev/null") return [];
  if (isOneStream && target && (count(/^url$/) > 1 || (appends && target === output)))
    return [refused(line, "It joins downloads into one file. Give each an output of its own.")];
  return Array.from(draftsOfSettings(named))
    .filter(({ out }) => out !== "/dev/null")
    .map((draft) => checked(target && !isCurl ? { ...draft, dir: undefined } : draft, isCurl && !count(/^globoff$/)));
}

function refused(line: number, fault: string): Draft {
  return { line, url: "", fault };
}

/** A command's options under curl's names, with a `url` for each operand that is one. */
function settingsOf(args: string[], { options, inCurl }: Dialect, line: number): Setting[] {
  const { tokens, values } = parseArgs({ args, options, strict: false, tokens: true });
  const isUrl = (word: string): boolean => looksLikeUrl(word) || isHostAndPath(word) || word.includes(UNKNOWN);
  // A variable beside a URL most likely holds options.
  const hasUrl = tokens.some(
    (token) => token.kind === "positional" && isUrl(token.value) && !WHOLLY_UNKNOWN.test(token.value),
  );
  const password = values.password ?? values["http-password"] ?? values["ftp-password"];
  return tokens.flatMap((token): Setting[] => {
    if (token.kind === "option-terminator") return [];
    const { value = "" } = token;
    if (token.kind === "positional")
      return isUrl(value) && !(hasUrl && WHOLLY_UNKNOWN.test(value)) ? [{ name: "url", value, line }] : [];
    const name = inCurl[token.name] ?? token.name;
    const whole = name === "user" && password !== undefined ? `${value}:${password}` : value;
    const isHeader = /^(header|user|referer|user-agent|cookie|oauth2-bearer)$/.test(name);
    return isHeader && whole.includes(UNKNOWN) ? [] : [{ name, value: whole, line }];
  });
}

/** With `hasRanges`, brackets stand for many URLs, as braces do. */
function checked(draft: Draft, hasRanges = false): Draft {
  const { line, url, out = "", dir = "" } = draft;
  if (url.includes(UNKNOWN)) return refused(line, "Its URL depends on a variable or a command. Write the URL out.");
  if ([out, dir].some((path) => path.includes(UNKNOWN) || path.startsWith("~/"))) {
    return refused(line, "Its output's name depends on a variable or a command. Write the name out.");
  }
  const isPattern = /\{[^{}]*(,|\.\.)[^{}]*\}/.test(url) || (hasRanges && /\[\w+-\w+(:\d+)?\]/.test(url));
  return isPattern
    ? refused(line, "Its URL is a pattern. Give it as an argument, with ranges such as {01..10}.")
    : draft;
}

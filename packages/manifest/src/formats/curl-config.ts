// A file for `curl --config`. Its nth `output` names its nth `url`, and its other options hold for every URL up to a `next`.
import { basicCredentials } from "@dl/paths-errors";
import { looksLikeUrl } from "../address.js";
import type { Draft, Format } from "../draft.js";
import type { Remarks } from "../remarks.js";
import { linesOf, type Text } from "../text.js";
import { applyOption } from "./line-options.js";
import type { SampleLine } from "./sample.js";

const SETTING = /^(?:-([A-Za-z:])|(?:--)?([a-z][\w.-]*))\s*[=:]?\s*(?:"((?:[^"\\]|\\.)*)"?|(\S*))/;
const LONG_NAMES: Record<string, string> = {
  o: "output",
  O: "remote-name",
  H: "header",
  u: "user",
  A: "user-agent",
  e: "referer",
  b: "cookie",
  d: "data",
  F: "form",
  T: "upload-file",
  X: "request",
  ":": "next",
};
const ESCAPES: Record<string, string> = { t: "\t", n: "\n", r: "\r", v: "\v" };

export interface Setting {
  name: string;
  value: string;
  line: number;
}

export function isCurlConfig(sample: readonly SampleLine[]): boolean {
  const hasUrlSetting = sample.some(({ text }) => /^\s*(--)?url(\s*[=:]\s*| +)"?\w+:\/\//.test(text));
  return hasUrlSetting && !sample.some(({ text }) => looksLikeUrl(text));
}

export function curlConfig(text: Text): Format {
  return { drafts: (remarks) => readCurlConfig(text, remarks), mayName: () => true };
}

function* readCurlConfig(text: Text, remarks: Remarks): Generator<Draft> {
  let group: Setting[] = [];
  let line = 0;
  for (const raw of linesOf(text)) {
    line++;
    const content = raw.trim();
    if (content === "" || content.startsWith("#")) continue;
    const [, letter = "", long, quoted, bare = ""] = (!looksLikeUrl(content) && SETTING.exec(content)) || [];
    const name = long ?? LONG_NAMES[letter] ?? letter;
    const value = quoted?.replace(/\\(.)/g, (_, character) => ESCAPES[character] ?? character) ?? bare;
    if (name !== "" && name !== "url" && name !== "output")
      remarks.note("curl", () => "Read as a config file of curl's. Only its URLs, names, headers and logins are used.");
    if (name === "next") {
      yield* draftsOfSettings(group);
      group = [];
    } else group.push(name === "" ? { name: "url", value: content, line } : { name, value, line });
  }
  yield* draftsOfSettings(group);
}

/** The files of options that go together, by their long names. */
export function* draftsOfSettings(group: readonly Setting[]): Generator<Draft> {
  const common: Draft = { line: 0, url: "" };
  for (const setting of group) applySetting(common, setting);
  const outputs = group.filter(({ name }) => name === "output" || name === "remote-name");
  for (const [index, { value: url, line }] of group.filter(({ name }) => name === "url").entries()) {
    yield { ...common, line, url, out: outputs[index]?.value };
  }
}

function applySetting(draft: Draft, { name, value, line }: Setting): void {
  const addHeader = (header: string): void => applyOption(draft, "header", header);
  const [user = "", ...password] = name === "user" ? value.split(":") : [];
  if (name === "header" || name === "referer" || name === "user-agent") applyOption(draft, name, value);
  else if (name === "output-dir") draft.dir = value;
  else if (name === "user") addHeader(`Authorization: ${basicCredentials(user, password.join(":"))}`);
  else if (name === "oauth2-bearer") addHeader(`Authorization: Bearer ${value}`);
  else if (name === "cookie" && value.includes("=")) addHeader(`Cookie: ${value}`);
  else if (/^(data|form|json|upload-file|range|url-query)/.test(name) || (name === "request" && value !== "GET")) {
    draft.fault ??= `The ${name} option, on line ${line}, asks for something other than the file at this URL.`;
  }
}

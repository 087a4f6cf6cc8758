import { isIPv6 } from "node:net";
import { domainToASCII } from "node:url";
import { DownloadError } from "@dl/paths-errors";
import type { Login } from "./login.js";

export interface NetrcEntry extends Login {
  /** The line on which more words follow the password, which may therefore be only its first part. */
  doubtfulLine?: number;
}

// The last four are written by ftp, mail and hosting tools that share the file.
const FIELDS = new Set(["login", "password", "account", "port", "protocol", "method"]);
const WORD = /"((?:[^"\\]|\\.)*)"(?!\S)|\S+/g;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/**
 * The logins of a netrc file by machine name, in the order written. Words that mean nothing are passed
 * over, as curl does. The `default` entry is left out: it would hand a password to whichever host a list or a redirect
 * names.
 */
export function parseNetrc(text: string): Map<string, NetrcEntry[]> {
  const machines = new Map<string, NetrcEntry[]>();
  let entry: NetrcEntry | undefined;
  let firstStrayLine: number | undefined;
  let passwordLine = 0;
  for (const { field, value, line } of fieldsOf(text)) {
    if (field === "machine" || field === "default") entry = { user: "", password: "" };
    if (!entry) firstStrayLine ??= line;
    else if (field === "login") entry.user ||= value;
    else if (field === "password") entry.password ||= value;
    else if (field === "stray" && line === passwordLine) entry.doubtfulLine = line;
    passwordLine = field === "password" ? line : 0;
    if (field !== "machine" || !entry) continue;
    const name = asInUrls(value);
    machines.set(name, machines.get(name) ?? []);
    machines.get(name)?.push(entry);
  }
  if (entry || firstStrayLine === undefined) return machines;
  // The line is not quoted, since it may hold a password.
  throw new DownloadError("validation", `Line ${firstStrayLine} of the netrc file belongs to no "machine".`, {
    hint: 'Write "machine HOST login USER password SECRET", with double quotes round a value that holds spaces.',
  });
}

/** A machine's name, and any port, as a URL spells them. */
function asInUrls(machine: string): string {
  // People paste a site's address where its name belongs.
  const name = machine.toLowerCase().replace(/^\w+:\/\/|\/$/g, "");
  if (isIPv6(name)) return `[${name}]`;
  return /[^ -~]/.test(name) ? name.replace(/^[^:]+/, domainToASCII) : name;
}

function* fieldsOf(text: string): Generator<{ field: string; value: string; line: number }> {
  let awaiting: { field: string; line: number } | undefined;
  let inMacro = false;
  for (const [index, content] of text.split(/\r\n?|\n/).entries()) {
    const line = index + 1;
    inMacro &&= content.trim() !== "";
    if (inMacro) continue;
    for (const [word, quoted] of content.matchAll(WORD)) {
      const field = word.toLowerCase();
      // A password may be any word, so comments and entries start only where a keyword could.
      const isKeywordPlace = awaiting?.line !== line;
      if (isKeywordPlace && word.startsWith("#")) break;
      if (isKeywordPlace && field === "machine") awaiting = { field, line };
      else if (awaiting) {
        yield { ...awaiting, value: quoted?.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? letter) ?? word };
        awaiting = undefined;
      } else if (FIELDS.has(field)) awaiting = { field, line };
      else if (field === "macdef") inMacro = true;
      else yield { field: field === "default" ? field : "stray", value: "", line };
      if (inMacro) break;
    }
  }
}

import { DownloadError } from "@dl/paths-errors";
import type { CreateCookieOptions } from "tough-cookie";
import { isLegalHeaderValue } from "./check-headers.js";

// Domain, subdomains too, path, https only, expiry, name, value. Pasting often turns the tabs into spaces.
const TABBED = /^([^\t]+)\t(true|false)\t(?:([^\t]*)\t)?(true|false)\t([-+\d.e]*)\t([^\t]*)(?:\t([^\t]*))?$/i;
const SPACED = /^(\S+)\s+(true|false)\s+(\S+)\s+(true|false)\s+([-+\d.e]+)\s+(\S+)(?:\s+(\S.*))?$/i;

interface CookieFile {
  cookies: CreateCookieOptions[];
  /** The first that was passed over. */
  strayLine: number | undefined;
}

/**
 * The cookies of a Netscape cookie file, as browsers' extensions, curl and wget write it. Other lines are passed over,
 * as curl does, unless there is nothing else.
 */
export function parseCookieFile(text: string): CookieFile {
  const cookies: CreateCookieOptions[] = [];
  let firstStray: [lineNumber: number, line: string] | undefined;
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim().replace(/^#HttpOnly_/i, "");
    if (line === "" || line.startsWith("#")) continue;
    // A header carries bytes, which Node takes as Latin-1.
    const bytes = Buffer.from(line).toString("latin1");
    const fields = isLegalHeaderValue(bytes) ? (TABBED.exec(bytes) ?? SPACED.exec(bytes)) : null;
    if (!fields) {
      firstStray ??= [index + 1, line];
      continue;
    }
    const [, domain = "", subdomains = "", path, secure = "", seconds, key, value = ""] = fields;
    const expires = new Date(Number(seconds) * 1000);
    cookies.push({
      key: key?.trim(),
      value,
      domain: domain.toLowerCase().replace(/^\.|:\d+$/g, ""),
      hostOnly: subdomains.toLowerCase() === "false",
      path: path?.replace(/^"(.*)"$/, "$1") || "/",
      secure: secure.toLowerCase() === "true",
      // Zero marks a session cookie.
      expires: expires.getTime() > 0 ? expires : "Infinity",
    });
  }
  if (cookies.length === 0 && firstStray) throw invalid(...firstStray);
  return { cookies, strayLine: firstStray?.[0] };
}

function invalid(lineNumber: number, line: string): DownloadError {
  const problem = /^[[{]/.test(line)
    ? "The cookie file is JSON"
    : `Line ${lineNumber} of the cookie file is not a cookie's seven tab-separated fields`;
  return new DownloadError("validation", `${problem}.`, {
    hint: 'Export the cookies in Netscape format ("cookies.txt"). Give "name=value" pairs in a Cookie header instead.',
  });
}

// What a server's replies mean: RFC 959, with RFC 2428 for EPSV and RFC 3659 for SIZE and MDTM.
import { DownloadError, type DownloadErrorCode, printable } from "@dl/paths-errors";
import type { Answer } from "./control.js";

export const isPositive = ({ code }: Answer): boolean => code >= 200 && code < 300;

export const isFarewell = ({ code }: Answer): boolean => code === 0 || code === 421;

export function sizeIn({ text }: Answer): number | undefined {
  const digits = /^213 +(\d{1,15})\s*$/.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** The size that many servers mention as they begin a transfer. */
export const announcedSizeIn = ({ text }: Answer): number =>
  Number(/\((\d{1,15}) bytes\)\.?\s*$/i.exec(text)?.[1] ?? 0);

/** Some servers end a listing with success, and say only in words that it is not the whole folder. */
export const admitsOmission = ({ text }: Answer): boolean => /truncated|failed to|unable to/i.test(text);

/** In ISO form. */
export function timeIn({ text }: Answer): string | undefined {
  const iso = text.replace(/^213 +(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d(?:\.\d+)?)\s*$/, "$1-$2-$3T$4:$5:$6Z");
  return iso !== text && Date.parse(iso) > 0 ? iso : undefined;
}

/** The address in a PASV reply is never used: it is wrong behind NAT, and could send us to another host. */
export function portIn({ text }: Answer): number | undefined {
  const [, high, low] = /^227\b.*?\b(?:\d{1,3}, ?){4}(\d{1,3}), ?(\d{1,3})/s.exec(text) ?? [];
  const port = high ? Number(high) * 256 + Number(low) : Number(/^229\b.*\((\S)\1\1(\d+)\1\)/s.exec(text)?.[2]);
  return port > 0 && port < 65_536 ? port : undefined;
}

/** The folder that a PWD reply names, if paths can be built on it. */
export function folderIn({ text }: Answer): string | undefined {
  return /^257[ -]+"(\/(?:[^"\r\n\0]|"")*)"/.exec(text)?.[1]?.replaceAll('""', '"');
}

/** RFC 2228 and RFC 4217 have codes for it. Other servers say it in words, under 421, 503, 530 or 550. */
export function asksForTls({ code, text }: Answer, step: "login" | "transfer"): boolean {
  // The answer to a transfer may quote its path.
  const isSaid =
    step === "login" ? /ssl|tls|encrypt/i.test(text) || /\bAUTH\b/.test(text) : /\b(ssl|tls) required/i.test(text);
  return [521, 522, 533, 534].includes(code) || (code >= 400 && isSaid);
}

/** The two sides cannot agree on TLS, which asking again will not change. */
export class TlsRefusal extends DownloadError {
  constructor(message: string, hint: string) {
    super("tls", message, { hint });
  }
}

const CROWDED = /too many|maximum|limit|already connected|more than|try (again )?later/i;

const HINTS: Partial<Record<DownloadErrorCode, string>> = {
  auth: "Give the user name and password in the URL, with --user or in a netrc file.",
  not_found: "Check the URL. For a folder, end it with a slash, and give any pattern with --include.",
  forbidden: "Check that this user may read it.",
  rate_limited: "Use fewer connections, or try later.",
};

export interface Circumstances {
  host: string;
  step: "login" | "path" | "other";
  /** The file is known to be there. */
  exists?: boolean;
  /** Left out of the message, if the server repeats them. */
  secrets?: string[];
}

export function refusal(answer: Answer, circumstances: Circumstances): DownloadError {
  const { host, secrets = [] } = circumstances;
  if (answer.code === 0) return new DownloadError("network", `The connection to ${host} ended before it answered.`);
  const line = secrets.reduce((text, secret) => (secret ? text.replaceAll(secret, "***") : text), answer.text);
  const joined = Buffer.from(line.replace(/\s*\n(\d{3}[ -])?\s*/g, " "), "latin1").toString();
  // The reason comes after any banner.
  const quoted = printable(joined.length > 200 ? `${joined.slice(0, 4)}…${joined.slice(-200)}` : joined).replace(
    /\.$/,
    "",
  );
  const code = codeOf(answer, circumstances);
  return new DownloadError(code, `${host} answered "${quoted}".`, { hint: HINTS[code] });
}

function codeOf({ code, text }: Answer, { step, exists }: Circumstances): DownloadErrorCode {
  if (step === "login" && (code === 421 || CROWDED.test(text))) return "rate_limited";
  if (code === 421 && CROWDED.test(text)) return "rate_limited";
  if (code >= 400 && code < 500 && code !== 430) return "network";
  if (step === "login" || code === 530) return "auth";
  if (step !== "path" || code < 550) return "http_client";
  return exists || /denied|permission|not allowed/i.test(text) ? "forbidden" : "not_found";
}

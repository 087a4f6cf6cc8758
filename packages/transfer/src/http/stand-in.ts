import { DownloadError, printable } from "@dl/paths-errors";
import { type Head, header } from "./head.js";

/** What servers send in place of a file, with a status that says all is well. */
export type StandIn = "html" | "metalink" | "lfs-pointer";

/** `markup` is a page only if it is labelled as one. */
export type Likeness = StandIn | "markup";

/** Git LFS's own limit. */
export const POINTER_BYTES = 1024;
const POINTER_START = "version https://git-lfs.github.com/spec/v1";
const PREAMBLE = /^(?:\s+|<\?xml[^>]*>|<!--.*?-->)*/s;
const METALINK_START = /^<(\w+:)?metalink[\s>]/;
const HTML_START = /^<(!doctype html|html[\s>])/i;
/** The longest that those two need. */
const TELLING_LENGTH = 20;
/** The first bytes of white space, a byte order mark, a tag and a pointer. */
const FIRST_BYTES = Buffer.from("\t\n\r \xef<v", "latin1");

const WORDING: Record<StandIn, [what: string, hint: string]> = {
  html: [
    "an HTML page",
    "The link may need a login or may have expired: open it in a browser to see. If the page is what you want, save it as .html or use --allow-html.",
  ],
  metalink: ["a Metalink", "Give its URL as an address to fetch the files that it lists, or save it as .meta4."],
  "lfs-pointer": [
    "a Git LFS pointer",
    "Use the site's download link, not its raw one. If the pointer is what you want, give its checksum.",
  ],
};

export function standInError(standIn: StandIn, { url }: Head, filename: string): DownloadError {
  const [what, hint] = WORDING[standIn];
  const message = `${url.host} sent ${what} instead of ${printable(filename)}.`;
  return Object.assign(new DownloadError("integrity", message, { hint }), { standIn });
}

/** What was sent in place of the file, if that is why a job failed. A page or a Metalink may well list files. */
export function standInOf(error: DownloadError): StandIn | undefined {
  return (error as { standIn?: StandIn }).standIn;
}

export function isLabelledHtml(head: Head): boolean {
  return /^\s*(text\/html|application\/xhtml)/i.test(header(head, "content-type") ?? "");
}

/** What a body that starts so is. Undefined while too little has come to tell. */
export function identify(start: Buffer, isAll: boolean): Likeness | "other" | undefined {
  if (start.length > 0 && !FIRST_BYTES.includes(start[0] as number)) return "other";
  if (POINTER_START.startsWith(start.toString("latin1", 0, POINTER_START.length)) && start.length < POINTER_BYTES) {
    if (!isAll) return undefined;
    return /\noid sha256:[\da-f]{64}\r?\nsize \d+\s*$/.test(start.toString()) ? "lfs-pointer" : "other";
  }
  // Decoding all of a chunk that is not text would cost more than its download.
  const glance = start.length > POINTER_BYTES && identify(start.subarray(0, POINTER_BYTES), false);
  if (glance) return glance;
  const whole = start.toString();
  const text = whole.replace(PREAMBLE, "");
  if (!isAll && (/^(<\?xml|<!--|$)/.test(text) || (text[0] === "<" && text.length < TELLING_LENGTH))) return undefined;
  if (METALINK_START.test(text)) return "metalink";
  if (HTML_START.test(text)) return "html";
  // Scripts label whatever they print as HTML, XML too.
  return /^<([a-z]|!--)/i.test(text) && !/^\s*<\?xml/.test(whole) ? "markup" : "other";
}

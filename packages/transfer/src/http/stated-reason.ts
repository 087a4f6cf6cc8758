import { printable, redactText } from "@dl/paths-errors";
import { isHarmlessHeader } from "../access/credentials.js";
import { loginOf } from "../access/login.js";
import type { HttpRequest } from "./channel.js";
import { type Head, header } from "./head.js";

const LONGEST_REASON = 300;
const SEARCHED_BYTES = 64 * 1024;
/** Shorter pieces of a header or a query are ordinary words and numbers. */
const SHORTEST_SECRET = 5;
const JSON_STRING = /"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})+"/u;
/** Where JSON holds a reason, the most telling first: beside a sentence, `error` or `title` only names the status. */
const REASON_FIELDS = ["(?:error_?)?[Mm]essage|msg", "[Dd]etail|(?:error_)?description", "reason", "[Ee]rrors?|title"];

/** Why the server says that it refused, from a header or a body in JSON, XML or plain text. Safe to show and store. */
export function statedReason(head: Head, body: Buffer, request: HttpRequest): string | undefined {
  const stated =
    header(head, "x-error-message") ??
    reasonIn(body.toString("utf8", 0, SEARCHED_BYTES).trim()) ??
    header(head, "x-ms-error-code");
  if (!stated) return undefined;
  const hidden = secretsOf(request).reduce((text, secret) => text.replaceAll(secret, "***"), stated);
  return printable(redactText(hidden).replace(/\s+/g, " ").slice(0, LONGEST_REASON)).replace(/[.\s]+$/, "");
}

function reasonIn(text: string): string | undefined {
  if (text.startsWith("<")) {
    const fields = ["Code", "Message"].flatMap((name) => new RegExp(`<${name}>([^<]+)`).exec(text)?.[1] ?? []);
    return fields.join(": ").replace(/&(apos|quot|#39|#34);/g, "'") || undefined;
  }
  if (/^[{[]/.test(text)) {
    // It is searched and not parsed, since the reason may be at any depth, and the body cut short.
    const fieldOf = (names: string): string | undefined =>
      new RegExp(String.raw`"(?:${names})"\s*:\s*(?:\[\s*)?(${JSON_STRING.source})`, "u").exec(text)?.[1];
    const quoted = REASON_FIELDS.map(fieldOf).find(Boolean);
    return quoted && JSON.parse(quoted);
  }
  return text.length <= LONGEST_REASON && !/[\0\ufffd]/.test(text) ? text || undefined : undefined;
}

/** Whatever the request held that a server might repeat, longest first. */
function secretsOf({ url, headers }: HttpRequest): string[] {
  const values = Object.entries(headers).flatMap(([name, value]) => (isHarmlessHeader(name) ? [] : value));
  const pieces = [...values, url.search, ...[...url.searchParams].flat()].flatMap((text) => text.split(/[\s=;,&?"]+/));
  const { user, password } = loginOf(headers.authorization) ?? {};
  const secrets = [...pieces.filter(({ length }) => length >= SHORTEST_SECRET), password || user || []].flat();
  return secrets.sort((a, b) => b.length - a.length);
}

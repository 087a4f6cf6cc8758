import { basicCredentials } from "@dl/paths-errors";
import { RpcError } from "../rpc/rpc-error.js";
import type { Aria2Options } from "./options.js";

type Headers = Readonly<Record<string, string>>;

/** Extensions copy the browser's whole request. These described that one exchange, and would spoil ours. */
const OF_ONE_EXCHANGE =
  /^(:.*|host|connection|keep-alive|te|upgrade|expect|transfer-encoding|content-length|accept-encoding|range|if-.*|proxy-.*)$/;

/** The options that stand for one header each, under the header's name. */
const NAMED = ["referer", "user-agent"];

export function changesHeaders(options: Aria2Options): boolean {
  return ["header", "http-user", "ftp-user", ...NAMED].some((name) => options[name] !== undefined);
}

/** The headers that aria2's options describe, by lower-case name. A line of `header` wins over any other option. */
export function headersFrom(options: Aria2Options, url = ""): Headers {
  const scheme = /^ftp/i.test(url) ? "ftp" : "http";
  const { referer, [`${scheme}-user`]: user, [`${scheme}-passwd`]: password = "" } = options;
  const headers = new Map([
    ["referer", referer === "*" ? withoutCredentials(url) : referer],
    ["user-agent", options["user-agent"]],
    ["authorization", user && basicCredentials(user, password)],
    ...parseLines(options.header ?? ""),
  ]);
  return Object.fromEntries([...headers].flatMap(([name, value]) => (value ? [[name, asBytes(value)]] : [])));
}

/** The reverse, for `getOption`. */
export function optionsFrom(headers: Headers = {}): Aria2Options {
  const options: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    if (NAMED.includes(name.toLowerCase())) options[name.toLowerCase()] = value;
    else options.header = `${options.header ?? ""}${name}: ${value}\n`;
  }
  return options;
}

function parseLines(text: string): Map<string, string> {
  const headers = new Map<string, string>();
  for (const [index, line] of text.split("\n").entries()) {
    if (!line.trim()) continue;
    const colon = line.indexOf(":", 1);
    // The line is not quoted: it may be a cookie.
    if (colon < 0) throw new RpcError(`Line ${index + 1} of the option header is not written as "Name: value".`);
    const name = line.slice(0, colon).trim().toLowerCase();
    const value = line.slice(colon + 1).trim();
    if (!value || OF_ONE_EXCHANGE.test(name)) continue;
    const earlier = headers.get(name);
    headers.set(name, earlier ? `${earlier}${name === "cookie" ? ";" : ","} ${value}` : value);
  }
  return headers;
}

function withoutCredentials(url: string): string | undefined {
  return URL.canParse(url) ? Object.assign(new URL(url), { username: "", password: "", hash: "" }).href : undefined;
}

/** A header value is a string of bytes. Text beyond Latin-1, as in some cookies, travels as UTF-8. */
function asBytes(value: string): string {
  return /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString("latin1") : value;
}

import { readFileSync } from "node:fs";
import {
  DownloadError,
  isCredentialHeader,
  originOf,
  printable,
  redactUrl,
  TRANSPORT_SCHEMES,
  transportOf,
} from "@dl/paths-errors/internal";
import { checkHeaders } from "./check-headers.js";
import { endpointOf } from "./endpoint.js";
import { basicAuthorization, loginIn } from "./login.js";
import { type NetrcEntry, parseNetrc } from "./netrc.js";
import type { AccessOptions } from "./options.js";

export type HeaderMap = Record<string, string>;

interface Credentials {
  headersFor(url: URL, listed: URL, jobHeaders?: Readonly<HeaderMap>, authorized?: Readonly<HeaderMap>): HeaderMap;
  hasLogin(url: URL): boolean;
  loginAdvice(url: URL): string | undefined;
}

interface HostRule {
  headers: Readonly<HeaderMap>;
  /** The user wrote this very origin, scheme included. */
  isExact: boolean;
}

/** Decides which headers go where. Later sources win: netrc, `hostHeaders`, the URL's login, `authorize`, the job's. */
export function createCredentials({
  hostHeaders = {},
  netrc = "",
  unusedNetrcFile,
  userAgent = "dl-transfer",
}: AccessOptions): Credentials {
  checkHeaders({ "user-agent": userAgent });
  const rulesByOrigin = indexByOrigin(hostHeaders);
  const inUse = parseNetrc(netrc);
  let unused: typeof inUse | undefined;

  function rulesFor(url: URL): readonly HostRule[] {
    return (rulesByOrigin.size > 0 && rulesByOrigin.get(originOf(url))) || [];
  }

  function netrcLogin(url: URL, user?: string, machines = inUse): NetrcEntry | undefined {
    if (machines.size === 0) return undefined;
    const logins = machines.get(endpointOf(url).authority) ?? machines.get(url.hostname);
    return logins?.find((login) => (user === undefined ? login.user || login.password : login.user === user));
  }

  return {
    headersFor(url, listed, jobHeaders, authorized) {
      const headers: HeaderMap = { "user-agent": userAgent, accept: "*/*" };
      const isHome = url.host === listed.host && (url.protocol === listed.protocol || url.protocol === "https:");
      // Someone who listed an https URL has not agreed to send secrets in clear wherever it redirects.
      const isDowngrade = listed.protocol === "https:" && url.protocol === "http:";
      const given = loginIn(url) ?? (isHome ? loginIn(listed) : undefined);
      const stored = isDowngrade ? undefined : netrcLogin(url, given?.user);

      if (stored) headers.authorization = basicAuthorization(stored);
      for (const rule of rulesFor(url)) copy(rule.headers, headers, rule.isExact || !isDowngrade);
      if (given) headers.authorization = basicAuthorization(given.password ? given : (stored ?? given));
      if (authorized) copy(authorized, headers, true);
      if (jobHeaders) copy(jobHeaders, headers, isHome);
      return headers;
    },
    loginAdvice(url) {
      unused ??= unusedNetrcFile ? machinesIn(unusedNetrcFile) : new Map();
      if (netrcLogin(url, undefined, unused))
        return printable(`${unusedNetrcFile} has a login for ${url.hostname}. Add --netrc to use it.`);
      const line = netrcLogin(url)?.doubtfulLine;
      return line
        ? `Words follow the password on line ${line} of the netrc file. If they are part of it, put it in double quotes.`
        : undefined;
    },
    hasLogin: (url) =>
      netrcLogin(url) !== undefined || rulesFor(url).some((rule) => Object.keys(rule.headers).some(isCredentialHeader)),
  };
}

/** None if the file is missing or malformed, since nobody has asked for it. */
function machinesIn(file: string): Map<string, NetrcEntry[]> {
  try {
    return parseNetrc(readFileSync(file, "utf8"));
  } catch {
    return new Map();
  }
}

/** Whether a header, named in lower case, may go to any server. Any other may be a secret, whatever it is called. */
export function isHarmlessHeader(name: string): boolean {
  return /^(accept(-language|-encoding|-charset)?|user-agent|referer|cache-control|pragma|dnt|sec-(ch|fetch)-.*)$/.test(
    name,
  );
}

function copy(from: Readonly<HeaderMap>, to: HeaderMap, isTrusted: boolean): void {
  for (const [given, value] of Object.entries(from)) {
    const name = given.toLowerCase();
    if (isTrusted || isHarmlessHeader(name)) to[name] = value;
  }
}

/** A bare host stands for every scheme, and an http origin for its upgrade to https too. Exact rules come last. */
function indexByOrigin(hostHeaders: NonNullable<AccessOptions["hostHeaders"]>): Map<string, HostRule[]> {
  const rulesByOrigin = new Map<string, HostRule[]>();
  const add = (url: URL, rule: HostRule): void => {
    const rules = rulesByOrigin.get(originOf(url)) ?? [];
    rulesByOrigin.set(originOf(url), rule.isExact ? [...rules, rule] : [rule, ...rules]);
  };
  for (const [key, headers] of Object.entries(hostHeaders)) {
    checkHeaders(headers);
    const isOrigin = transportOf(key) !== undefined;
    const url = URL.parse(isOrigin ? key : `http://${key}`);
    if (!url || url.href.replace(/\/$/, "") !== originOf(url) || url.hostname.includes("*")) {
      throw new DownloadError("validation", `Headers are given for "${redactUrl(key)}", which is not a host.`, {
        hint: "Name it as example.com, example.com:8443 or https://example.com.",
      });
    }
    if (isOrigin) add(url, { headers, isExact: true });
    const others = isOrigin ? (url.protocol === "http:" ? ["https"] : []) : TRANSPORT_SCHEMES;
    for (const scheme of others) add(new URL(`${scheme}://${isOrigin ? url.host : key}`), { headers, isExact: false });
  }
  return rulesByOrigin;
}

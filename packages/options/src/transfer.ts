import { isCredentialHeader } from "@dl/paths-errors";
import { parseRate, type Rate } from "@dl/token-bucket";
import {
  type Args,
  type Flag,
  inGroup,
  integerFlag,
  listFlag,
  overRpc,
  parseInteger,
  switchFlag,
  textFlag,
  usageError,
  valueFlag,
} from "./flag.js";
import { parseHost } from "./host.js";

export interface HostLimit {
  rate?: Rate;
  connections?: number;
}

/** The engine lowers its own default where the limit on open files is low. */
export const DEFAULT_MAX_CONNECTIONS = 256;
/** The most that an ordinary host gets under `auto`. */
export const AUTO_CONNECTIONS = 32;
const CONNECTIONS = { min: 1, max: 1024 };
// Timers overflow a little past 24 days.
const MAX_TIMEOUT_SECONDS = 86_400;

/** Flags whose default is the engine's: help shows it, and the value stays undefined. */
const showing = <F extends Flag<unknown>>(defaultText: string | number, flag: F): F => ({
  ...flag,
  defaultText: `${defaultText}`,
});

const limitFlags = inGroup("Limits", {
  rate: showing(
    "off",
    valueFlag("RATE", 'Bytes a second from each host: 512k, 2m, or "08:00,512k 18:00,off"', parseRate),
  ),
  totalRate: overRpc(
    "max-overall-download-limit",
    valueFlag("RATE", "Bytes a second from all hosts together", parseRate),
  ),
  perHostConcurrency: overRpc(
    "max-connection-per-server",
    valueFlag("N", "Connections to each host, or auto for as many as add speed", parseConnections),
  ),
  maxConnections: showing(
    `${DEFAULT_MAX_CONNECTIONS}, or what the limit on open files allows`,
    integerFlag("N", "Connections in all", CONNECTIONS),
  ),
  requestsPerSecond: valueFlag("N", "Requests a second to each host; may be a fraction", parseAmount),
  hostLimit: listFlag("HOST=RATE[,CONNECTIONS]", "Other limits for one host", parseHostLimit),
  timeout: overRpc(
    "timeout",
    showing(30, valueFlag("SECONDS", "How long to wait for a response's headers", parseTimeout)),
  ),
  retries: overRpc("max-tries", showing(5, integerFlag("N", "Failures in a row that a file may have", { min: 0 }))),
  pipeline: showing(
    "HTTP/2 streams, unless a rate or a number of connections is given",
    integerFlag("N", "Requests in flight on each connection, for small files", { min: 1, max: 256 }),
  ),
  threads: showing(
    "the cores, up to 8, once one is busy",
    integerFlag("N", "Threads for connections, hashing and writing", { min: 1, max: 64 }),
  ),
});

/** As a default, a credential with no host of its own would go to whichever site the next command names. */
const unbound = <T>(isSecret: (text: string) => boolean, flag: Flag<T>): Flag<T> => ({
  ...flag,
  whyNoDefault: (text) =>
    isSecret(text) ? 'Give it its host, as in "header-for": ["HOST=NAME: VALUE"], or use "netrc": true.' : undefined,
});

/** What an item can carry with it. */
export const headerFlags = inGroup("Access", {
  header: unbound(
    (text) => text.startsWith("@") || isCredentialHeader(text.split(":")[0] ?? ""),
    listFlag("'NAME: VALUE'", "A request header, or @FILE with one on each line"),
  ),
  user: unbound(() => true, textFlag("NAME:PASSWORD", "Basic authentication")),
  referer: textFlag("URL", "The Referer header"),
});

const accessFlags = inGroup("Access", {
  ...headerFlags,
  headerFor: unbound(
    (text) => !text.includes("="),
    listFlag("HOST", "Send --header and --user to this host only; HOST='NAME: VALUE' gives a host its own"),
  ),
  tokenCommand: {
    ...listFlag(
      "[HOST=]COMMAND",
      "A shell command that prints a bearer token; it is run again when that is refused",
      parseTokenCommand,
    ),
    whyNoDefault: (text: string) =>
      parseTokenCommand(text).scope ? undefined : 'Give it its host, as in "HOST=COMMAND".',
  },
  netrc: switchFlag("Take passwords from ~/.netrc"),
  netrcFile: textFlag("FILE", "Take passwords from this netrc file"),
  cookies: textFlag("FILE", "Cookies in Netscape format, as browsers export them"),
  userAgent: textFlag("TEXT", "The User-Agent header"),
  proxy: valueFlag("URL", "An http, https or socks5 proxy, or off; by default HTTPS_PROXY and the like", parseProxy),
  cacert: textFlag("FILE", "More certificates to trust, as PEM"),
});

type TransferFlags = typeof limitFlags & typeof accessFlags;
export type TransferArgs = Args<TransferFlags>;

/** Every flag that shapes a transfer. The app says, for help, what `--per-host-concurrency` defaults to. */
export function transferFlags(defaultConnections: string): TransferFlags {
  const perHostConcurrency = showing(defaultConnections, limitFlags.perHostConcurrency);
  return { ...limitFlags, perHostConcurrency, ...accessFlags };
}

function parseConnections(text: string): number | "auto" {
  return text.trim().toLowerCase() === "auto" ? "auto" : parseInteger(text, CONNECTIONS);
}

function parseAmount(text: string): number {
  if (/^(\d{1,9}(\.\d+)?|\.\d+)$/.test(text)) return Number(text);
  throw usageError(`"${text}" is not a number from 0 up.`);
}

function parseTimeout(text: string): number {
  const seconds = parseAmount(text.replace(/(?<=\d)s$/, ""));
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw usageError(`Give more than 0 seconds, and at most ${MAX_TIMEOUT_SECONDS}.`);
}

function parseProxy(text: string): string | false {
  return text === "" || text === "off" ? false : text;
}

/** A host has a dot or a port, unlike the variable in `NAME=VALUE COMMAND`. */
function parseTokenCommand(text: string): { scope: string | undefined; command: string } {
  const [, given, command = text] = /^(localhost|[\w[-]*[.:][\w.:/[\]-]+)=(.*)$/s.exec(text) ?? [];
  if (command.trim() === "") throw usageError("The command is empty.");
  return { scope: given && parseHost(given).scope, command };
}

function parseHostLimit(text: string): [host: string, limit: HostLimit] {
  // A comma straight after a time belongs to a timetable.
  const [, host, rate, connections] = /^([^=]+)=(.*?)(?:(?<!\d:\d\d),\s*([^,\s]*))?$/.exec(text) ?? [];
  if (host === undefined || !(rate || connections)) {
    throw usageError("Give a host and its limits.", "For example, example.com=512k,2 or example.com=,2.");
  }
  const limit: HostLimit = {};
  if (rate) limit.rate = parseRate(rate);
  if (connections) limit.connections = parseInteger(connections, CONNECTIONS);
  return [parseHost(host).host, limit];
}

import { isIP, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { DownloadError, printable } from "@dl/paths-errors";

const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"];
const EVERY_ADDRESS = ["0.0.0.0", "[::]"];

export interface ReachOptions {
  /** An address or name of this machine; `0.0.0.0` or `::` for all. Default: 127.0.0.1 and ::1. */
  listen?: string;
  /** The names that requests may call this server by, besides `localhost` and its addresses. */
  allowHosts?: readonly string[];
}

/** Who can get at the server, and by what names. Hosts are written as in a URL. */
export interface Reach {
  /** What to bind, unless that is both loopback addresses. */
  address: string | undefined;
  isLoopback: boolean;
  /** Other machines can call, directly or through a proxy. */
  isExposed: boolean;
  /** Takes a Host header. Any port will do, so that a tunnel or a container's port mapping works. */
  answersTo(host: string): boolean;
  /** Where this machine finds the server. */
  localHost: string;
  /** Where others do. */
  otherHosts: string[];
}

export function reachOf({ listen, allowHosts = [] }: ReachOptions): Reach {
  const own = listen === undefined ? "localhost" : parseHost(listen, "Give an address such as 0.0.0.0, with no port.");
  const allowed = allowHosts.map((name) => parseHost(withoutPort(name), "Give a name such as nas.example.com."));
  const names = new Set([...LOOPBACK_HOSTS, own, ...allowed]);
  const isLoopback = LOOPBACK_HOSTS.includes(own) || /^127(\.\d+){3}$/.test(own);
  const isEverywhere = EVERY_ADDRESS.includes(own);
  return {
    address: own === "localhost" ? undefined : withoutBrackets(own),
    isLoopback,
    isExposed: !isLoopback || allowed.length > 0,
    // A web site can point its own name at this machine, but it cannot make a browser send another as Host.
    answersTo(header) {
      const host = withoutPort(header).toLowerCase();
      return names.has(host) || (!isLoopback && isIP(withoutBrackets(host)) > 0);
    },
    localHost: isEverywhere || own === "localhost" ? "127.0.0.1" : own,
    // Behind a proxy, the scheme, port and path are not ours to know.
    otherHosts: isLoopback ? [] : [...allowed, ...(isEverywhere ? networkAddresses() : [own])],
  };
}

function parseHost(text: string, hint: string): string {
  const host = isIPv6(text) ? `[${text}]` : text.trim();
  const url = /^(\[.*\]|[^:/*@?#]+)$/.test(host) ? URL.parse(`http://${host}`) : null;
  if (url) return url.hostname;
  throw new DownloadError("validation", `"${printable(text)}" is not a host's name or address.`, { hint });
}

function networkAddresses(): string[] {
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal, family }) => !internal && family === "IPv4")
    .map(({ address }) => address);
}

const withoutPort = (host: string): string => (isIPv6(host) ? host : host.replace(/:\d+$/, ""));
const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

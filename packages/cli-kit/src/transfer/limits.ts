import { DEFAULT_MAX_CONNECTIONS } from "@dl/options";
import { formatSpeed } from "@dl/progress";
import { describeRate, type Rate, scaleRate } from "@dl/token-bucket";
import type { HostLimit } from "@dl/transfer";
import { plural } from "../output/text.js";
import type { EngineOptions } from "./settings.js";

/** The limits of a run, one on each line, for a dry run. */
export function describeLimits(options: EngineOptions): string[] {
  const { totalRate = 0, requestsPerSecond, hostLimits = {}, pipeline = 1 } = options;
  const requests = requestsPerSecond ? `; ${plural(Number(requestsPerSecond.toPrecision(3)), "request")} a second` : "";
  return [
    `Each host: ${describeBudget(options.rate ?? 0, options.connectionsPerHost)}${requests}`,
    ...Object.keys(hostLimits).map((host) => {
      const { rate, connections } = limitsOfHost(options, host);
      return `Host ${host}: ${describeBudget(rate, connections)}${requests}`;
    }),
    `All hosts: ${describeBudget(totalRate, options.maxConnections ?? DEFAULT_MAX_CONNECTIONS)}`,
    ...(pipeline > 1 ? [`Each connection: up to ${pipeline} requests in flight`] : []),
  ];
}

const describeBudget = (rate: Rate, connections: number): string =>
  `rate ${describeRate(rate, formatSpeed)}; ${plural(connections, "connection")}`;

/** What `host` is held to. An override without a port applies to each of its ports. */
export function limitsOfHost(options: EngineOptions, host: string): Required<HostLimit> {
  const { hostLimits = {} } = options;
  const own = hostLimits[host] ?? hostLimits[host.replace(/:\d+$/, "")];
  return { rate: own?.rate ?? options.rate ?? 0, connections: own?.connections ?? options.connectionsPerHost };
}

/** One of `shares` equal parts of every limit, with at least one connection. */
export function shareLimits(options: EngineOptions, shares: number): EngineOptions {
  const shareRate = (rate: Rate | undefined): Rate | undefined => rate && scaleRate(rate, 1 / shares);
  const shareConnections = (count: number): number => Math.max(1, Math.floor(count / shares));
  const hostLimits = Object.entries(options.hostLimits ?? {}).map(([host, { rate, connections }]) => [
    host,
    { rate: shareRate(rate), connections: connections && shareConnections(connections) },
  ]);
  return {
    ...options,
    rate: shareRate(options.rate),
    totalRate: shareRate(options.totalRate),
    requestsPerSecond: options.requestsPerSecond && options.requestsPerSecond / shares,
    connectionsPerHost: shareConnections(options.connectionsPerHost),
    maxConnections: shareConnections(options.maxConnections ?? DEFAULT_MAX_CONNECTIONS),
    hostLimits: Object.fromEntries(hostLimits),
  };
}

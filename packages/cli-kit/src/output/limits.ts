import { DEFAULT_MAX_CONNECTIONS } from "@dl/options/internal";
import { formatSpeed, plural } from "@dl/progress/internal";
import type { EngineOptions } from "@dl/resolve/internal";
import { describeRate, type Rate } from "@dl/token-bucket";
import type { HostLimit } from "@dl/transfer";

type HeldLimits = EngineOptions & { connectionsPerHost: number };

/** The limits of a run, one on each line, for a dry run. `usual` names the hosts that have none of their own. */
export function describeLimits(options: HeldLimits, usual = "Each host"): string[] {
  const { totalRate = 0, requestsPerSecond, hostLimits = {}, pipeline = 1 } = options;
  const requests = requestsPerSecond ? `; ${plural(Number(requestsPerSecond.toPrecision(3)), "request")} a second` : "";
  return [
    `${usual}: ${describeBudget(options.rate ?? 0, options.connectionsPerHost)}${requests}`,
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
export function limitsOfHost(options: HeldLimits, host: string): Required<HostLimit> {
  const { hostLimits = {} } = options;
  const own = hostLimits[host] ?? hostLimits[host.replace(/:\d+$/, "")];
  return { rate: own?.rate ?? options.rate ?? 0, connections: own?.connections ?? options.connectionsPerHost };
}

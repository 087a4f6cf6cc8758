import type { QueueItem } from "@dl/queue-store";
import type { HostLimit, Limits } from "@dl/transfer";

/**
 * Gives a bulk service the connections that it expects. Its files are behind redirects to hosts that nobody can name
 * beforehand, so its number becomes the default, and the host of every other item is held to the usual one.
 */
export function widenedLimits(limits: Limits, waiting: readonly QueueItem[]): Limits {
  const { connectionsPerHost: usual = 0, hostLimits: own = {} } = limits;
  const widest = waiting.reduce((most, { listedBy }) => Math.max(most, listedBy?.hostConnections ?? 0), 0);
  if (usual === 0 || widest <= usual) return { connectionsPerHost: limits.connectionsPerHost, hostLimits: own };
  const hostLimits: Record<string, HostLimit> = { ...own };
  for (const { url, mirrors = [], listedBy } of waiting) {
    for (const each of listedBy?.hostConnections ? [] : [url, ...mirrors]) {
      const { host = "", hostname = "" } = URL.parse(each) ?? {};
      const given = own[host] ?? own[hostname];
      hostLimits[host] = { ...given, connections: given?.connections ?? usual };
    }
  }
  return { connectionsPerHost: widest, hostLimits };
}

import type { QueueItem } from "@dl/queue-store";
import type { HostLimit, Limits } from "@dl/transfer";

const WEB_FOLDER = /^https?:[^?#]*\/([?#]|$)/i;
const WEB_FOLDER_CONNECTIONS = 2;

/**
 * Gives a bulk service the connections that it expects, and a web folder's host a polite few. A service's files are
 * behind redirects to hosts that nobody can name beforehand, so its number becomes the default, and the host of every
 * other item is held to the usual one.
 */
export function widenedLimits(limits: Limits, waiting: readonly QueueItem[]): Limits {
  const { connectionsPerHost: usual = 0, hostLimits: own = {} } = limits;
  const widest = waiting.reduce((most, { listedBy }) => Math.max(most, listedBy?.hostConnections ?? 0), usual);
  if (usual === 0) return { connectionsPerHost: limits.connectionsPerHost, hostLimits: own };
  const hostLimits: Record<string, HostLimit> = { ...own };
  function hold(url: string, most: number): void {
    const { host = "", hostname = "" } = URL.parse(url) ?? {};
    const given = own[host] ?? own[hostname];
    const connections = given?.connections ?? Math.min(most, usual, hostLimits[host]?.connections ?? usual);
    hostLimits[host] = { ...given, connections };
  }
  for (const { url, mirrors = [], listedBy } of waiting) {
    if (listedBy?.hostConnections) continue;
    if (listedBy && WEB_FOLDER.test(listedBy.address)) hold(url, WEB_FOLDER_CONNECTIONS);
    else if (widest > usual) for (const each of [url, ...mirrors]) hold(each, usual);
  }
  return { connectionsPerHost: widest, hostLimits };
}

import net from "node:net";
import { lookUp as lookUpHere } from "./lookup.js";
import { setRecent } from "./recent.js";

/** What is known of a name. It is shared by the connections to that name. */
export interface DnsAnswer {
  /** In the order to try them. */
  addresses: string[];
  /** How long the first address took to connect, once one has. */
  connectMs?: number;
}

interface CacheEntry {
  resolution: Promise<DnsAnswer>;
  expiresAt: number;
  /** The callers that still want it. When none is left, a lookup that has not begun never does. */
  callers: number;
  abandon: AbortController;
}

export type LookUp = typeof lookUpHere;

const KEEP_MS = 60_000;

/** Resolves names as the system does, with one lookup for all of a name's callers. */
export function createResolver(lookUp = lookUpHere): (hostname: string, signal: AbortSignal) => Promise<DnsAnswer> {
  const cache = new Map<string, CacheEntry>();

  function start(hostname: string): CacheEntry {
    const abandon = new AbortController();
    const resolution = lookUp(hostname, abandon.signal).then((found) => {
      entry.expiresAt = Date.now() + KEEP_MS;
      return { addresses: alternate(found) };
    });
    const entry = { resolution, expiresAt: Infinity, callers: 0, abandon };
    setRecent(cache, hostname, entry);
    return entry;
  }

  return async (hostname, signal) => {
    if (net.isIP(hostname)) return { addresses: [hostname] };
    signal.throwIfAborted();
    const known = cache.get(hostname);
    const entry = known && known.expiresAt > Date.now() ? known : start(hostname);
    const leave = (): void => {
      if (--entry.callers > 0) return;
      entry.expiresAt = 0;
      entry.abandon.abort();
    };
    entry.callers++;
    signal.addEventListener("abort", leave);
    try {
      return await entry.resolution;
    } catch (error) {
      entry.expiresAt = 0;
      throw error;
    } finally {
      signal.removeEventListener("abort", leave);
    }
  };
}

/** RFC 8305, 4: alternates the families, so that a dead one costs a single delay. */
function alternate(found: Array<{ address: string; family: number }>): string[] {
  const preferred = found.filter(({ family }) => family === found[0]?.family);
  const others = found.filter(({ family }) => family !== found[0]?.family);
  const alternated = found.flatMap((_, index) => [preferred[index], others[index]]);
  return alternated.flatMap((each) => each?.address ?? []);
}

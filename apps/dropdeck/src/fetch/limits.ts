import type { EngineOptions } from "@dl/resolve/internal";
import { defaultConnections, shareOfLimits } from "@dl/transfer/internal";

export type HostKind = Parameters<typeof defaultConnections>[0];
type Held = EngineOptions & { connectionsPerHost: number };

/** The limits of a host of this kind, for this shard and for all together. A bulk host starts with them. */
export function limitsOf(options: EngineOptions, host: HostKind = {}): { share: Held; total: Held } {
  const { start, most } = defaultConnections(host, options.usualConnections as number);
  const { shards = 1, pipeline, connectionsPerHost = most === Infinity ? start : most } = options;
  const share = shareOfLimits({ ...options, connectionsPerHost }, shards);
  // From the shares and not the flags, because each shard has a connection even where there are too few to go round.
  // Nudged, so that rounding down never loses a whole unit.
  const total = shareOfLimits(share, 1 / (shards * (1 + Number.EPSILON * 4)));
  return { share: { ...share, pipeline } as Held, total: { ...total, pipeline } as Held };
}

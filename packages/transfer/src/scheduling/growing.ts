import type { Growth } from "../budget/growth.js";
import type { Host } from "../budget/host.js";
import { Download } from "../download/download.js";
import type { Mirror } from "../download/mirror.js";
import type { Lanes, Surroundings } from "./lanes.js";

const THROTTLE_MEMORY_MS = 1000;

interface Use {
  /** The oldest task's, which has been through its redirects. */
  mirror: Mirror;
  requests: number;
  flowing: number;
  bytesLeft: number;
}

/** Shows each bulk service that is in use how its connections are doing. */
export function observeGrowth(
  { clock, settings }: Surroundings,
  lanes: Lanes,
  { isDiskFull, hasWaiting }: { isDiskFull: boolean; hasWaiting(host: Host): boolean },
): void {
  const uses = new Map<Growth, Use>();
  for (const task of lanes.tasks) {
    const assembly = task instanceof Download ? task.assembly : undefined;
    for (const [index, { mirror, stage }] of task.requests.entries()) {
      const { growth } = mirror.host.limit;
      if (!growth) continue;
      const use = uses.get(growth) ?? { mirror, requests: 0, flowing: 0, bytesLeft: 0 };
      uses.set(growth, use);
      use.requests++;
      if (stage === "answered" && assembly) use.flowing++;
      if (assembly && index === 0) use.bytesLeft += (assembly.version?.size ?? Infinity) - assembly.bytes;
    }
  }
  const nowMs = clock.now();
  for (const [growth, { mirror, requests, flowing, bytesLeft }] of uses) {
    const { host, servingHost } = mirror;
    growth.observe({
      nowMs,
      busyMs: clock.platform.busyMs(),
      lanes: Math.ceil(requests / lanes.depthAt(host)),
      flowing,
      bytesLeft: hasWaiting(host) ? Infinity : bytesLeft,
      most: settings.maxConnections,
      isBraked: isDiskFull || nowMs - host.throttledAtMs < THROTTLE_MEMORY_MS,
      path: servingHost.path,
    });
  }
}

import type { Host } from "../budget/host.js";
import type { TransportContext } from "../transport.js";

const FILES_A_SESSION = 32;

/** A login takes ten round trips and a process at each end, so small files share their sessions. */
export function depthAt(host: Host, { settings, hosts }: TransportContext): number {
  return host.path.hasSmallFiles && !hosts.hasRateLimit(host) ? (settings.pipeline ?? FILES_A_SESSION) : 1;
}

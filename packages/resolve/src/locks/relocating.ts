import type { List } from "@dl/manifest";
import { type Relocate, relocatorFor, type ServiceOptions, serviceOf } from "@dl/sources/internal";

/**
 * Points a lock's files at the reader's own mirror or endpoint, for each service that has one set. Call it before the
 * lock is read, so that limits and headers go by the host that is really asked.
 */
export async function relocate({ locked = [] }: List, options: ServiceOptions): Promise<void> {
  const relocators = new Map<string, Relocate | undefined>();
  for (const entry of locked.flatMap((each) => [each, ...(each.unpack?.parts ?? [])])) {
    const { address, url } = entry;
    const service = address && serviceOf(address);
    if (!address || !service) continue;
    if (!relocators.has(service)) relocators.set(service, await relocatorFor(address, options));
    const own = relocators.get(service)?.(address, url) ?? url;
    // A lock that is written from this one is for other readers too.
    if (own !== url) Object.assign(entry, { url: own, host: new URL(own).host, pinnedUrl: url });
  }
}

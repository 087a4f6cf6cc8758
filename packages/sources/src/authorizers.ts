import { isHubFileLink } from "./links.js";
import { restoringLogin } from "./login.js";
import { findSource, HUB } from "./registry.js";
import { serversOf, settingsOf } from "./settings.js";
import type { Authorize, ServiceOptions } from "./source.js";

/** A listing's `authorize`, for entries that were stored. It finds the token again, with no listing. */
export async function authorizerFor(address: string, options: ServiceOptions = {}): Promise<Authorize> {
  const settings = settingsOf(options);
  const source = await (isHubFileLink(address, settings) ? HUB : findSource(address, settings))?.load();
  return (await source?.authorizer?.(address, settings)) ?? restoringLogin(address);
}

/** Says which plain URLs belong to a service that has a token, as the hub's `resolve` links do. It is cheap to ask. */
export function createLinkAuthorizers(options: ServiceOptions = {}): (url: string) => Promise<Authorize> | undefined {
  const servers = serversOf(options);
  let hub: Promise<Authorize> | undefined;
  return (url) => {
    if (!isHubFileLink(url, servers)) return undefined;
    hub ??= authorizerFor(url, options);
    return hub;
  };
}

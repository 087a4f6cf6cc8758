import { findSource } from "./registry.js";
import { serverAt } from "./requests.js";
import type { Servers, ServiceOptions, SourceSettings } from "./source.js";

export function serversOf({ endpoint, env = process.env }: ServiceOptions): Servers {
  return { endpoint, env };
}

export function settingsOf(options: ServiceOptions): SourceSettings {
  const { endpoint, env, profile, noSignRequest } = { ...options, ...serversOf(options) };
  const settings: SourceSettings = {
    endpoint: endpoint === undefined ? undefined : serverAt(endpoint),
    env,
    profile,
    noSignRequest,
    sourceOf: (address) => findSource(address, settings)?.load(),
  };
  return settings;
}

import { DownloadError, originOf } from "@dl/paths-errors";
import { MAX_PAGE_BYTES } from "./limits.js";
import { isHubFileLink } from "./links.js";
import { restoringLogin } from "./login.js";
import { findSource, HUB } from "./registry.js";
import { serversOf, settingsOf } from "./settings.js";
import type { Authorize, AuthorizerContext, Fetch, Relocate, ServiceOptions } from "./source.js";

export interface AuthorizerOptions extends ServiceOptions {
  /** Needed to list all but a series and a Metalink file, and to authorize Google Drive's files. */
  fetch?: Fetch | undefined;
  /** The user's own, such as a token. They go with the requests to the service's server, and to no other. */
  headers?: Readonly<Record<string, string>> | undefined;
  /** Is told each note once, as it arises. One may come while files are fetched, as when a token is refused. */
  onNote?: ((message: string) => void) | undefined;
  /** Is told which server that is, before it is first asked. */
  onServer?: ((origin: string) => void) | undefined;
  /** Only a lock names the address, so its server is not one that the user has chosen. */
  isFromLock?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** A listing's `authorize`, for entries that were stored. It finds the token again, with no listing. */
export async function authorizerFor(address: string, options: AuthorizerOptions = {}): Promise<Authorize> {
  return authorizerWith(address, accessOf(options));
}

/** For the stored entries of an address's service. Undefined unless the user has set a mirror or an endpoint for that. */
export async function relocatorFor(address: string, options: ServiceOptions = {}): Promise<Relocate | undefined> {
  const settings = settingsOf(options);
  return (await settings.sourceOf(address))?.relocator?.(settings);
}

export async function authorizerWith(address: string, access: AuthorizerContext): Promise<Authorize> {
  const source = await (isHubFileLink(address, access) ? HUB : findSource(address, access))?.load();
  return (await source?.authorizer?.(address, access)) ?? restoringLogin(address);
}

/** Says which plain URLs belong to a service that has a token, as the hub's `resolve` links do. It is cheap to ask. */
export function createLinkAuthorizers(
  options: AuthorizerOptions = {},
): (url: string) => Promise<Authorize> | undefined {
  const servers = serversOf(options);
  let hub: Promise<Authorize> | undefined;
  return (url) => {
    if (!isHubFileLink(url, servers)) return undefined;
    hub ??= authorizerFor(url, options);
    return hub;
  };
}

export function accessOf(options: AuthorizerOptions, notes: string[] = []): AuthorizerContext {
  const { fetch = missing("fetch"), headers: own, onNote, onServer, signal } = options;
  const said = new Set<string>();
  /** The first server that is asked in earnest is the service's. */
  let home: string | undefined;
  return {
    ...settingsOf(options),
    isFromLock: options.isFromLock,
    fetch(url, { isLookup, ...request } = {}) {
      if (!isLookup && home === undefined) {
        home = originOf(url);
        onServer?.(home);
      }
      const headers = !isLookup && originOf(url) === home ? { ...request.headers, ...own } : request.headers;
      return fetch(url, { ...request, headers, maxBytes: MAX_PAGE_BYTES, signal });
    },
    note(message) {
      if (said.size === said.add(message).size) return;
      notes.push(message);
      onNote?.(message);
    },
  };
}

export function missing(option: string): () => never {
  return () => {
    throw new DownloadError("validation", `This address cannot be listed without the "${option}" option.`);
  };
}

import type { Authorize, AuthorizerContext } from "./source.js";

/** A token that was found on this machine, rather than given for this run. */
export interface FoundToken {
  token: string | undefined;
  /** Where it was found, as in "the token in HF_TOKEN". */
  place: string;
}

/**
 * Sends a token and `headers` to the origins of `servers`, and to no other. Services refuse a stale token even for what
 * is public, so one that gets a 401 is dropped.
 */
export function sendingToken(
  servers: readonly string[],
  { token, place }: FoundToken,
  access: AuthorizerContext,
  headers: Record<string, string> = {},
): Authorize {
  const origins = new Set(servers.map((server) => new URL(server).origin));
  let isDropped = !token;
  const signed = { ...headers, authorization: `Bearer ${token}` };
  function onRefused({ status }: { status: number }): boolean {
    if (status !== 401) return false;
    if (!isDropped) access.note(`The token in ${place} was refused, and is no longer sent.`);
    isDropped = true;
    return true;
  }
  return (url) => {
    if (!origins.has(URL.parse(url)?.origin ?? "")) return { url, headers: {} };
    return isDropped ? { url, headers } : { url, headers: signed, onRefused };
  };
}

import { withoutLogin as textWithoutLogin } from "@dl/paths-errors/internal";
import { anonymous } from "./requests.js";
import type { Authorize } from "./source.js";

export function withoutLogin(url: URL): URL {
  return new URL(textWithoutLogin(url.href));
}

/** Puts the `user:password@` of an address back into the URLs of its own server, whose entries leave it out. */
export function restoringLogin(address: string): Authorize {
  const { protocol, host, username, password } = URL.parse(address) ?? {};
  if (!username && !password) return anonymous;
  const server = `${protocol}//${host}/`;
  return (url) =>
    anonymous(
      url.startsWith(server) ? `${protocol}//${username}:${password}@${host}/${url.slice(server.length)}` : url,
    );
}

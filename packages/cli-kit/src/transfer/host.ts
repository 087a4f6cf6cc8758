import { usageError } from "../commands/flags.js";

/**
 * Reads `example.com`, `example.com:8443` or `https://example.com`, spelled as URLs will spell it. `scope` keeps the
 * scheme if there was one. The error quotes nothing, since a misplaced header may be what was given.
 */
export function parseHost(text: string): { host: string; scope: string } {
  const hasScheme = /^(ht|f)tps?:\/\//i.test(text.trim());
  const url = URL.parse(hasScheme ? text : `http://${text.trim()}`);
  const origin = url && originOf(url.href);
  if (!url || url.href.replace(/\/$/, "") !== origin || url.hostname.includes("*")) {
    throw usageError("That is not a host.", "Give one name, such as example.com or example.com:8443, with no path.");
  }
  // An https URL leaves its default port out of its host, so a limit on `example.com:443` would match nothing.
  return { host: url.host.replace(/:443$/, ""), scope: hasScheme ? origin : url.host };
}

/** The scheme, host and port of a URL that can be downloaded. `URL.origin` is "null" for ftps. */
export function originOf(text: string): string | undefined {
  const url = URL.parse(text);
  return url && /^(ht|f)tps?:$/.test(url.protocol) ? `${url.protocol}//${url.host}` : undefined;
}

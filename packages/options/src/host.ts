import { originOf, transportOf } from "@dl/paths-errors/internal";
import { usageError } from "./flag.js";

/**
 * Reads `example.com`, `example.com:8443` or `https://example.com`, spelled as URLs will spell it. `scope` keeps the
 * scheme if there was one. The error quotes nothing, since a misplaced header may be what was given.
 */
export function parseHost(text: string): { host: string; scope: string } {
  const hasScheme = transportOf(text.trim()) !== undefined;
  const url = URL.parse(hasScheme ? text : `http://${text.trim()}`);
  if (!url || url.href.replace(/\/$/, "") !== originOf(url) || url.hostname.includes("*")) {
    throw usageError("That is not a host.", "Give one name, such as example.com or example.com:8443, with no path.");
  }
  // An https URL leaves its default port out of its host, so a limit on `example.com:443` would match nothing.
  return { host: url.host.replace(/:443$/, ""), scope: hasScheme ? originOf(url) : url.host };
}

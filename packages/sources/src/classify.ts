// What a text stands for, by the text alone. Nothing here makes a request or loads a service.

import { SCHEME_PATTERNS, serviceSchemeOf } from "@dl/paths-errors/internal";
import { DOI_LINK } from "./links.js";
import { findSource, HUB, METALINK } from "./registry.js";
import { isMagnet, isRemote } from "./schemes.js";
import { serversOf } from "./settings.js";
import type { ServiceOptions } from "./source.js";

const OWN_SERVER = new RegExp(`^${SCHEME_PATTERNS.withServer}://[^/]*`, "i");

/** One file's URL, an address for `openListing`, a magnet link or a torrent's URL or path, or the path of a list. */
export type Kind = "url" | "listing" | "torrent" | "list";

export interface ClassifyOptions extends Pick<ServiceOptions, "endpoint" | "env"> {
  /** Every URL is one file, and every path a list. */
  noFollow?: boolean | undefined;
  /** The text is a line of a list, where a URL is one file unless it is a service's page or an FTP folder. */
  isInList?: boolean | undefined;
}

/** Text with a scheme that is not among `SCHEMES` is a `url`, so that parsing it names the fault. */
export function classify(text: string, options: ClassifyOptions = {}): Kind {
  if (isMagnet(text)) return "torrent";
  if (serviceSchemeOf(text)) return "listing";
  const plain = isRemote(text) ? "url" : "list";
  if (options.noFollow) return plain;
  const isTorrent = plain === "url" ? /^[^?#]*\.torrent([?#]|$)/i.test(text) : /\.torrent$/i.test(text);
  // A service's page about a torrent is not the torrent.
  if (findSource(text, serversOf(options), options.isInList || isTorrent)) return "listing";
  return isTorrent && !options.isInList ? "torrent" : plain;
}

/** Whether it is of a repository of Hugging Face's hub, by its scheme or by a link to its page. */
export function isHubAddress(address: string, options: ServiceOptions = {}): boolean {
  return serviceSchemeOf(address) === HUB.scheme || findSource(address, serversOf(options)) === HUB;
}

/** Whether it is of a service that `endpoint` can stand in for. */
export function takesEndpoint(address: string, options: ServiceOptions = {}): boolean {
  const source = findSource(address, serversOf(options), true);
  return source?.scheme !== undefined || source?.takesEndpoint === true;
}

/** Whether it is of a torrent or a Metalink, whose files may come by any protocol, whatever its own. */
export function namesOtherServers(address: string, options: ClassifyOptions = {}): boolean {
  const kind = classify(address, options);
  return kind === "torrent" || (kind === "listing" && findSource(address, serversOf(options)) === METALINK);
}

/** Whether an address has to be listed, rather than fetched as one file. */
export function namesManyFiles(address: string, options: ServiceOptions = {}): boolean {
  return classify(address, options) === "listing";
}

/** For a service's address, a text that is the same for addresses that are sure to share one. */
export function serviceOf(address: string): string | undefined {
  return DOI_LINK.test(address) ? address : (OWN_SERVER.exec(address)?.[0].toLowerCase() ?? serviceSchemeOf(address));
}

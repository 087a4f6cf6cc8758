import { DATAVERSE_LINK, DOI_LINK, FIGSHARE_LINK, isHubLink, isZenodoLink } from "./links.js";
import { isSeries } from "./series.js";
import type { Servers, Source } from "./source.js";

export interface Registration {
  /** What its own addresses start with. */
  scheme?: string;
  /** Its addresses that are URLs or paths. */
  matches?(address: string, servers: Servers): boolean;
  /** `matches` goes by a shape that a plain file's URL can have too, and in a list that is what such a URL is. */
  isByShape?: boolean;
  /** A service's parsers load only when one of its addresses is given. */
  load(): Promise<Source>;
}

export const HUB: Registration = {
  scheme: "hf://",
  matches: isHubLink,
  load: () => import("./services/hugging-face.js"),
};
export const METALINK: Registration = {
  matches: (text) => /^[^?#]*\.(meta4|metalink)([?#]|$)/i.test(text),
  isByShape: true,
  load: () => import("./services/metalink.js"),
};
export const WEB_FOLDER: Registration = {
  matches: (text) => /^https?:\/\/[^?#]*\/(\?C=[^#]*)?(#.*)?$/i.test(text),
  isByShape: true,
  load: () => import("./services/web-folder.js"),
};

/** The first that takes an address is used. */
const SOURCES: readonly Registration[] = [
  { matches: isSeries, isByShape: true, load: () => import("./services/series.js") },
  HUB,
  { scheme: "s3://", load: () => import("./services/s3.js") },
  { scheme: "gs://", load: () => import("./services/google-storage.js") },
  { scheme: "gh://", load: () => import("./services/github.js") },
  { scheme: "doi:", matches: (text) => DOI_LINK.test(text), load: () => import("./services/doi.js") },
  { scheme: "zenodo:", matches: isZenodoLink, load: () => import("./services/zenodo.js") },
  { matches: (text) => FIGSHARE_LINK.test(text), load: () => import("./services/figshare.js") },
  { matches: (text) => DATAVERSE_LINK.test(text), load: () => import("./services/dataverse.js") },
  METALINK,
  WEB_FOLDER,
  { matches: (text) => /^ftps?:\/\/([^/]*|[^#]*\/)$/i.test(text), load: () => import("./services/ftp.js") },
];

export const SERVICE_SCHEMES: readonly string[] = SOURCES.flatMap(({ scheme }) => scheme ?? []);
const SERVICE_SCHEME = new RegExp(`^(${SERVICE_SCHEMES.join("|")})`, "i");

/** The scheme of a service's own that an address starts with, such as `hf://` or `doi:`. */
export function serviceSchemeOf(address: string): string | undefined {
  return SERVICE_SCHEME.exec(address)?.[0].toLowerCase();
}

export function findSource(address: string, servers: Servers, isInList = false): Registration | undefined {
  const own = serviceSchemeOf(address);
  return SOURCES.find(
    ({ scheme, matches, isByShape }) =>
      (own !== undefined && own === scheme) || (!(isInList && isByShape) && matches?.(address, servers)),
  );
}

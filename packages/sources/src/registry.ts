import { SCHEME_PATTERNS, type ServiceScheme, serviceSchemeOf } from "@dl/paths-errors/internal";
import {
  BLOB_LINK,
  DATAVERSE_LINK,
  DOI_LINK,
  DRIVE_LINK,
  DROPBOX_LINK,
  FIGSHARE_LINK,
  isContainerLink,
  isHubLink,
  isZenodoLink,
  SHAREPOINT_LINK,
} from "./links.js";
import { isSeries } from "./series.js";
import type { Servers, Source } from "./source.js";

interface Registration {
  /** That of its own addresses. */
  scheme?: ServiceScheme;
  /** Its addresses that are URLs or paths. */
  matches?(address: string, servers: Servers): boolean;
  /** `matches` goes by a shape that a plain file's URL can have too, and in a list that is what such a URL is. */
  isByShape?: boolean;
  /** It takes an endpoint, as every service with a scheme does. */
  takesEndpoint?: boolean;
  /** A service's parsers load only when one of its addresses is given. */
  load(): Promise<Source>;
}

const FOLDER_URL = new RegExp(`^${SCHEME_PATTERNS.withFolders}://([^/]*|[^#]*/)$`, "i");

export const HUB: Registration = {
  scheme: "hf",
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
  { scheme: "s3", load: () => import("./services/s3.js") },
  { scheme: "gs", load: () => import("./services/google-storage.js") },
  { scheme: "az", matches: isContainerLink, load: () => import("./services/azure.js") },
  { scheme: "oci", load: () => import("./services/oci.js") },
  { scheme: "ollama", load: () => import("./services/ollama.js") },
  { scheme: "gh", load: () => import("./services/github.js") },
  { scheme: "doi", matches: (text) => DOI_LINK.test(text), load: () => import("./services/doi.js") },
  { scheme: "zenodo", matches: isZenodoLink, load: () => import("./services/zenodo.js") },
  { matches: (text) => FIGSHARE_LINK.test(text), takesEndpoint: true, load: () => import("./services/figshare.js") },
  { matches: (text) => DATAVERSE_LINK.test(text), takesEndpoint: true, load: () => import("./services/dataverse.js") },
  { matches: (text) => DRIVE_LINK.test(text), load: () => import("./services/google-drive.js") },
  { matches: (text) => DROPBOX_LINK.test(text), load: () => import("./services/dropbox.js") },
  { matches: (text) => SHAREPOINT_LINK.test(text), load: () => import("./services/sharepoint.js") },
  { matches: (text) => BLOB_LINK.test(text), load: () => import("./services/git-blob.js") },
  METALINK,
  WEB_FOLDER,
  { matches: (text) => FOLDER_URL.test(text), load: () => import("./services/remote-folder.js") },
];

export function findSource(address: string, servers: Servers, isInList = false): Registration | undefined {
  const own = serviceSchemeOf(address);
  return SOURCES.find(
    ({ scheme, matches, isByShape }) =>
      (own !== undefined && own === scheme) || (!(isInList && isByShape) && matches?.(address, servers)),
  );
}

import { DATAVERSE_LINK, FIGSHARE_LINK, isHubLink, isZenodoLink } from "./links.js";
import { isSeries } from "./series.js";
import type { Settings, Source } from "./source.js";

interface Registration {
  matches(address: string, settings: Settings): boolean;
  /** A service's parsers load only when one of its addresses is given. */
  load(): Promise<Source>;
}

/** The first that matches is used. */
const SOURCES: readonly Registration[] = [
  { matches: isSeries, load: () => import("./services/series.js") },
  {
    matches: (text, settings) => /^hf:\/\//i.test(text) || isHubLink(text, settings),
    load: () => import("./services/hugging-face.js"),
  },
  { matches: (text) => /^s3:\/\//i.test(text), load: () => import("./services/s3.js") },
  { matches: (text) => /^gs:\/\//i.test(text), load: () => import("./services/google-storage.js") },
  { matches: (text) => /^gh:\/\//i.test(text), load: () => import("./services/github.js") },
  {
    matches: (text) => /^(doi:|https?:\/\/(dx\.|www\.)?doi\.org\/10\.)/i.test(text),
    load: () => import("./services/doi.js"),
  },
  {
    matches: (text, settings) => /^zenodo:/i.test(text) || isZenodoLink(text, settings),
    load: () => import("./services/zenodo.js"),
  },
  { matches: (text) => FIGSHARE_LINK.test(text), load: () => import("./services/figshare.js") },
  { matches: (text) => DATAVERSE_LINK.test(text), load: () => import("./services/dataverse.js") },
  { matches: (text) => /^[^?#]*\.(meta4|metalink)([?#]|$)/i.test(text), load: () => import("./services/metalink.js") },
  {
    matches: (text) => /^https?:\/\/[^?#]*\/(\?C=[^#]*)?(#.*)?$/i.test(text),
    load: () => import("./services/web-folder.js"),
  },
  { matches: (text) => /^ftps?:\/\/([^/]*|[^#]*\/)$/i.test(text), load: () => import("./services/ftp.js") },
];

export function findSource(address: string, settings: Settings): Registration | undefined {
  return SOURCES.find(({ matches }) => matches(address, settings));
}

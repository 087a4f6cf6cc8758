import type { Host } from "../budget/host.js";
import type { TransportContext } from "../transport.js";
import type { Site } from "./site.js";

/** What all the HTTP requests of one downloader share. */
export interface Network extends TransportContext {
  siteOf(host: Host): Site;
}

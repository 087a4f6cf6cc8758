import type { Host } from "../budget/host.js";
import type { TransportContext } from "../transport.js";
import type { HttpHost } from "./http-host.js";

/** What all the HTTP requests of one downloader share. */
export interface HttpContext extends TransportContext {
  httpHostOf(host: Host): HttpHost;
}

import type { TransportContext } from "../transport.js";
import type { Pool } from "./pool.js";

/** What all the HTTP requests of one downloader share. */
export interface Network extends TransportContext {
  readonly pool: Pool;
}

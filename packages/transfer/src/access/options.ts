import type { Authorization } from "../job.js";

/** How to reach servers and prove who we are. */
export interface AccessOptions {
  /** Headers by host (`example.com`, `example.com:8443`) or by origin (`https://example.com`), sent nowhere else. */
  hostHeaders?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** Asked for each hop of every HTTP request, with the job's own URL. What it gives wins over the job's `authorize`. */
  hostAuthorize?: (url: URL, listed: URL) => Promise<Authorization> | undefined;
  /** The text of a netrc file. It is looked up at each hop, by exact machine name. */
  netrc?: string;
  /** The path of a netrc file that the user has not asked for. It never logs in, but a 401 from one of its hosts names it. */
  unusedNetrcFile?: string;
  /** The text of a Netscape cookie file, to seed the jar that a downloader's transfers share. */
  cookies?: string;
  userAgent?: string;
  /** An http, https or socks5 URL, or `false` for none. By default the usual environment variables decide. */
  proxy?: string | false;
  /** PEM certificates to trust beside the usual ones. */
  ca?: string;
}

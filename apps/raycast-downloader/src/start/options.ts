export interface Notification {
  title: string;
  /** Default true. */
  enabled?: boolean;
  /**
   * On macOS, true shows the notice through the Raycast Notification extension, which the user must have installed.
   * A `raycast://` link of your own is opened in the background instead, on any system.
   */
  raycastDeeplink?: boolean | string;
}

/** How to reach servers, and how hard to try. The items of a batch that set none of these share the batch's limits. */
export interface ConnectionOptions {
  /** To each host. Spare ones split a large file. Default 4, or a batch's `concurrency` if that is more. */
  connections?: number;
  /** Failures in a row without a new byte. Default 5; 0 leaves retrying to the caller. */
  retries?: number;
  /** Default true. When false, a redirect is an `http_client` failure. */
  followRedirects?: boolean;
  /** A connection has stalled when it averages less than this for `stallSeconds`. Default 1,024. */
  speedLimitBytes?: number;
  /** Default 120. */
  stallSeconds?: number;
  /** How long to wait for a response's headers. Default: `stallSeconds` if you give that, and otherwise 30. */
  timeoutSeconds?: number;
  /** Bytes a second in all, or text: `"512k"`, or a timetable such as `"08:00,512k 18:00,off"`. */
  limitRateBytes?: number | string;
  /** To each host. */
  requestsPerSecond?: number;
  userAgent?: string;
  /** An http, https or socks5 URL, or false for none. By default the usual environment variables decide. */
  proxy?: string | false;
  /** Log in from the file that curl would read: `$NETRC`, `~/.netrc` or `~/_netrc`. */
  netrc?: boolean;
  /** Log in from this netrc file. */
  netrcFile?: string;
  /** A cookie file in Netscape format, as browsers export it. */
  cookiesFile?: string;
  /** A PEM file of certificates to trust beside the usual ones. */
  caFile?: string;
}

/** What a batch can set for all of its items, and each item for itself. */
export interface SharedOptions extends ConnectionOptions {
  /** In place of `outputPath`: the file gets a safe, free name in this folder, from `filename` or else the server. */
  outputDir?: string;
  /** They go to the origin of `url`, and elsewhere only if known to be harmless. Range and If-Range are refused. */
  headers?: Record<string, string>;
  /** `name:password`, for basic authentication. */
  user?: string;
  referer?: string;
  /** `strict` (the default) fails a file whose size is not `expectedBytes`; `advisory` uses it only for progress. */
  sizeCheck?: "strict" | "advisory";
  /** Take a web page as the file, although its name does not end in `.html`. Default false. */
  allowHtml?: boolean;
  /** Continue a partial that an earlier attempt left. Default true. */
  resume?: boolean;
  /**
   * If `outputPath` holds a file: `replace` it, `update` it if the server's differs, `confirm` that it is the server's
   * or else fail, `skip`, or `fail`. By default a file that is there now is replaced, and one that appears later is not.
   */
  ifExists?: "replace" | "update" | "confirm" | "skip" | "fail";
  /** Any JSON. It is stored in the status file, so keep signed URLs out of it. */
  meta?: object;
  notifyOnFinish?: Notification;
}

export interface BatchItem extends SharedOptions {
  url: string;
  /** Missing folders are made. */
  outputPath?: string;
  /** Default: a UUID. Using it again, once the download has ended, is your word that this is the same file. */
  id?: string;
  /** The name to show in the status; with `outputDir`, the name to save under. */
  filename?: string;
  /** Other URLs of the same file: used together with `url` under a checksum, and otherwise as fallbacks. */
  mirrors?: readonly string[];
  expectedBytes?: number;
  /** The file gets its name only if it has this digest. */
  sha256?: string;
  /** The same for any supported algorithm, as `hex`, `algorithm:hex` or base64. */
  checksum?: string;
}

export interface RunnerOptions {
  /** Default: `downloads` in the extension's support folder. */
  statusDir?: string;
  /** A copy of `runner.bundle.js`, to run in place of the one that the package carries. */
  runnerPath?: string;
}

export interface StartDownloadOptions extends BatchItem, RunnerOptions {}

export interface BatchOptions extends SharedOptions, RunnerOptions {
  /** Downloads under way at once. Default 4. */
  concurrency?: number;
}

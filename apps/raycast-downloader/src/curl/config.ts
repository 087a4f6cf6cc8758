import { resolve } from "node:path";
import { DownloadError, isCredentialHeader, parseHttpUrl } from "@dl/paths-errors";
import { checkHeaders } from "@dl/transfer/internal";
import { WRITE_OUT } from "./output.js";

export interface CurlConfigOptions {
  url: string;
  /** The file that curl writes. Give it a `.part` name, and rename it once `parseWriteOut` shows a 2xx. */
  outputPath: string;
  /** Range and If-Range are refused. */
  headers?: Record<string, string>;
  /** Append to what is in the file. Default false, since curl cannot tell whose bytes those are. */
  resume?: boolean;
  /** With `resume`: the ETag or Last-Modified of the bytes held, so that curl fails if the file has changed. */
  ifRange?: string;
  /** Default true, unless a header holds a credential that curl would pass on to another host. */
  followRedirects?: boolean;
  /** Give up when the speed stays under this for `stallSeconds`. Default 1,024. */
  speedLimitBytes?: number;
  /** Default 120. */
  stallSeconds?: number;
  limitRateBytes?: number;
  /** Default 30. */
  connectTimeoutSeconds?: number;
  /** Where to save the response's headers. */
  dumpHeaderPath?: string;
}

/** The text of a config for `curl -K`, which keeps the URL and headers out of `ps`. Store it with mode 0600, or pipe it. */
export function buildCurlConfig(options: CurlConfigOptions): string {
  const { url, headers = {}, resume, ifRange, dumpHeaderPath, speedLimitBytes = 1024, stallSeconds = 120 } = options;
  const { href } = parseHttpUrl(url);
  checkHeaders(headers);
  checkHeaders({ etag: ifRange ?? "" });
  // curl confines only these two to the first host.
  const wouldLeak = Object.keys(headers).some(
    (name) => isCredentialHeader(name) && !/^(authorization|cookie)$/i.test(name),
  );
  const settings: Array<[name: string, value: string | number | boolean | undefined]> = [
    // As given where curl accepts that, since a signature covers the exact text.
    ["url", /^[!-~]+$/.test(url) ? url : href],
    ["output", resolve(options.outputPath)],
    ["globoff", true],
    ["fail", true],
    ["proto", "=http,https"],
    ["location", options.followRedirects ?? !wouldLeak],
    ["continue-at", resume && "-"],
    ["header", resume && ifRange && `If-Range: ${ifRange}`],
    // "Name:" would remove the header rather than send it empty.
    ...Object.entries(headers).map(([name, value]): [string, string] => [
      "header",
      value ? `${name}: ${value}` : `${name};`,
    ]),
    ["connect-timeout", options.connectTimeoutSeconds ?? 30],
    ["speed-limit", Math.ceil(speedLimitBytes)],
    ["speed-time", Math.ceil(stallSeconds)],
    ["limit-rate", Math.ceil(options.limitRateBytes ?? 0)],
    ["dump-header", dumpHeaderPath && resolve(dumpHeaderPath)],
    ["write-out", WRITE_OUT],
  ];
  return settings
    .map(([name, value]) => (!value ? "" : value === true ? `${name}\n` : `${name} = ${quoted(value)}\n`))
    .join("");
}

function quoted(value: string | number): string {
  if (typeof value === "number") return String(value);
  if (value.includes("\0")) throw new DownloadError("validation", "A path for curl holds a NUL character.");
  return `"${value.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"`;
}

/** Whether `curl` is on the PATH and runs. */
export function hasCurl(): boolean {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return spawnSync("curl", ["--version"], { stdio: "ignore", windowsHide: true }).status === 0;
}

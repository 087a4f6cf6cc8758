import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandHome } from "@dl/paths-errors";
import { parseRate, type Rate } from "@dl/token-bucket";
import type { RunnerSettings } from "../runner-job.js";
import { invalid } from "./check-options.js";
import type { ConnectionOptions } from "./options.js";

/** The engine finds how many of them add speed. */
const MOST_CONNECTIONS = 32;

export function absolute(path: string): string {
  return resolve(expandHome(path));
}

/** The engine's options, for a runner that may have `concurrency` downloads under way. */
export function settingsFor(options: ConnectionOptions, concurrency: number): RunnerSettings {
  // An empty preference means none.
  const file = (path: string | undefined): string | undefined => (path ? absolute(path) : undefined);
  return {
    engine: {
      connectionsPerHost: options.connections,
      usualConnections: Math.max(MOST_CONNECTIONS, concurrency),
      maxFiles: concurrency,
      retries: options.retries,
      followRedirects: options.followRedirects,
      stallBytesPerSecond: options.speedLimitBytes ?? 1024,
      stallSeconds: options.stallSeconds ?? 120,
      timeoutSeconds: options.timeoutSeconds ?? options.stallSeconds,
      totalRate: rateOf(options.limitRateBytes),
      requestsPerSecond: options.requestsPerSecond,
      userAgent: options.userAgent || "raycast-downloader",
      proxy: options.proxy === "" ? undefined : options.proxy,
    },
    files: {
      netrc: file(options.netrcFile || (options.netrc ? usualNetrc() : undefined)),
      cookies: file(options.cookiesFile),
      ca: file(options.caFile),
    },
  };
}

function usualNetrc(): string {
  return process.env.NETRC || (["~/.netrc", "~/_netrc"].find((path) => existsSync(absolute(path))) ?? "~/.netrc");
}

function rateOf(limit: number | string | undefined): Rate | undefined {
  if (typeof limit !== "string") return limit;
  try {
    return limit.trim() ? parseRate(limit) : undefined;
  } catch (error) {
    throw invalid(`The limitRateBytes option is not a rate. ${(error as Error).message}`);
  }
}

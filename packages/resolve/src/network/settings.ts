import { existsSync } from "node:fs";
import { AUTO_CONNECTIONS, type TransferArgs } from "@dl/options/internal";
import { expandHome, expandOptionalHome } from "@dl/paths-errors/internal";
import type { TorrentOptions } from "@dl/torrent";
import type { DownloaderOptions } from "@dl/transfer";
import { bindHeaders } from "./headers.js";
import { readFlagFile } from "./read-text.js";
import type { TokenCommands } from "./token-command.js";

export type EngineOptions = Omit<DownloaderOptions, "signal" | "onEvent">;

export interface TransferSettings {
  /** For `createDownloader`. Credentials are in `hostHeaders`, each bound to its host. */
  options: EngineOptions;
  /** For every job. None is a credential. */
  headers: Record<string, string>;
  /** What `options` gets its tokens from. */
  tokens?: TokenCommands | undefined;
}

/**
 * Turns the transfer flags into the engine's terms, reading the files they name. It throws for anything that the
 * engine would refuse, so a dry run finds it too. `urls`, without mirrors, is read only to bind a credential.
 */
export async function transferSettings(
  args: TransferArgs,
  {
    usualConnections,
    urls,
    warn,
  }: { usualConnections: number; urls: Iterable<string>; warn: (message: string) => void },
): Promise<TransferSettings> {
  const { headers, hostHeaders, commands } = await bindHeaders(args, urls, warn);
  const tokens = commands.size > 0 ? new (await import("./token-command.js")).TokenCommands(commands) : undefined;
  const netrcFile = args.netrcFile ?? (args.netrc ? usualNetrc(expandHome) : undefined);
  const access = withoutUndefined({
    netrc: netrcFile && (await readFlagFile("--netrc", netrcFile)),
    cookies: args.cookies && (await readFlagFile("--cookies", args.cookies)),
    ca: args.cacert && (await readFlagFile("--cacert", args.cacert)),
    proxy: args.proxy,
  });
  if (Object.keys(access).length > 0) await (await import("@dl/transfer")).createDownloader(access).close();
  const options = withoutUndefined({
    ...access,
    unusedNetrcFile: netrcFile ? undefined : usualNetrc(expandOptionalHome),
    userAgent: args.userAgent,
    hostHeaders,
    hostAuthorize: tokens?.authorize,
    ...(args.perHostConcurrency === "auto"
      ? { usualConnections: Math.max(AUTO_CONNECTIONS, usualConnections) }
      : { connectionsPerHost: args.perHostConcurrency, usualConnections }),
    maxConnections: args.maxConnections,
    rate: args.rate,
    totalRate: args.totalRate,
    requestsPerSecond: args.requestsPerSecond,
    hostLimits: Object.fromEntries(args.hostLimit),
    timeoutSeconds: args.timeout,
    retries: args.retries,
    pipeline: args.pipeline,
    threads: args.threads,
    reportsFinalizing: false,
  });
  return { options, headers, tokens };
}

function usualNetrc(expand: typeof expandHome): string {
  if (process.env.NETRC) return process.env.NETRC;
  const [usual, windows] = [expand("~/.netrc"), expand("~/_netrc")];
  return !existsSync(usual) && existsSync(windows) ? windows : usual;
}

// So that the result can be spread over defaults.
function withoutUndefined<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

/** Plain data, for `createTorrentClient`. */
export type TorrentSettings = Omit<TorrentOptions, "budget" | "signal" | "onEvent">;

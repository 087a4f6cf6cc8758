import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { TorrentArgs, TransferArgs } from "@dl/options";
import type { TorrentOptions } from "@dl/torrent";
import type { DownloaderOptions, PipelineAdvice } from "@dl/transfer";
import { product } from "../commands/command.js";
import { screen } from "../output/screen.js";
import { readFlagFile } from "../read-text.js";
import { bindHeaders } from "./headers.js";

export type EngineOptions = Omit<DownloaderOptions, "signal" | "onEvent"> & {
  connectionsPerHost: number;
};

export interface TransferSettings {
  /** For `createDownloader`. Credentials are in `hostHeaders`, each bound to its host. */
  options: EngineOptions;
  /** For every job. None is a credential. */
  headers: Record<string, string>;
}

/**
 * Turns the transfer flags into the engine's terms, reading the files they name. It throws for anything that the
 * engine would refuse, so a dry run finds it too. `urls`, without mirrors, is read only to bind a credential.
 */
export async function transferSettings(
  args: TransferArgs & { quiet?: boolean },
  { connectionsPerHost, urls }: { connectionsPerHost: number; urls: Iterable<string> },
): Promise<TransferSettings> {
  const { headers, hostHeaders } = await bindHeaders(args, urls, (message) => screen.print("stderr", message));
  const netrcFile = args.netrcFile ?? (args.netrc ? usualNetrc() : undefined);
  const access = withoutUndefined({
    netrc: netrcFile && (await readFlagFile("--netrc", netrcFile)),
    cookies: args.cookies && (await readFlagFile("--cookies", args.cookies)),
    ca: args.cacert && (await readFlagFile("--cacert", args.cacert)),
    userAgent: args.userAgent,
    proxy: args.proxy,
  });
  if (Object.keys(access).length > 0) await (await import("@dl/transfer")).createDownloader(access).close();
  const options = withoutUndefined({
    ...access,
    userAgent: args.userAgent ?? product.userAgent,
    hostHeaders,
    connectionsPerHost: args.perHostConcurrency ?? connectionsPerHost,
    maxConnections: args.maxConnections,
    rate: args.rate,
    totalRate: args.totalRate,
    requestsPerSecond: args.requestsPerSecond,
    hostLimits: Object.fromEntries(args.hostLimit),
    timeoutSeconds: args.timeout,
    retries: args.retries,
    pipeline: args.pipeline,
    onPipelineAdvice: args.quiet ? undefined : advise,
    reportsFinalizing: false,
  });
  return { options, headers };
}

function usualNetrc(): string {
  const [usual, windows] = [join(homedir(), ".netrc"), join(homedir(), "_netrc")];
  return process.env.NETRC || (!existsSync(usual) && existsSync(windows) ? windows : usual);
}

function advise({ host, pipeline, gain }: PipelineAdvice): void {
  const remedy = `With --pipeline ${pipeline}, its files would come about ${Math.round(gain)} times as fast.`;
  screen.print("stderr", `Most of the time goes on waiting for ${host} to answer. ${remedy}`);
}

// So that the result can be spread over defaults.
function withoutUndefined<T extends object>(values: T): T {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;
}

/** Plain data, for `createTorrentClient`. */
export type TorrentSettings = Omit<TorrentOptions, "budget" | "signal" | "onEvent">;

export function torrentSettings(args: TorrentArgs, engine: EngineOptions): TorrentSettings {
  const { uploadRate, seedRatio, seedTime, dht } = args;
  const { totalRate, maxConnections, proxy, ca, userAgent } = engine;
  return { uploadRate, seedRatio, seedSeconds: seedTime, dht, totalRate, maxConnections, proxy, ca, userAgent };
}

import { DownloadError } from "@dl/paths-errors";
import { type Rate, scaleRate } from "@dl/token-bucket";
import { connectionsThatFit } from "./budget/descriptors.js";
import type { DownloaderOptions, Limits } from "./options.js";
import { unknownOption } from "./unknown-option.js";

/** The limits in force. The two that stay undefined unless the user gave them depend on each host's pace. */
export type FullLimits = Required<Omit<Limits, "connectionsPerHost" | "maxFiles">> & Limits;

/** The options with their defaults filled in, and times in milliseconds. Limits are this shard's part. */
export interface EngineSettings extends FullLimits {
  usualConnections: number;
  usualFiles: number;
  shards: number;
  retries: number;
  timeoutMs: number;
  stallMs: number;
  stallBytesPerSecond: number;
  followRedirects: boolean;
  pipeline: number | undefined;
  /** Under way in all, beyond which no more join a connection that is in use. Each may need a descriptor for its file. */
  mostRequests: number;
  threads: number | undefined;
  reportsFinalizing: boolean;
}

type Given = Omit<DownloaderOptions, "onEvent"> & { onEvent?: unknown };

const MOST_CONNECTIONS = 256;

const NAMES: Record<keyof DownloaderOptions, true> = {
  connectionsPerHost: true,
  maxConnections: true,
  maxFiles: true,
  rate: true,
  totalRate: true,
  requestsPerSecond: true,
  hostLimits: true,
  usualConnections: true,
  usualFiles: true,
  shards: true,
  retries: true,
  timeoutSeconds: true,
  stallSeconds: true,
  stallBytesPerSecond: true,
  followRedirects: true,
  pipeline: true,
  threads: true,
  onPipelineAdvice: true,
  onConnectionAdvice: true,
  onWait: true,
  stopsOnFullDisk: true,
  signal: true,
  onEvent: true,
  reportsFinalizing: true,
  hostHeaders: true,
  hostAuthorize: true,
  netrc: true,
  unusedNetrcFile: true,
  cookies: true,
  userAgent: true,
  proxy: true,
  ca: true,
};
export const OPTION_NAMES = Object.keys(NAMES);

const NO_LIMITS = { rate: 0, totalRate: 0, requestsPerSecond: 0, hostLimits: {} };

/** Those of all shards together. */
export function limitsFrom(options: Limits & { threads?: number }): FullLimits {
  const maxConnections = options.maxConnections ?? Math.min(MOST_CONNECTIONS, connectionsThatFit(options.threads));
  return withLimits({ ...NO_LIMITS, maxConnections }, options);
}

export function settingsFrom(options: Given): EngineSettings {
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(NAMES, name));
  if (unknown !== undefined) throw unknownOption(unknown, OPTION_NAMES);
  const shards = whole("shards", options.shards ?? 1, 1);
  return {
    ...shareOfLimits(options, shards),
    usualConnections: whole("usualConnections", options.usualConnections ?? 4, 1),
    usualFiles: whole("usualFiles", options.usualFiles ?? Infinity, 1),
    shards,
    retries: whole("retries", options.retries ?? 5, 0),
    timeoutMs: positive("timeoutSeconds", options.timeoutSeconds ?? 30) * 1000,
    stallMs: positive("stallSeconds", options.stallSeconds ?? 60) * 1000,
    stallBytesPerSecond: amount("stallBytesPerSecond", options.stallBytesPerSecond ?? 1),
    followRedirects: options.followRedirects ?? true,
    pipeline: options.pipeline === undefined ? undefined : whole("pipeline", options.pipeline, 1),
    mostRequests: options.pipeline
      ? Infinity
      : Math.max(options.maxConnections ?? 0, limitsFrom({ threads: options.threads }).maxConnections),
    threads: options.threads === undefined ? undefined : whole("threads", options.threads, 1),
    reportsFinalizing: options.onEvent !== undefined && options.reportsFinalizing !== false,
  };
}

export function withLimits(current: FullLimits, changes: Limits): FullLimits {
  const hostLimits = Object.entries(changes.hostLimits ?? current.hostLimits).map(([host, limit]) => {
    if (limit.connections !== undefined) whole(`The connections of ${host}`, limit.connections, 1);
    if (limit.rate !== undefined) rate(`The rate of ${host}`, limit.rate);
    return [host.toLowerCase(), limit] as const;
  });
  const count = (name: "connectionsPerHost" | "maxFiles"): number | undefined => {
    const value = changes[name] ?? current[name];
    return value === undefined ? undefined : whole(name, value, 1);
  };
  return {
    connectionsPerHost: count("connectionsPerHost"),
    maxConnections: whole("maxConnections", changes.maxConnections ?? current.maxConnections, 1),
    maxFiles: count("maxFiles"),
    rate: rate("rate", changes.rate ?? current.rate),
    totalRate: rate("totalRate", changes.totalRate ?? current.totalRate),
    requestsPerSecond: amount("requestsPerSecond", changes.requestsPerSecond ?? current.requestsPerSecond),
    hostLimits: Object.assign(Object.create(null), Object.fromEntries(hostLimits)),
  };
}

/** What one of `shards` machines is held to, with the defaults filled in. */
export function shareOfLimits(given: Limits, shards: number): FullLimits {
  const limits = limitsFrom(given);
  const shareOfRate = (whole: Rate): Rate => scaleRate(whole, 1 / shards);
  const hostLimits = Object.entries(limits.hostLimits).map(([host, { rate, connections }]) => [
    host,
    { rate: rate && shareOfRate(rate), connections: connections && shareOfConnections(connections, shards) },
  ]);
  return withLimits(limits, {
    rate: shareOfRate(limits.rate),
    totalRate: shareOfRate(limits.totalRate),
    requestsPerSecond: limits.requestsPerSecond / shards,
    connectionsPerHost: limits.connectionsPerHost && shareOfConnections(limits.connectionsPerHost, shards),
    maxConnections: shareOfConnections(limits.maxConnections, shards),
    hostLimits: Object.fromEntries(hostLimits),
  });
}

export function shareOfConnections(count: number, shards: number): number {
  return Math.max(1, Math.floor(count / shards));
}

function whole(name: string, value: number, least: number): number {
  const valid = (Number.isInteger(value) || value === Infinity) && value >= least;
  return checked(name, value, valid, `a whole number, ${least} or more`);
}

function positive(name: string, value: number): number {
  return checked(name, value, value > 0, "a number above 0");
}

function amount(name: string, value: number): number {
  return checked(name, value, Number.isFinite(value) && value >= 0, "a number, 0 or more");
}

function rate(name: string, value: Rate): Rate {
  return typeof value === "object" ? value : amount(name, value);
}

function checked(name: string, value: number, valid: boolean, expected: string): number {
  if (valid) return value;
  throw new DownloadError("validation", `${name} must be ${expected}, not ${value}.`);
}

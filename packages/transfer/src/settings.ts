import { DownloadError } from "@dl/paths-errors";
import type { Rate } from "@dl/token-bucket";
import { descriptorLimit } from "./budget/descriptors.js";
import type { DownloaderOptions, Limits } from "./options.js";

/** The options with their defaults filled in, and times in milliseconds. */
export interface Settings extends Required<Limits> {
  retries: number;
  timeoutMs: number;
  stallMs: number;
  stallBytesPerSecond: number;
  followRedirects: boolean;
  pipeline: number;
  reportsFinalizing: boolean;
}

type Given = Omit<DownloaderOptions, "onEvent"> & { onEvent?: unknown };

const MOST_CONNECTIONS = 256;
/** A connection's file takes a descriptor too, and so does one that is being published. */
const DESCRIPTORS_PER_CONNECTION = 4;

const NAMES: Record<keyof DownloaderOptions, true> = {
  connectionsPerHost: true,
  maxConnections: true,
  maxFiles: true,
  rate: true,
  totalRate: true,
  requestsPerSecond: true,
  hostLimits: true,
  retries: true,
  timeoutSeconds: true,
  stallSeconds: true,
  stallBytesPerSecond: true,
  followRedirects: true,
  pipeline: true,
  onPipelineAdvice: true,
  stopsOnFullDisk: true,
  signal: true,
  onEvent: true,
  reportsFinalizing: true,
  hostHeaders: true,
  netrc: true,
  cookies: true,
  userAgent: true,
  proxy: true,
  ca: true,
};
export const OPTION_NAMES = Object.keys(NAMES);

const DEFAULT_LIMITS: Omit<Required<Limits>, "maxConnections"> = {
  connectionsPerHost: 4,
  maxFiles: Infinity,
  rate: 0,
  totalRate: 0,
  requestsPerSecond: 0,
  hostLimits: {},
};

export function settingsFrom(options: Given): Settings {
  return {
    ...withLimits({ ...DEFAULT_LIMITS, maxConnections: options.maxConnections ?? defaultMaxConnections() }, options),
    retries: whole("retries", options.retries ?? 5, 0),
    timeoutMs: positive("timeoutSeconds", options.timeoutSeconds ?? 30) * 1000,
    stallMs: positive("stallSeconds", options.stallSeconds ?? 60) * 1000,
    stallBytesPerSecond: amount("stallBytesPerSecond", options.stallBytesPerSecond ?? 1),
    followRedirects: options.followRedirects ?? true,
    pipeline: whole("pipeline", options.pipeline ?? 1, 1),
    reportsFinalizing: options.onEvent !== undefined && options.reportsFinalizing !== false,
  };
}

export function withLimits(current: Required<Limits>, changes: Limits): Required<Limits> {
  const hostLimits = Object.entries(changes.hostLimits ?? current.hostLimits).map(([host, limit]) => {
    if (limit.connections !== undefined) whole(`The connections of ${host}`, limit.connections, 1);
    if (limit.rate !== undefined) rate(`The rate of ${host}`, limit.rate);
    return [host.toLowerCase(), limit] as const;
  });
  return {
    connectionsPerHost: whole("connectionsPerHost", changes.connectionsPerHost ?? current.connectionsPerHost, 1),
    maxConnections: whole("maxConnections", changes.maxConnections ?? current.maxConnections, 1),
    maxFiles: whole("maxFiles", changes.maxFiles ?? current.maxFiles, 1),
    rate: rate("rate", changes.rate ?? current.rate),
    totalRate: rate("totalRate", changes.totalRate ?? current.totalRate),
    requestsPerSecond: amount("requestsPerSecond", changes.requestsPerSecond ?? current.requestsPerSecond),
    hostLimits: Object.assign(Object.create(null), Object.fromEntries(hostLimits)),
  };
}

function defaultMaxConnections(): number {
  return Math.max(1, Math.min(MOST_CONNECTIONS, Math.floor(descriptorLimit() / DESCRIPTORS_PER_CONNECTION)));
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

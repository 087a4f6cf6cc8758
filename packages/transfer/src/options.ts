import type { Rate } from "@dl/token-bucket";
import type { AccessOptions } from "./access/options.js";
import type { Job, TransferEvent } from "./job.js";

export interface HostLimit {
  rate?: Rate;
  connections?: number;
}

/** The budgets of a downloader. A host is a URL's `host`, port included. All can be changed while it runs. */
export interface Limits {
  /** Open connections to each host. Spare ones split large files. By default, as many as add speed. */
  connectionsPerHost?: number;
  /** Open connections in all. Default 256, or a quarter of the limit on open files if that is less. */
  maxConnections?: number;
  /** Files in flight. One that is waiting for its host does not count. Default `usualFiles`. */
  maxFiles?: number;
  /** Bytes a second from each host, or a timetable of them. Default 0, which is unlimited. */
  rate?: Rate;
  /** The same for all hosts together. */
  totalRate?: Rate;
  /** Requests a second to each host. Default 0, which is unlimited. */
  requestsPerSecond?: number;
  /** Overrides by host. A name without a port applies to each of its ports. */
  hostLimits?: Readonly<Record<string, HostLimit>>;
}

/** A run that spends its time waiting for round trips, and the `pipeline` that would help. */
export interface PipelineAdvice {
  host: string;
  pipeline: number;
  /** About how many times as fast the host's files would come. */
  gain: number;
}

/** A host that has all the connections that `usualConnections` allows, and would be faster on more. */
export interface ConnectionAdvice {
  host: string;
  connections: number;
}

/** A host's files are being held back, by a pause in a timetable or because its quota of requests is spent. */
export interface Wait {
  reason: "timetable" | "quota";
  host: string;
  /** Undefined for a timetable that never goes on. */
  until: Date | undefined;
  /** All of that, for people. */
  message: string;
}

export interface DownloaderOptions<J extends Job = Job> extends Limits, AccessOptions {
  /** The most connections that a host gets where neither the limits nor a job's `pace` say. Default 4. */
  usualConnections?: number;
  /** Files in flight where `maxFiles` is not given. Small files and jobs with a `pace` are not held to it. Default unlimited. */
  usualFiles?: number;
  /** How many machines share the budgets. This one takes its part of every rate and count of connections. Default 1. */
  shards?: number;
  /** Failures in a row that a file may have without gaining a byte. Default 5; 0 leaves retrying to the caller. */
  retries?: number;
  /** How long to wait for a response's headers. Default 30. */
  timeoutSeconds?: number;
  /** A body has stalled when it averages less than `stallBytesPerSecond` (default 1) for this long. Default 60. */
  stallSeconds?: number;
  stallBytesPerSecond?: number;
  /** Default true. When false, a redirect is an `http_client` failure. */
  followRedirects?: boolean;
  /**
   * Requests in flight on each connection, for many small files from far away. By default they share connections only
   * as HTTP/2 streams, and only at a host that was given no rate and no number of connections.
   */
  pipeline?: number;
  /**
   * Threads for connections, hashing and writing; 1 keeps everything on the caller's. By default there are as many as
   * there are cores, up to 8, and they start only when the caller's thread is busy. A process has one set of them.
   */
  threads?: number;
  /** Called at most once, when a host's many small files are plainly held back by round trips. */
  onPipelineAdvice?: (advice: PipelineAdvice) => void;
  /** The same for a host that more connections would speed up. Only one of the two is ever called. */
  onConnectionAdvice?: (advice: ConnectionAdvice) => void;
  /** Called when such a wait begins. */
  onWait?: (wait: Wait) => void;
  /**
   * Whether a disk that is found full cancels every other transfer, present and future. Default false. A file that
   * is known beforehand not to fit fails alone either way.
   */
  stopsOnFullDisk?: boolean;
  /** Aborting cancels every transfer, present and future. */
  signal?: AbortSignal;
  /** Called synchronously. If it throws, the transfer that the event is about fails. */
  onEvent?: (event: TransferEvent<J>) => void;
  /** Whether `onEvent` gets `finalizing`. Default true. Small files cost less if no rename has to wait for that. */
  reportsFinalizing?: boolean;
}

import type { Pour } from "@dl/part-writer";
import type { Checksum, DownloadError } from "@dl/paths-errors";
import type { TokenBucket } from "@dl/token-bucket";
import type { Access } from "./access/access.js";
import type { Connections } from "./budget/connections.js";
import type { Host, Hosts } from "./budget/host.js";
import type { Clock } from "./clock.js";
import type { Authorize, Slices, Version } from "./job.js";
import type { EngineSettings } from "./settings.js";

/** What the transports of one downloader share. */
export interface TransportContext {
  readonly settings: EngineSettings;
  readonly clock: Clock;
  readonly hosts: Hosts;
  readonly access: Access;
  readonly connections: Connections;
}

/**
 * One protocol. It keeps to each host's budget of connections and bytes, times out a server that does not answer, and
 * judges what is answered. When to ask again, and what to ask for, is decided above it.
 */
export interface Transport {
  link(url: URL, terms: Terms): Link;
  /** How many requests one connection to `host` may carry at once. */
  depth(host: Host): number;
  /** Opens connections for requests to come. Returns a function that gives up those which are not open yet. */
  openSpares?(url: URL, count: number): () => void;
}

/** What holds for every request of one job. */
export interface Terms {
  /** The job's own URL. Its credentials go to that origin only. */
  readonly jobUrl: URL;
  readonly headers: Readonly<Record<string, string>> | undefined;
  readonly authorize?: Authorize;
  readonly allowHtml?: boolean;
  readonly allowMetalink?: boolean;
  readonly slices?: Slices;
  /** The job's own rate limit. */
  readonly bucket: TokenBucket | undefined;
  readonly timeoutMs: number;
  readonly expectedSize: number | undefined;
  readonly checksum: Checksum | undefined;
  readonly etagIsMd5: boolean;
  /** The name that the file is saved under, if the caller has chosen one. */
  readonly filename: string | undefined;
}

/** One URL, and what its transport has learned about it. */
export interface Link {
  /** The host that last served it, which after a redirect is not the URL's own. */
  readonly servingHost: Host;
  /** The sink is never called before this returns. */
  open(ask: Ask, sink: Sink): Flow;
  /** Its bytes were wrong. Returns true, once, if they came from a cache that later requests will go past. */
  bypassCaches?(): boolean;
  /** `ask` has failed. Returns true if that was at another address than its host's usual one, which later requests keep to. */
  blameAddress?(ask: Ask): boolean;
}

export type Ask =
  /** The file from its first byte. A repeat races an unanswered request, and takes only what is plainly a stored file. */
  | { kind: "file"; isRepeat?: boolean }
  /** A reply with no body. */
  | { kind: "facts" }
  | RangeAsk
  | DocumentAsk
  /** A reply with a folder's `entries`, and no body. */
  | { kind: "listing" };

/** The bytes from `start` up to `end`, which may be Infinity. Any other answer is a fault with a `mismatch`. */
export interface RangeAsk {
  kind: "range";
  start: number;
  end: number;
  version: Version;
  /** Whether only the size has to agree, because the bytes will be checked in another way. */
  bySizeOnly: boolean;
}

/** Whatever the server has to say, a final refusal included. The reply has a `document`. */
export interface DocumentAsk {
  kind: "document";
  method: "GET" | "HEAD";
  followRedirects: boolean;
}

export interface FolderEntry {
  name: string;
  /** The name as it goes in a URL, since names need not be UTF-8. */
  segment: string;
  kind: "file" | "folder" | "link" | "unknown";
  size?: number;
  /** As listed. */
  modified?: string;
  /** Where a link leads. */
  target?: string;
}

export interface Reply {
  /** Its size is that of the whole file. */
  version: Version;
  /** The offset in the file at which the body ends, which may be short of what was asked for. Infinity if unknown. */
  end: number;
  /** What the reply says of ranges. `unrelated` is for a body that was decoded, whose offsets the server does not know. */
  ranges: "offered" | "unknown" | "refused" | "unrelated";
  /** What the server states of the whole file. */
  digest?: Checksum & { statedBy?: string };
  /** One safe path segment. */
  name(): string;
  document?: { url: string; status: number; headers: Headers };
  /** For a document that is a refusal: why the server says that it refused, given the body. */
  reasonIn?(body: Buffer): string | undefined;
  /** For a document that is a 401. */
  loginAdvice?: string;
  entries?: FolderEntry[];
}

/** Hears `onReply`, any `onData`, and `onEnd`; or `onFault` at any point, and nothing after it. */
export interface Sink {
  /** The request has a connection. Again for each redirect. */
  onSent(request: { method: string; url: URL; range: string | undefined }): void;
  onReply(reply: Reply): void;
  /** The chunk is the sink's to keep. */
  onData(chunk: Buffer): void;
  /** Between two chunks: where the next bytes may go in place of `onData`, for as long as it takes them all. */
  openPour?(): Pour | undefined;
  onEnd(): void;
  onFault(fault: Fault): void;
}

/** A request under way. */
export interface Flow {
  /** Where redirects have led it so far. */
  readonly host?: Host;
  /** Whether we, and not the server, are holding the body up. */
  readonly paused: boolean;
  /** Whether it is on a main thread that has become too busy, so that a new request would do better. */
  readonly isBetterMoved?: boolean;
  /** If it is one stream of a connection, how many that has. */
  readonly streams?: number;
  /** Only from `onData`. */
  holdUntil(ready: Promise<void>): void;
  /** The sink hears no more. Safe from inside the sink, and more than once. */
  stop(): void;
}

/**
 * How far a request got: no connection, no answer, an answer without the file, or part of the file.
 * `verdict` is a request that was never sent, because others had just found its host dead.
 */
export type Phase = "verdict" | "connect" | "headers" | "status" | "body";

/**
 * Why an answer cannot serve as what was asked for.
 * - `changed`: the file is no longer the version asked for.
 * - `disputed`: the server names another version, though the file may well be the same.
 * - `unserved`: nothing speaks against the version, but the range, or the facts, did not come.
 */
export type Mismatch = "changed" | "disputed" | "unserved";

export interface Fault {
  error: DownloadError;
  phase: Phase;
  /** Where it happened, which after a redirect is not the link's own URL. */
  url: URL;
  host: Host;
  mismatch?: Mismatch;
  /** Whether asking again can help, where that is not what `error.retryable` says. */
  isRetryable?: boolean;
  /** How long the server asked us to wait. */
  waitMs?: number;
  /** The server says that we ask too often, so all of the host's requests should hold back. */
  isBusy?: boolean;
  /** This is also what servers say to one connection too many. */
  mayBeCrowding?: boolean;
  /** It is forbidden with no reason given, which is also how servers ban a client for a while. */
  isUnexplained?: boolean;
  /** This is also what servers say to a range that they do not want. */
  mayRejectRanges?: boolean;
  /** Whether other connections to the host were in use at some time during the request. */
  hadCompany?: boolean;
}

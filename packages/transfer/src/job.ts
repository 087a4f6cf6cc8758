import type { Writable } from "node:stream";
import type { Claim, OldFile, Seen } from "@dl/part-writer";
import type { Checksum, DownloadError } from "@dl/paths-errors";
import type { Pace } from "./pace.js";

/** What the first response says of a file that has no name yet. */
export interface Offer {
  /** One safe path segment, from Content-Disposition or else the URL. */
  filename: string;
  size: number | undefined;
}

/** The path chosen for a file, with the checksum that goes with that name, if there is one. */
export interface Naming {
  path: string;
  checksum?: Checksum;
}

/**
 * Where a file goes: a path (missing folders are made), a function that chooses the path once the server has
 * answered, or a stream, which gets the bytes in order and is left open.
 */
export type Destination = string | ((offer: Offer) => string | Naming) | Writable;

/** A file that is whole, verified and flushed, and does not have its name yet. */
export interface FinishedFile {
  path: string;
  /** Where its bytes can be read. */
  partPath: string;
  size: number;
  sha256: string;
}

/** How to ask for one URL. */
export interface Authorization {
  /** The URL to request in its place, such as a signed one. */
  url: string;
  /** They go wherever `url` leads, and win over all but the job's own. */
  headers: Readonly<Record<string, string>>;
  /** They were got in exchange for a login, and so win over the job's own too. */
  replacesLogin?: boolean;
  /**
   * Told when HTTP refuses the request with a 400, 401 or 403. If it gives true, the URL is authorized and asked for
   * once more, so that a token can be dropped or renewed. `login` is the Basic header that the request had, if any.
   */
  onRefused?: (refusal: {
    status: number;
    reason: string | undefined;
    login?: string | undefined;
  }) => boolean | Promise<boolean>;
  /** Told of any other answer. */
  onAccepted?: () => void;
}

/** Asked as each request is made, for each hop of a redirect too, so it must judge by the URL what may be sent. */
export type Authorize = (url: string) => Authorization | Promise<Authorization>;

/** Which version of a file some bytes are from. */
export interface Version {
  size?: number;
  /** Names these exact bytes. */
  tag?: string;
  /** Shows a change, but proves nothing when it stays the same. */
  weakTag?: string;
  /** The server's date for the file, as text that `Date.parse` reads. */
  modified?: string;
}

/** Some ranges of one version of a file. */
export interface Slices {
  /** Each is `[start, end)`, and none is empty. */
  ranges: ReadonlyArray<readonly [number, number]>;
  /** As `readRange` gave it. */
  version: Version;
}

/** One file to fetch. */
export interface Job {
  /** May hold `user:password@`. */
  url: string | URL;
  to: Destination;
  /** Other URLs of the same file: used together with `url` under a checksum, and otherwise as fallbacks. */
  mirrors?: ReadonlyArray<string | URL>;
  /** As text, it is `md5:HEX` or the like, or hex whose length tells the algorithm. */
  checksum?: Checksum | string;
  /** Short for a `checksum` with this algorithm. */
  sha256?: string;
  /** Whether an ETag of 32 hex digits is the file's MD5, as on S3 unless the response shows it to be encrypted. */
  etagIsMd5?: boolean;
  /** The expected length in bytes. Any other length is an `integrity` failure. */
  size?: number;
  /** Sent to the origin of `url`, and elsewhere only if known to be harmless. Range and If-Range are refused. */
  headers?: Readonly<Record<string, string>> | Headers;
  authorize?: Authorize;
  /**
   * Takes a web page as the file. Otherwise it is that only under a name that ends in `.html`, `.htm` or `.xhtml`, as
   * an attachment, or with the given checksum or size. See `standInOf`.
   */
  allowHtml?: boolean;
  /** The same for a Metalink, whose names end in `.meta4` or `.metalink`. */
  allowMetalink?: boolean;
  /**
   * What to do when the path already holds a file. A file that matches `checksum` is always kept, with no request.
   * - `replace` (the default) downloads, and replaces it once the new file is verified.
   * - `update` keeps it if it is the server's, and otherwise replaces it.
   * - `confirm` keeps it if it is the server's, and otherwise reports a `conflict`.
   * - `skip` keeps it unseen, whatever the checksum.
   * - `fail` reports a `conflict`.
   */
  ifExists?: "replace" | "update" | "confirm" | "skip" | "fail";
  /**
   * The `version` of an earlier success whose file the caller still vouches for. Under `update` and `confirm`, the job
   * is `skipped` if the server still has that version, whatever is at the path.
   */
  knownVersion?: string;
  /** The file at the path is known to be edited, or to come from elsewhere. Under `replace` it is not even hashed. */
  distrustExisting?: boolean;
  /** The caller's word that a file at the path is the server's if it has the server's size. A checksum outranks it. */
  adoptExisting?: boolean;
  /**
   * Files on this machine that may have the checksum. In place of a download, the first that does is copied, or cloned
   * where the disk can.
   */
  copiesOf?: (checksum: Checksum) => readonly string[];
  /**
   * Hears, every MiB or so, that the first `length` bytes at `partPath` are written and proved to belong together. A
   * smaller length than before means that bytes were taken back. The last ones, and a small file's, are not announced.
   */
  onPrefix?: (partPath: string, length: number) => void;
  /** Fetch only these, joined, as if they were the file. Any answer but those bytes is an `integrity` failure. */
  slices?: Slices;
  /** Awaited before a file gets its name, with no connection held. Throwing rejects the file. */
  beforePublish?: (file: FinishedFile) => void | Promise<void>;
  /** Awaited just before a different file at the path is replaced. It may move that away; throwing leaves it there. */
  beforeReplace?: (old: OldFile) => void | Promise<void>;
  /** A file at the path that is still like this is replaced with no `beforeReplace`, which is quicker. */
  replaceable?: Seen;
  /** Continue a partial that an earlier attempt left, and write checkpoints for a later one. Default true. */
  resume?: boolean;
  /** Whether the partial stays after a failure or a cancellation. Default: when `resume` is on and it can be resumed. */
  keepPartial?: (partial: { error: DownloadError; bytes: number; resumable: boolean }) => boolean;
  /** The URL that a partial was started from: the caller's word that `url` is a fresh link to the same file. */
  resumeFrom?: string | URL;
  /** The same word, from a caller that no longer has that URL. It covers another query, but not another path. */
  isSameFile?: boolean;
  /** A claim on `sidecarsOf(path).claim` that the caller holds and will release. By default the engine takes its own. */
  claim?: Claim;
  /** Bytes a second for this file alone, within the other limits. */
  rate?: number;
  /**
   * Higher starts first; equal ones start in the order added. Default 0. In a crowd of hosts, that order and a fraction
   * below a whole priority give way to reusing a connection.
   */
  priority?: number;
  /** For the hosts that serve it, redirect targets included, unless the limits give them a number of connections. */
  pace?: Pace;
  /** At most so many connections for this file, within the other limits. */
  connections?: number;
  /** In place of the downloader's, for this file. */
  retries?: number;
  timeoutSeconds?: number;
  /** Called a few times a second while bytes arrive, and once when the file is whole. */
  onProgress?: (progress: Progress) => void;
  /** The caller's own data, which the engine leaves alone. */
  context?: unknown;
}

export interface Success {
  /** `skipped` when the existing file was kept. */
  status: "downloaded" | "skipped";
  /** Its bytes came from one of `copiesOf`. */
  reused?: true;
  /** Undefined for a stream. */
  path: string | undefined;
  size: number;
  /** The bytes of the file that this attempt fetched, which is less than `size` after a resume. */
  fetchedBytes: number;
  /** Present for every download, and for a skipped file that was checked against a SHA-256. */
  sha256: string | undefined;
  /** Whether the file matched the job's checksum, the hub's own or, under `etagIsMd5`, the server's digest. */
  verified: boolean;
  /** The server's validators, as opaque text that can be stored and given as a later job's `knownVersion`. */
  version?: string;
  /** What the reply that brought the file called it, if that is not the name that it has. */
  offeredName?: string;
  /** What the file at `path` had when it was published or judged. Absent if `knownVersion` alone decided. */
  written?: { size: number; mtimeMs: number };
}

export interface Failure {
  status: "failed" | "cancelled";
  path: string | undefined;
  error: DownloadError;
  /** The bytes left in the partial; 0 when there is none. */
  keptBytes: number;
  /** The partial holds bytes that do not belong to the file, and could not be removed. It is never resumed. */
  partialUnsafe: boolean;
  /** The disk was found full, so other files would fail too. Not set for a file that was only too large for it. */
  diskIsFull?: boolean;
}

export type Outcome = Success | Failure;

export interface Progress {
  /** Bytes held, those of an earlier attempt included. */
  bytes: number;
  /** Bytes received by this attempt. Never goes down. */
  fetchedBytes: number;
  size: number | undefined;
  bytesPerSecond: number;
  etaSeconds: number | undefined;
  connections: number;
  /** False if a stop would lose the bytes held, or the server that is sending them has not offered ranges. */
  isResumable?: boolean;
  /** The byte ranges held, in order, each as `[start, end)`. */
  ranges: ReadonlyArray<readonly [number, number]>;
}

/** A job that a downloader has accepted. */
export interface Transfer<J extends Job = Job> {
  readonly job: J;
  /** The job's URL, as text. */
  readonly url: string;
  /** Known from the start when the job names it, and otherwise from the `response` event on. */
  readonly path: string | undefined;
  /** Resolves once the file is published or cleaned up. Never rejects. */
  readonly outcome: Promise<Outcome>;
  /** Cheap enough to poll. */
  progress(): Progress;
  /** Ends the transfer as `cancelled`, unless its file is whole and already on its way to its name. */
  cancel(): void;
  /** Reorders a transfer that is still waiting. */
  setPriority(priority: number): void;
}

/** What happens to a transfer. Text in events is redacted and printable. */
export type TransferEvent<J extends Job = Job> = { transfer: Transfer<J> } & EventDetail;

export type EventDetail =
  /** Its turn has come. Once, and not for a job that is refused or cancelled while it waits. */
  | { type: "start" }
  /** The server has begun to send the file. Again if the file has to start over. */
  | { type: "response"; size: number | undefined; resumedBytes: number }
  | { type: "request"; method: string; url: string; range: string | undefined }
  | { type: "split"; start: number; end: number }
  | { type: "retry"; error: DownloadError; delayMs: number }
  /** A decision that only a verbose log needs: a connection replaced, a fall back to one stream. */
  | { type: "note"; message: string }
  /** The file is verified and flushed; the rename follows as soon as the listener returns. */
  | { type: "finalizing"; size: number; sha256: string }
  /** Always last, exactly once. */
  | { type: "end"; outcome: Outcome };

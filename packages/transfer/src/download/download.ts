import { basename } from "node:path";
import {
  ChecksumError,
  type Leftover,
  type Pour,
  type Published,
  RenameError,
  SMALL_FILE_BYTES,
} from "@dl/part-writer/internal";
import { DownloadError } from "@dl/paths-errors";
import { TokenBucket } from "@dl/token-bucket";
import type { CheckedJob, Urls } from "../check-job.js";
import type { Naming, Outcome, Progress } from "../job.js";
import type { Fault, Reply } from "../transport.js";
import type { Assembly } from "./assembly.js";
import { AttemptBytes } from "./attempt-bytes.js";
import type { DiskSpace } from "./disk-space.js";
import { Gathering } from "./gathering.js";
import type { Mirror } from "./mirror.js";
import type { RecentFiles } from "./recent-files.js";
import type { RecoveryStep } from "./recovery.js";
import type { Request, RequestEstimate } from "./request.js";
import type { SmallBody } from "./small-body.js";
import { nameFor, Target } from "./target.js";
import { type Engine, type FailureCost, Task, type TaskOwner } from "./task.js";

export interface FileEngine extends Engine {
  readonly diskSpace: DiskSpace;
  readonly recentFiles: RecentFiles;
  /** Aborts when every transfer is cancelled. */
  readonly signal: AbortSignal;
}

export interface FileOwner extends TaskOwner {
  end(outcome: Outcome): void;
}

/**
 * One job: it chooses each request for its file, and hands each answer to the target or to the gathering. A new file's
 * first GET is its download, with no probe before it, since a link may work only once and HEAD is often refused.
 */
export class Download extends Task {
  readonly isFile = true;
  readonly tally: AttemptBytes;
  #hasStarted = false;
  #path: string | undefined;
  /** Undefined until the file has a name, and its path has been looked at. */
  #target: Target | undefined;
  /** Undefined until it is known that the file has to be fetched. */
  #gathering: Gathering | undefined;
  /** An earlier partial is being continued, and no reply has said so yet. */
  #isResuming = false;
  #hasRetriedChecksum = false;
  #offeredName: string | undefined;
  #interruption: AbortController | undefined;

  constructor(
    readonly job: CheckedJob,
    urls: Urls,
    protected override readonly engine: FileEngine,
    protected override readonly owner: FileOwner,
  ) {
    const terms = {
      jobUrl: urls[0],
      slices: job.slices,
      headers: job.headers,
      authorize: job.authorize,
      allowHtml: job.allowHtml,
      allowMetalink: job.allowMetalink,
      bucket: job.rate ? new TokenBucket(job.rate, engine.clock.platform.now()) : undefined,
      timeoutMs: job.timeoutSeconds ? job.timeoutSeconds * 1000 : engine.settings.timeoutMs,
      expectedSize: job.size,
      checksum: job.checksum,
      etagIsMd5: job.etagIsMd5 === true,
      filename: typeof job.to === "string" ? basename(job.to) : undefined,
    };
    super(engine, owner, urls, terms, job.retries ?? engine.settings.retries);
    this.tally = new AttemptBytes(engine.clock.platform);
    if (typeof job.to === "string") this.#path = job.to;
  }

  get path(): string | undefined {
    return this.#path;
  }

  /** Absent while the file is on the short path. */
  get assembly(): Assembly | undefined {
    return this.#gathering?.assembly;
  }

  /** Whether all of its bytes have come. */
  get isWhole(): boolean {
    return this.#gathering?.whole !== undefined;
  }

  progress(): Progress {
    const { small, assembly } = this.#gathering ?? {};
    const version = small?.reply.version ?? assembly?.version;
    // A server that is sending the file has had its chance to offer ranges.
    const isInDoubt = this.requests.some(({ stage, mirror }) => stage === "answered" && mirror.ranges === "unknown");
    const isKept = this.job.resume !== false && this.#path !== undefined;
    return this.tally.progress({
      bytes: small?.bytes ?? assembly?.bytes ?? 0,
      size: version?.size ?? this.job.size,
      connections: this.requests.length,
      ranges: assembly?.version ? assembly.writer.held.ranges : small?.bytes ? [[0, small.bytes]] : [],
      isResumable: assembly?.version && isKept && assembly.canBeJoined && !isInDoubt,
    });
  }

  /** Opens a request for a range that nothing else is reading. */
  fetchPiece(mirror: Mirror, start: number, end: number, estimate?: RequestEstimate): void {
    this.assembly?.handOut(start, end, (ask) => this.open(mirror, ask, estimate));
    if (estimate) this.emit({ type: "split", start, end });
  }

  /** Sends a request that has had no answer once more, and lets the two race. */
  repeat({ mirror, ask, estimate }: Request): void {
    this.note(`Asking ${mirror.host.name} again on another connection.`);
    this.open(mirror, ask.kind === "file" ? { kind: "file", isRepeat: true } : ask, { strikes: estimate.strikes + 1 });
  }

  override tick(sinceLastMs: number): void {
    if (this.#gathering?.small?.isTooSlow(this.engine.clock.now())) this.#gathering?.leaveShortPath();
    if (this.assembly) this.#collectPours(this.assembly);
    super.tick(sinceLastMs);
  }

  override close(request: Request): void {
    if (this.#gathering?.small?.request === request && !request.isStopped) this.#gathering?.leaveShortPath();
    this.assembly?.release(request);
    super.close(request);
  }

  override fail(error: unknown): void {
    super.fail(error);
    this.#interruption?.abort();
  }

  protected needsRequest(turn: Mirror | undefined): boolean {
    if (!this.#hasStarted) this.#start();
    const target = this.#target;
    if (!target) return true;
    const { existing } = target;
    const held = this.#gathering?.whole;
    if (existing?.need === "keep") this.#end(target.keep(existing));
    // The lane bounds how many existing files are read at once.
    else if (existing?.need === "hash") this.onDisk(() => existing.hash(this.#ownSignal()), SMALL_FILE_BYTES, turn);
    else if (held) this.onDisk(() => this.#publish(target, held), Math.min(held.bytes, SMALL_FILE_BYTES));
    else {
      if ((existing?.need ?? "fetch") === "fetch") this.#gather(target);
      return true;
    }
    return false;
  }

  protected ask(mirror: Mirror): void {
    const existing = this.#target?.existing;
    const { assembly } = this;
    const gap = this.canContinue(mirror) && assembly?.freeRanges()[0];
    if (existing?.need === "facts") this.open(mirror, { kind: "facts" });
    else if (gap) this.fetchPiece(mirror, ...gap);
    else if (assembly?.writer.canStartOver === false) throw cannotStartOver();
    else this.open(mirror, { kind: "file" });
  }

  override canContinue(mirror: Mirror): boolean {
    return this.assembly !== undefined && this.assembly.bytes > 0 && this.assembly.canJoin(mirror);
  }

  protected takeReply(request: Request, reply: Reply): void {
    const { ask, mirror } = request;
    if (ask.kind !== "range") this.#winRace(request);
    if (ask.kind === "facts") return this.#takeFacts(reply);
    mirror.sawReply(reply);
    this.#offeredName ??= reply.name();
    if (ask.kind === "file") this.#takeFile(request, reply);
    else if (this.assembly?.pieceOf(request)) this.#takePiece(this.assembly, request, reply);
    if (this.assembly?.mayBeSplit) this.engine.schedule.wake(this);
  }

  onData(request: Request, chunk: Buffer): void {
    const { small, assembly } = this.#gathering ?? {};
    const piece = assembly?.pieceOf(request);
    if (small) {
      small.add(chunk);
      this.tally.add(chunk.length);
      this.#checkLength(small.bytes);
      if (small.isTooLarge) this.#gathering?.leaveShortPath();
    } else if (assembly && piece) {
      this.tally.add(assembly.write(request, chunk));
      this.#checkLength(piece.position);
      const { congestion } = assembly.writer;
      if (congestion && !request.isStopped) request.holdUntil(congestion);
    }
  }

  override openPour(request: Request): Pour | undefined {
    return this.assembly?.openPour(request);
  }

  onEnd(request: Request): void {
    if (this.#gathering?.small?.end(this.engine.clock.now())) return super.close(request);
    this.#gathering?.leaveShortPath();
    if (!this.assembly?.pieceOf(request)) return this.close(request);
    if (this.assembly.end(request)) return;
    const message = `${request.mirror.servingHost.name} sent only part of the file.`;
    this.recoverFromBody(request, new DownloadError("network", message));
  }

  protected closeFailed(request: Request): FailureCost | undefined {
    this.#gathering?.leaveShortPath();
    const { assembly } = this;
    const { kind } = request.ask;
    const asked = kind === "file" || assembly?.pieceOf(request) ? kind : "check";
    const hasDelivered = assembly?.hasDelivered(request) ?? false;
    this.close(request);
    if (assembly?.isComplete) return void assembly.closeAll();
    if (assembly?.takeProgress()) for (const mirror of this.mirrors) mirror.sawProgress();
    return { asked, hasDelivered, isOrigin: request.mirror === assembly?.origin };
  }

  protected override changeCourse(step: RecoveryStep, mirror: Mirror, { error }: Fault): void {
    if (step.action === "fetch-instead") this.#target?.existing?.skipFacts();
    if (step.action === "stop-ranges") this.assembly?.stopRanges(mirror);
    if (step.action === "fall-back") this.assembly?.fallBack(error.message, step);
  }

  protected onFailure(error: DownloadError): void {
    const path = this.#path;
    const diskIsFull =
      path !== undefined && this.engine.diskSpace.isLeftFull(path, error) && !this.#gathering?.isEvicted;
    const status = error.code === "cancelled" ? "cancelled" : "failed";
    const end = ({ keptBytes, unsafe }: Leftover): void =>
      this.#end({ status, path, error, keptBytes, partialUnsafe: unsafe, ...(diskIsFull && { diskIsFull }) });
    if (this.assembly) void this.#target?.giveUp(this.assembly, error, !this.#gathering?.isEvicted).then(end);
    else end({ keptBytes: error instanceof RenameError ? error.keptBytes : 0, unsafe: false });
  }

  #start(): void {
    this.#hasStarted = true;
    this.emit({ type: "start" });
    const { job } = this;
    if (typeof job.to === "function" || this.isOver) return;
    if (typeof job.to === "object") this.#target = new Target(job, undefined);
    else if (!this.engine.recentFiles.expectsNew(job)) this.#aimAt({ path: job.to });
  }

  #aimAt(naming: Naming, isTakenForNew = false): Target {
    this.#path = naming.path;
    this.#target = new Target(this.job, naming, isTakenForNew);
    const { existing } = this.#target;
    this.engine.recentFiles.sawPath(existing?.isAbsent === true);
    if (existing?.need === "facts" && this.engine.recentFiles.expectsChange(this.job)) existing.skipFacts();
    return this.#target;
  }

  /** For a file that was asked for first. */
  #aimByReply(reply: Reply): Target {
    const { to } = this.job;
    const { size } = reply.version;
    if (typeof to === "function") return this.#aimAt(nameFor({ filename: reply.name(), size }, to));
    return this.#aimAt({ path: to as string }, (size ?? Infinity) <= SMALL_FILE_BYTES);
  }

  #gather(target: Target): Gathering {
    if (this.#gathering) return this.#gathering;
    this.#gathering = new Gathering(target, this.mirrors, this.engine.diskSpace, {
      close: (request) => this.close(request),
      note: (message) => this.note(message),
      shouldReadOn: (request, ahead) => this.engine.schedule.shouldReadOn(request, ahead),
      sawPoured: (request, bytes) => {
        request.sawBytes(bytes);
        this.tally.add(bytes);
      },
      fail: (error) => this.fail(error),
      progress: () => this.progress(),
    });
    this.#isResuming = this.#gathering.prepare(this.job);
    if (this.#isResuming) this.engine.recentFiles.sawPath(false);
    return this.#gathering;
  }

  #winRace(request: Request): void {
    for (const rival of this.requests) {
      if (rival === request || rival.ask.kind !== request.ask.kind) continue;
      if (request.estimate.strikes > rival.estimate.strikes) request.mirror.servingHost.path.sawLinkRepeated();
      this.close(rival);
    }
  }

  #takeFacts(reply: Reply): void {
    const existing = this.#target?.existing;
    existing?.sawReply(reply, false);
    if (existing?.need === "keep") this.engine.recentFiles.sawVersion(this.job, false);
  }

  #takeFile(request: Request, reply: Reply): void {
    const { job } = this;
    const { size } = reply.version;
    if (size !== undefined && size !== (job.size ?? size)) {
      request.mirror.giveUp(sizeMismatch(size, job.size));
      return this.close(request);
    }
    const target = this.#target ?? this.#aimByReply(reply);
    target.existing?.sawReply(reply, true);
    const isNeeded = (target.existing?.need ?? "fetch") === "fetch";
    this.engine.recentFiles.sawVersion(job, isNeeded);
    if (!isNeeded) return this.close(request);
    // A request that was made before the partial could be asked for must not be the end of it.
    const isEarly = !this.#gathering;
    const gathering = this.#gather(target);
    if (isEarly && this.mirrors.some((mirror) => this.canContinue(mirror))) return this.close(request);

    this.#isResuming = false;
    gathering.begin(request, reply, this.engine.clock.now());
    this.emit({ type: "response", size, resumedBytes: 0 });
  }

  #takePiece(assembly: Assembly, request: Request, reply: Reply): void {
    if (!assembly.admit(request, reply)) {
      const { servingHost: host, url } = request.mirror;
      const error = new DownloadError("network", `${host.name} sent less than the overlap between two pieces.`);
      return this.recover(request, { error, phase: "status", url, host, mismatch: "unserved" });
    }
    if (this.#isResuming) this.emit({ type: "response", size: assembly.version?.size, resumedBytes: assembly.bytes });
    this.#isResuming = false;
  }

  #collectPours(assembly: Assembly): void {
    const { hosts } = this.engine;
    try {
      assembly.collect(({ host, mirror }) => !hosts.hasRateLimit(host) && !hosts.hasRateLimit(mirror.host));
      this.#checkLength(assembly.bytes);
    } catch (error) {
      this.fail(error);
    }
  }

  #checkLength(bytes: number): void {
    const { size } = this.job;
    if (bytes > (size ?? Infinity)) throw sizeMismatch(`more than ${size}`, size);
  }

  #ownSignal(): AbortSignal {
    this.#interruption ??= new AbortController();
    return this.#interruption.signal;
  }

  /** Resolves without an outcome if the bytes are wrong and something else is still worth trying. */
  async #publish(target: Target, held: SmallBody | Assembly): Promise<void> {
    if (held.bytes !== (this.job.size ?? held.bytes)) return this.#reject(sizeMismatch(held.bytes, this.job.size));
    const { reportsFinalizing } = this.engine.settings;
    // A signal of its own would cost a small file more than its hash does.
    const signal = this.#gathering?.small ? this.engine.signal : this.#ownSignal();
    const onVerified = ({ size, sha256 }: Published): void => {
      if (this.isOver) throw new Error("The download has already failed.");
      if (reportsFinalizing) this.owner.emit({ type: "finalizing", size, sha256 });
    };
    try {
      const published = await target.publish(held, { signal, onVerified, mayRenameAtOnce: !reportsFinalizing });
      this.#end(target.successOf(held, published, this.tally.fetchedBytes));
    } catch (error) {
      if (!(error instanceof ChecksumError)) throw error;
      this.#reject(error);
    }
  }

  /**
   * Pieces get one more try as a single stream, in case the fault was in joining them, and a cache's bytes get one from
   * the origin. Then the mirror is given up.
   */
  #reject(error: DownloadError): void {
    const { assembly } = this;
    if (assembly?.writer.canStartOver === false) throw error;
    const mirror = this.#gathering?.small?.request.mirror ?? assembly?.origin;
    const wasCached = mirror?.link.bypassCaches?.();
    if (assembly?.isJoined && !this.#hasRetriedChecksum) {
      this.#hasRetriedChecksum = true;
      assembly.fallBack(error.message, { changed: true });
      return assembly.stopSplitting();
    }
    this.#gathering?.discard();
    if (!wasCached) mirror?.giveUp(error);
  }

  #end(outcome: Outcome): void {
    this.markEnded();
    this.#gathering?.release();
    const offeredName = this.#offeredName;
    const isOther = offeredName !== undefined && this.#path !== undefined && offeredName !== basename(this.#path);
    if (isOther && !("error" in outcome)) outcome.offeredName = offeredName;
    this.owner.end(outcome);
  }
}

function sizeMismatch(actual: number | string, expected: number | undefined): DownloadError {
  return new DownloadError("integrity", `The server's file has ${actual} bytes, but ${expected} were expected.`, {
    hint: "Check that the size is for this version of the file.",
  });
}

function cannotStartOver(): DownloadError {
  const message = "The download cannot be continued, and the bytes already sent to the stream cannot be taken back.";
  return new DownloadError("integrity", message, { hint: "Download to a file instead." });
}

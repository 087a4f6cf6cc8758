import { basename } from "node:path";
import { ChecksumError, type Leftover, type Published, RenameError, SMALL_FILE_BYTES } from "@dl/part-writer";
import { DownloadError } from "@dl/paths-errors";
import { TokenBucket } from "@dl/token-bucket";
import type { CheckedJob, Urls } from "../check-job.js";
import type { Outcome, Progress } from "../job.js";
import type { Fault, Reply } from "../transport.js";
import { Assembly } from "./assembly.js";
import type { DiskSpace, Occupant } from "./disk-space.js";
import type { Mirror } from "./mirror.js";
import type { Step } from "./recovery.js";
import type { Outlook, Request } from "./request.js";
import { maybeSmall, SmallBody } from "./small-body.js";
import { Tally } from "./tally.js";
import { nameFor, Target } from "./target.js";
import { type Engine, type Owner, type Stake, Task } from "./task.js";

export interface FileEngine extends Engine {
  readonly diskSpace: DiskSpace;
  /** Aborts when every transfer is cancelled. */
  readonly signal: AbortSignal;
}

export interface FileOwner extends Owner {
  end(outcome: Outcome): void;
}

/** One job: it decides about an existing file, gathers the bytes in memory or in an assembly, and publishes them. */
export class Download extends Task {
  readonly isFile = true;
  readonly tally = new Tally();
  #hasStarted = false;
  #path: string | undefined;
  /** Undefined until the file has a name. */
  #target: Target | undefined;
  #hasLookedForPartial = false;
  #small: SmallBody | undefined;
  #assembly: Assembly | undefined;
  /** An earlier partial is being continued, and no reply has said so yet. */
  #isResuming = false;
  #hasRetriedChecksum = false;
  #interruption: AbortController | undefined;
  #occupant: Occupant | undefined;
  #isEvicted = false;

  constructor(
    readonly job: CheckedJob,
    urls: Urls,
    protected override readonly engine: FileEngine,
    protected override readonly owner: FileOwner,
  ) {
    const terms = {
      jobUrl: urls[0],
      headers: job.headers,
      bucket: job.rate ? new TokenBucket(job.rate) : undefined,
      timeoutMs: job.timeoutSeconds ? job.timeoutSeconds * 1000 : engine.settings.timeoutMs,
      expectedSize: job.size,
      checksum: job.checksum,
      etagIsMd5: job.etagIsMd5 === true,
      filename: typeof job.to === "string" ? basename(job.to) : undefined,
    };
    super(engine, owner, urls, terms, job.retries ?? engine.settings.retries);
    if (typeof job.to === "string") this.#path = job.to;
  }

  get path(): string | undefined {
    return this.#path;
  }

  /** Absent while the file is on the short path. */
  get assembly(): Assembly | undefined {
    return this.#assembly;
  }

  progress(): Progress {
    const [small, assembly] = [this.#small, this.#assembly];
    const version = small?.reply.version ?? assembly?.version;
    return this.tally.progress({
      bytes: small?.bytes ?? assembly?.bytes ?? 0,
      size: version?.size ?? this.job.size,
      connections: this.requests.length,
      ranges: assembly?.version ? assembly.writer.held.ranges : small?.bytes ? [[0, small.bytes]] : [],
      isResumable: assembly?.version && this.job.resume !== false && this.#path !== undefined && assembly.canBeJoined,
    });
  }

  /** Opens a request for a range that nothing else is reading. */
  fetchPiece(mirror: Mirror, start: number, end: number, outlook?: Outlook): void {
    this.#assembly?.handOut(start, end, (ask) => this.open(mirror, ask, outlook));
    if (outlook) this.emit({ type: "split", start, end });
  }

  /** Sends a request that has had no answer once more, and lets the two race. */
  repeat({ mirror, ask, outlook }: Request): void {
    this.note(`Asking ${mirror.host.name} again on another connection.`);
    this.open(mirror, ask.kind === "file" ? { kind: "file", isRepeat: true } : ask, { strikes: outlook.strikes + 1 });
  }

  override tick(sinceLastMs: number): void {
    if (this.#small?.isTooSlow(this.engine.clock.now())) this.#leaveShortPath();
    super.tick(sinceLastMs);
  }

  override close(request: Request): void {
    if (this.#small?.request === request && !request.isStopped) this.#leaveShortPath();
    this.#assembly?.release(request);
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
    const held = this.#small ?? (this.#assembly?.isComplete ? this.#assembly : undefined);
    if (existing?.need === "keep") this.#end(target.keep(existing));
    // The lane bounds how many existing files are read at once.
    else if (existing?.need === "hash") this.onDisk(() => existing.hash(this.#ownSignal()), SMALL_FILE_BYTES, turn);
    else if (held) this.onDisk(() => this.#publish(target, held), Math.min(held.bytes, SMALL_FILE_BYTES));
    else {
      if ((existing?.need ?? "fetch") === "fetch") this.#prepareToFetch(target);
      return true;
    }
    return false;
  }

  protected ask(mirror: Mirror): void {
    const [existing, assembly] = [this.#target?.existing, this.#assembly];
    const gap = this.canContinue(mirror) && assembly?.freeRanges()[0];
    if (existing?.need === "facts") this.open(mirror, { kind: "facts" });
    else if (existing?.need === "sample") this.open(mirror, existing.beginSample());
    else if (gap) this.fetchPiece(mirror, ...gap);
    else if (assembly?.writer.canStartOver === false) throw cannotStartOver();
    else this.open(mirror, { kind: "file" });
  }

  override canContinue(mirror: Mirror): boolean {
    return this.#assembly !== undefined && this.#assembly.bytes > 0 && this.#assembly.canJoin(mirror);
  }

  protected onReply(request: Request, reply: Reply): void {
    const { ask, mirror } = request;
    if (ask.kind !== "range") this.#winRace(request);
    if (ask.kind === "facts") return this.#target?.existing?.sawReply(reply, false);
    mirror.sawReply(reply);
    if (ask.kind === "file") this.#takeFile(request, reply);
    else if (this.#assembly?.pieceOf(request)) this.#takePiece(this.#assembly, request, reply);
    if (this.#assembly?.mayBeSplit) this.engine.schedule.wake(this);
  }

  protected onData(request: Request, chunk: Buffer): void {
    const [small, assembly] = [this.#small, this.#assembly];
    const piece = assembly?.pieceOf(request);
    if (small) {
      small.add(chunk);
      this.tally.add(chunk.length);
      this.#checkLength(small.bytes);
      if (small.isTooLarge) this.#leaveShortPath();
    } else if (assembly && piece) {
      this.tally.add(assembly.write(request, chunk));
      this.#checkLength(piece.position);
      const { congestion } = assembly.writer;
      if (congestion && !request.isStopped) request.holdUntil(congestion);
    } else this.#takeSampleBytes(request, chunk);
  }

  protected onEnd(request: Request): void {
    if (this.#small?.end(this.engine.clock.now())) return super.close(request);
    this.#leaveShortPath();
    if (!this.#assembly?.pieceOf(request)) {
      if (request.ask.kind === "range") this.#target?.existing?.sawSampleEnd();
      return this.close(request);
    }
    if (this.#assembly.end(request)) return;
    const message = `${request.mirror.servingHost.name} sent only part of the file.`;
    this.recoverFromBody(request, new DownloadError("network", message));
  }

  protected closeFailed(request: Request): Stake | undefined {
    this.#leaveShortPath();
    const assembly = this.#assembly;
    const { kind } = request.ask;
    const asked = kind === "file" || assembly?.pieceOf(request) ? kind : "check";
    const hasDelivered = assembly?.hasDelivered(request) ?? false;
    this.close(request);
    if (assembly?.isComplete) return void assembly.closeAll();
    if (assembly?.takeProgress()) for (const mirror of this.mirrors) mirror.sawProgress();
    return { asked, hasDelivered, isOrigin: request.mirror === assembly?.origin };
  }

  protected override changeCourse(step: Step, mirror: Mirror, { error }: Fault): void {
    if (step.action === "fetch-instead") this.#target?.existing?.sawRefusal();
    if (step.action === "stop-ranges") this.#assembly?.stopRanges(mirror);
    if (step.action === "fall-back") this.#assembly?.fallBack(error.message, step);
  }

  protected onFailure(error: DownloadError): void {
    const path = this.#path;
    const diskIsFull = path !== undefined && this.engine.diskSpace.isLeftFull(path, error) && !this.#isEvicted;
    const status = error.code === "cancelled" ? "cancelled" : "failed";
    const end = ({ keptBytes, unsafe }: Leftover): void =>
      this.#end({ status, path, error, keptBytes, partialUnsafe: unsafe, ...(diskIsFull && { diskIsFull }) });
    if (this.#assembly) void this.#target?.giveUp(this.#assembly, error, !this.#isEvicted).then(end);
    else end({ keptBytes: error instanceof RenameError ? error.keptBytes : 0, unsafe: false });
  }

  #start(): void {
    this.#hasStarted = true;
    this.emit({ type: "start" });
    const { to } = this.job;
    if (typeof to !== "function" && !this.isOver)
      this.#target = new Target(this.job, typeof to === "string" ? { path: to } : undefined);
  }

  /** Takes up an earlier partial, and makes sure of the room for a file whose size is known. Once. */
  #prepareToFetch(target: Target): void {
    if (this.#hasLookedForPartial) return;
    this.#hasLookedForPartial = true;
    const { resumeFrom = "", isSameFile = false, size } = this.job;
    if (target.needsWriter()) this.#isResuming = this.#assemble(target).inherit(URL.parse(resumeFrom), isSameFile);
    const knownSize = size ?? this.#assembly?.version?.size;
    if (knownSize !== undefined) this.#reserve(knownSize);
  }

  #assemble(target: Target): Assembly {
    this.#assembly ??= new Assembly(target.openWriter(), this.mirrors, target.checksum, {
      close: (request) => this.close(request),
      note: (message) => this.note(message),
    });
    return this.#assembly;
  }

  /** Moves a small body that has turned out large, slow or faulty into an assembly. */
  #leaveShortPath(): void {
    const small = this.#small;
    if (!small) return;
    this.#small = undefined;
    try {
      const assembly = this.#assemble(this.#target as Target);
      this.#reserve(small.reply.version.size);
      assembly.begin(small.request, small.reply);
      for (const chunk of small.chunks) assembly.write(small.request, chunk);
    } catch (error) {
      this.fail(error);
    }
  }

  #reserve(size: number | undefined): void {
    const path = this.#path;
    if (path === undefined || (size ?? Infinity) <= SMALL_FILE_BYTES) return;
    this.#occupant ??= {
      path,
      progress: () => this.progress(),
      evict: (error) => {
        this.#isEvicted = true;
        this.fail(error);
      },
    };
    const heldBytes = this.#assembly?.writer.held.total ?? 0;
    this.engine.diskSpace.reserve(this.#occupant, Math.max(0, (size ?? 0) - heldBytes));
  }

  #winRace(request: Request): void {
    for (const rival of this.requests) {
      if (rival === request || rival.ask.kind !== request.ask.kind) continue;
      if (request.outlook.strikes > rival.outlook.strikes) request.mirror.servingHost.path.sawLinkRepeated();
      this.close(rival);
    }
  }

  #takeFile(request: Request, reply: Reply): void {
    const { job } = this;
    const { size } = reply.version;
    if (size !== undefined && size !== (job.size ?? size)) {
      request.mirror.giveUp(sizeMismatch(size, job.size));
      return this.close(request);
    }
    if (typeof job.to === "function" && !this.#target) {
      const naming = nameFor({ filename: reply.name(), size }, job.to);
      this.#path = naming.path;
      this.#target = new Target(job, naming);
    }
    const target = this.#target as Target;
    target.existing?.sawReply(reply, true);
    if ((target.existing?.need ?? "fetch") !== "fetch") return this.close(request);
    // A request that was made before the partial could be asked for must not be the end of it.
    const isEarly = !this.#hasLookedForPartial;
    this.#prepareToFetch(target);
    if (isEarly && this.mirrors.some((mirror) => this.canContinue(mirror))) return this.close(request);

    this.#isResuming = false;
    if (!this.#assembly && maybeSmall(reply)) {
      this.#small = new SmallBody(request, reply, this.engine.clock.now());
    } else {
      this.#reserve(size);
      this.#assemble(target).begin(request, reply);
    }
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

  #takeSampleBytes(request: Request, chunk: Buffer): void {
    const existing = this.#target?.existing;
    existing?.sawSampleBytes(chunk);
    if (existing?.need !== "sample") this.close(request);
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
    const signal = this.#small ? this.engine.signal : this.#ownSignal();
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

  /** Pieces get one more try as a single stream, in case the fault was in joining them. Then the mirror is given up. */
  #reject(error: DownloadError): void {
    const [small, assembly] = [this.#small, this.#assembly];
    this.#small = undefined;
    if (assembly?.writer.canStartOver === false) throw error;
    if (assembly?.isJoined && !this.#hasRetriedChecksum) {
      this.#hasRetriedChecksum = true;
      assembly.fallBack(error.message, { changed: true });
      return assembly.stopSplitting();
    }
    assembly?.abandon();
    (small?.request.mirror ?? assembly?.origin)?.giveUp(error);
  }

  #end(outcome: Outcome): void {
    this.markEnded();
    if (this.#occupant) this.engine.diskSpace.release(this.#occupant);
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

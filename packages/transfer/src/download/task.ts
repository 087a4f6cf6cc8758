import type { Pour } from "@dl/part-writer";
import { type DownloadError, redactUrl, toDownloadError } from "@dl/paths-errors";
import type { Host, Hosts } from "../budget/host.js";
import type { Clock } from "../clock.js";
import type { EventDetail } from "../job.js";
import type { EngineSettings } from "../settings.js";
import type { Ask, Fault, Reply, Terms, Transport } from "../transport.js";
import type { Ahead } from "./assembly.js";
import { Mirror } from "./mirror.js";
import { decideRecovery, type RecoveryStep, type Situation } from "./recovery.js";
import { Request, type RequestEstimate, type RequestListener, type Sent } from "./request.js";
import { type GiveUp, isUnanswered, type Retry } from "./retry-policy.js";
import { SlicedLink } from "./sliced-link.js";
import { StallWatch } from "./stall-watch.js";

/** What a task needs of the scheduler. A lane is the right to have one request under way for a listed host. */
export interface Schedule {
  takeLane(task: Task, host: Host): void;
  returnLane(task: Task, host: Host): void;
  /** False if the task must close the request and wait for another turn. */
  admitReply(task: Task, request: Request, reply: Reply): boolean;
  /** For a request at the end of its piece, whose body goes on. */
  shouldReadOn(request: Request, ahead: Ahead): boolean;
  /** Asks for a call of `settle`, and for another look at spare connections. */
  wake(task: Task): void;
  /** Runs work that must not reject, of which only so much may be outstanding. It holds `bytes` of memory. */
  onDisk(work: () => Promise<void>, bytes: number): void;
}

/** What all the tasks of one downloader share. */
export interface Engine {
  readonly settings: EngineSettings;
  readonly clock: Clock;
  readonly hosts: Hosts;
  readonly transports: { for(protocol: string): Transport };
  readonly schedule: Schedule;
}

/** Whom a task works for. */
export interface TaskOwner {
  /** Asks for `takeTurn` when `host` has a lane, in its own order or after all that wait now. */
  queue(host: Host, goesLast: boolean): void;
  /** Throws what the listener throws. */
  emit(event: EventDetail): void;
}

/** What a failed request meant to the task. */
export type FailureCost = Pick<Situation, "asked" | "hasDelivered" | "isOrigin">;

const FRESH: RequestEstimate = { strikes: 0 };

/**
 * Something to fetch, from its first turn to its end. This is the one retry layer: it waits for turns, holds the open
 * requests and deals with their faults. What to ask for, and what the answers are for, is the subclass's.
 */
export abstract class Task implements RequestListener {
  /** Whether it counts towards the limit on files in flight. */
  abstract readonly isFile: boolean;
  readonly mirrors: readonly Mirror[];
  #requests: readonly Request[] = [];
  /** The mirror that it waits for, from asking for a turn until that comes. */
  #awaited: Mirror | undefined;
  #isOnDisk = false;
  #keepsLane = false;
  #hasEnded = false;
  #error: DownloadError | undefined;
  #cancelAlarm: (() => void) | undefined;
  #stallWatch: StallWatch | undefined;
  #receivedBytes = 0;
  #yields = 0;

  constructor(
    protected readonly engine: Engine,
    protected readonly owner: TaskOwner,
    urls: readonly URL[],
    readonly terms: Terms,
    readonly retries: number,
  ) {
    const { hosts, transports } = engine;
    this.mirrors = urls.map((url) => {
      const link = transports.for(url.protocol).link(url, terms);
      return new Mirror(url, hosts.of(url), terms.slices ? new SlicedLink(link, terms.slices) : link);
    });
    this.#awaited = this.mirrors[0];
  }

  /** With nothing open: starts whatever needs no request, or else returns true. `turn` has a lane for us now. */
  protected abstract needsRequest(turn: Mirror | undefined): boolean;
  /** With nothing open, and a lane at the mirror's host. */
  protected abstract ask(mirror: Mirror): void;
  protected abstract takeReply(request: Request, reply: Reply): void;
  abstract onData(request: Request, chunk: Buffer): void;
  abstract onEnd(request: Request): void;
  /** Closes a request that has failed. Undefined if it has left nothing to recover. */
  protected abstract closeFailed(request: Request): FailureCost | undefined;
  /** Cleans up and reports. Called once, with no request open and no work on the disk. */
  protected abstract onFailure(error: DownloadError): void;

  /** Whether the mirror could add to what is held, rather than start again. */
  canContinue(_mirror: Mirror): boolean {
    return false;
  }

  /** Carries out a decision about ranges, which only a subclass that asks for them can meet. */
  protected changeCourse(_step: RecoveryStep, _mirror: Mirror, _fault: Fault): void {}

  /** Where a request may write by itself. */
  openPour(_request: Request): Pour | undefined {
    return undefined;
  }

  onSent({ method, url, range }: Sent): void {
    const { hosts } = this.engine;
    const isListed = this.mirrors.some((mirror) => mirror.host.name === url.host);
    if (!isListed) hosts.sawRedirect((this.mirrors[0] as Mirror).host, hosts.of(url));
    this.emit({ type: "request", method, url: redactUrl(url.href), range });
  }

  onReply(request: Request, reply: Reply): void {
    this.engine.hosts.sawReply(request.waitedMs);
    request.mirror.host.limit.controller.failures.sawAnswer();
    if (this.engine.schedule.admitReply(this, request, reply)) this.takeReply(request, reply);
    else this.close(request);
  }

  sawBytes(bytes: number): void {
    this.#receivedBytes += bytes;
  }

  get requests(): readonly Request[] {
    return this.#requests;
  }

  /** How many it holds. */
  get lanes(): number {
    return this.#requests.length + Number(this.#keepsLane);
  }

  get isOver(): boolean {
    return this.#hasEnded || this.#error !== undefined;
  }

  /** How often it has given up its connection to others. */
  get yields(): number {
    return this.#yields;
  }

  get hasOwnRate(): boolean {
    return this.terms.bucket !== undefined;
  }

  /** The host that it queued for has a lane. */
  takeTurn(): void {
    const turn = this.#awaited;
    this.#awaited = undefined;
    if (!this.isOver) this.#advance(turn);
  }

  /** Takes the next step, if nothing is under way. */
  settle(): void {
    if (this.#hasEnded || this.#isOnDisk) return;
    const error = this.#error;
    if (!error) return void (this.#awaited || this.#requests.length > 0 || this.#advance(undefined));
    for (const request of this.#requests) this.close(request);
    this.markEnded();
    this.onFailure(error);
  }

  tick(sinceLastMs: number): void {
    const nowMs = this.engine.clock.now();
    for (const request of this.#requests) if (request.paused) request.gauge.excuse(nowMs);
    const flowing = this.#requests.filter(({ stage }) => stage === "answered");
    if (!flowing[0]) return;
    this.#stallWatch ??= new StallWatch(this.engine.settings);
    const isHeldUp = flowing.some(({ paused }) => paused);
    const error = this.#stallWatch.check(this.#receivedBytes, isHeldUp, sinceLastMs);
    if (!error) return;
    for (const request of this.#requests) if (request !== flowing[0]) this.close(request);
    this.recoverFromBody(flowing[0], error);
  }

  /** Gives up its connections, at no cost in allowance, and gets in line again. */
  standAside(): void {
    this.#yields++;
    for (const request of this.#requests) {
      request.mirror.host.reach.sawDelay();
      this.note(`${request.mirror.host.name} is slow to answer; letting others go first.`);
      this.close(request);
    }
  }

  /** Stops a request and frees its lane. */
  close(request: Request): void {
    if (request.isStopped) return;
    request.stop();
    this.#requests = this.#requests.filter((each) => each !== request);
    this.engine.schedule.returnLane(this, request.mirror.host);
  }

  /** Safe to call at any time, from a listener too. Only the first call counts. */
  fail(error: unknown): void {
    if (this.isOver) return;
    this.#error = toDownloadError(error);
    this.#cancelAlarm?.();
    this.engine.schedule.wake(this);
  }

  note(message: string): void {
    this.emit({ type: "note", message });
  }

  protected emit(event: EventDetail): void {
    try {
      if (!this.isOver) this.owner.emit(event);
    } catch (error) {
      this.fail(error);
    }
  }

  protected markEnded(): void {
    this.#hasEnded = true;
  }

  protected open(mirror: Mirror, ask: Ask, estimate = FRESH): Request {
    const request = new Request(mirror, ask, estimate, this.engine.clock, this);
    this.#requests = [...this.#requests, request];
    this.engine.schedule.takeLane(this, mirror.host);
    return request;
  }

  /** Nothing else happens to the task until the work is over. A turn keeps its lane meanwhile. */
  protected onDisk(work: () => Promise<void>, bytes: number, turn?: Mirror): void {
    const { schedule } = this.engine;
    this.#isOnDisk = true;
    this.#keepsLane = turn !== undefined;
    if (turn) schedule.takeLane(this, turn.host);
    schedule.onDisk(async () => {
      try {
        if (!this.#error) await work();
      } catch (error) {
        this.fail(error);
      }
      this.#isOnDisk = this.#keepsLane = false;
      if (turn) schedule.returnLane(this, turn.host);
      else if (!this.#hasEnded) schedule.wake(this);
    }, bytes);
  }

  protected recoverFromBody(request: Request, error: DownloadError): void {
    this.recover(request, { error, phase: "body", url: request.mirror.url, host: request.mirror.servingHost });
  }

  /** Closes a request that has failed, and records on its mirror and host when to ask again, or that it is no use. */
  recover(request: Request, fault: Fault): void {
    const cost = this.closeFailed(request);
    if (!cost) return;
    const { mirror } = request;
    if (mirror.link.blameAddress?.(request.ask)) return;
    const { host } = fault;
    const nowMs = this.engine.clock.now();
    const isExtra = this.#requests.length > 0;
    const othersSilentMs = Math.min(...this.#requests.map(({ gauge }) => gauge.silentMs(nowMs)));
    const { step, limit, isExcused } = decideRecovery({
      ...cost,
      fault,
      isExtra,
      othersSilentMs,
      mirror: mirror.record,
      freeWait: isExtra || this.retries === 0 ? undefined : mirror.refusalWait.consider(fault, nowMs),
      host: {
        busyConnections: host.busyConnections,
        countExplainsRefusals: host.limit.explainsRefusals,
        findsOwnCount: host.pace === "bulk" && host.limit.given === undefined,
        hasAnswered: host.reach.hasAnswered,
        silentMs: isUnanswered(fault.phase) ? host.reach.sawSilence(nowMs) : 0,
        graceMs: host.reach.graceLeftMs(nowMs, this.terms.timeoutMs),
      },
      retries: this.retries,
      random: this.engine.clock.platform.random(),
    });
    if (fault.error.retryable && !fault.mismatch && fault.phase !== "verdict" && step.action !== "pause-extras")
      mirror.host.limit.controller.failures.sawFailure({ isRefusal: fault.mayBeCrowding === true });
    if (isExcused && !isExtra) mirror.excuseRefusal(host.limit.value);
    if (limit === "lower") host.limit.stepDown(host.busyConnections, nowMs);
    else if (limit !== undefined) host.limit.restore(limit);
    if (isExcused) this.note(`${host.name} refused a connection; using ${host.limit.value}.`);

    if (step.action === "retry" || step.action === "give-up") this.#retryOrGiveUp(request, fault, step, nowMs);
    else if (step.action === "leave-to-others") this.emit({ type: "retry", error: fault.error, delayMs: 0 });
    else if (step.action === "pause-extras") mirror.pauseExtras(nowMs, othersSilentMs);
    else if (step.action === "hold-off-extras") {
      host.coolUntil(nowMs + step.coolMs);
      mirror.holdOffExtras(nowMs, step.forGood, this.engine.clock.platform.random());
      this.note(`An extra connection failed: ${fault.error.message}`);
    } else if (step.action !== "ask-again") this.changeCourse(step, mirror, fault);
    else if (step.isLapse) mirror.excuseLapse();
  }

  #retryOrGiveUp({ mirror, gauge }: Request, fault: Fault, answer: Retry | GiveUp, nowMs: number): void {
    const { host, url, error, phase, isRetryable = error.retryable } = fault;
    // The gauge starts a moment after the timeout does, and two timeouts must add up to a host's whole grace.
    const hasTimedOut = phase === "headers" && error.code === "timeout";
    const costMs = Math.max(gauge.silentMs(nowMs), hasTimedOut ? this.terms.timeoutMs : 0);
    // A host that has never answered has had its tries once it has timed out twice, on whichever URLs.
    const isLast = !answer.retry || (error.code === "timeout" && !host.reach.hasAnswered);
    let verdict = false;
    if (fault.waitMs !== undefined) host.reach.sawRequestedWait();
    else if (phase === "status" && !isRetryable) host.reach.sawService();
    else if (phase !== "verdict" && isRetryable)
      verdict = host.reach.sawRefusal({ error, url, isLast, costMs, nowMs, timeoutMs: this.terms.timeoutMs });
    if (answer.retry && !verdict) {
      mirror.retryAfter(answer, nowMs, isUnanswered(fault.phase) ? costMs : undefined);
      if (answer.coolMs > 0) host.coolUntil(nowMs + answer.coolMs);
      return this.emit({ type: "retry", error, delayMs: Math.round(answer.delayMs) });
    }
    mirror.giveUp(answer.retry ? error : answer.error);
    if (!answer.retry && answer.blame)
      host.reach.blame(answer.error, url, { certain: answer.blame === "certain", costMs, nowMs });
    if (this.mirrors.every((each) => each.error)) this.fail(this.mirrors[0]?.error);
  }

  #advance(turn: Mirror | undefined): void {
    try {
      if (!this.needsRequest(turn) || this.isOver) return;
      const nowMs = this.engine.clock.now();
      const verdict = turn?.host.reach.verdictFor(turn.url, nowMs);
      if (verdict) turn?.giveUp(verdict);
      const mirror = this.#bestMirror(nowMs);
      if (!mirror) return this.fail(this.mirrors[0]?.error);
      const atMs = mirror.availableAtMs;
      if (mirror === turn && atMs <= nowMs) return this.ask(mirror);
      this.#awaited = mirror;
      const queue = (): void => this.owner.queue(mirror.host, mirror.refusalWait.goesLast);
      if (atMs <= nowMs) queue();
      else this.#cancelAlarm = this.engine.clock.alarm(atMs, queue);
    } catch (error) {
      this.fail(error);
    }
  }

  /** One that can continue if there is one, and then the readiest. */
  #bestMirror(nowMs: number): Mirror | undefined {
    const live = this.mirrors.filter((mirror) => !mirror.error);
    if (live.length <= 1) return live[0];
    const continuing = live.filter((mirror) => this.canContinue(mirror));
    const readiness = (mirror: Mirror): number => Math.max(nowMs, mirror.availableAtMs);
    const trouble = (mirror: Mirror): number => mirror.trouble + Number(mirror.host.reach.isUnpromising);
    return (continuing.length > 0 ? continuing : live).sort(
      (a, b) => readiness(a) - readiness(b) || trouble(a) - trouble(b),
    )[0];
  }
}

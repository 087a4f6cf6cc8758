import { hash } from "node:crypto";
import type { Host } from "../budget/host.js";
import type { Slices, Version } from "../job.js";
import type { Ask, Fault, Flow, Link, Reply, Sink } from "../transport.js";

/** The first request ends here, so that the rest can be shared out without cutting it off. */
const FIRST_BYTES = 512 * 1024;

/** Presents some ranges of one version of a file, joined, as a file of their own, which can be split and resumed. */
export class SlicedLink implements Link {
  /** Where each range begins in the joined file, and last, where that ends. */
  readonly #starts = [0];
  readonly #version: Version;

  constructor(
    private readonly whole: Link,
    private readonly slices: Slices,
  ) {
    for (const [start, end] of slices.ranges) this.#starts.push((this.#starts.at(-1) as number) + end - start);
    this.#version = { size: this.#starts.at(-1), tag: `"${hash("sha256", JSON.stringify(slices))}"` };
  }

  get servingHost(): Host {
    return this.whole.servingHost;
  }

  open(ask: Ask, sink: Sink): Flow {
    const size = this.#version.size as number;
    const [start, end] = ask.kind === "range" ? [ask.start, Math.min(ask.end, size)] : [0, Math.min(size, FIRST_BYTES)];
    const reply: Reply = { version: this.#version, end, ranges: "offered", name: () => "" };
    const flow = new SlicedFlow((position, next) => this.#openAt(position, end, next), start, reply, sink);
    // All that its reply can say is known, so the other pieces need not wait a round trip for it.
    if (ask.kind === "file") queueMicrotask(() => flow.announce());
    return flow;
  }

  /** Asks for the bytes from `position`, up to `end` or the end of the range that it is in. */
  #openAt(position: number, end: number, sink: Sink): Flow {
    const index = this.#starts.findLastIndex((start) => start <= position);
    const [from, to] = this.slices.ranges[index] as [number, number];
    const start = from + position - (this.#starts[index] as number);
    const { version } = this.slices;
    return this.whole.open(
      { kind: "range", start, end: Math.min(to, start + end - position), version, bySizeOnly: false },
      limitedTo(Math.min(to - start, end - position), sink),
    );
  }
}

/** A server may send more than was asked for, which here would pass for the next range's bytes. */
function limitedTo(length: number, sink: Sink): Sink {
  let left = length;
  return {
    onSent: (request) => sink.onSent(request),
    onReply: (reply) => sink.onReply(reply),
    onData(chunk) {
      const wanted = left;
      left -= chunk.length;
      if (wanted > 0) sink.onData(left < 0 ? chunk.subarray(0, wanted) : chunk);
      if (left < 0 && wanted >= 0) sink.onEnd();
    },
    onEnd: () => sink.onEnd(),
    onFault: (fault) => sink.onFault(fault),
  };
}

/** One request for each range that it crosses, in turn, passed on as a single reply. */
class SlicedFlow implements Flow, Sink {
  #flow: Flow;
  #openedAt: number;
  #hasReplied = false;
  #isAwaitingRange = true;
  #isStopped = false;

  constructor(
    private readonly openAt: (position: number, sink: Sink) => Flow,
    private position: number,
    private readonly reply: Reply,
    private readonly sink: Sink,
  ) {
    this.#openedAt = position;
    this.#flow = openAt(position, this);
  }

  get host(): Host | undefined {
    return this.#flow.host;
  }

  get paused(): boolean {
    return (this.#hasReplied && this.#isAwaitingRange) || this.#flow.paused;
  }

  holdUntil(ready: Promise<void>): void {
    this.#flow.holdUntil(ready);
  }

  stop(): void {
    this.#isStopped = true;
    this.#flow.stop();
  }

  onSent(request: Parameters<Sink["onSent"]>[0]): void {
    if (!this.#hasReplied) this.sink.onSent(request);
  }

  onReply(): void {
    this.#isAwaitingRange = false;
    this.announce();
  }

  announce(): void {
    if (this.#hasReplied || this.#isStopped) return;
    this.#hasReplied = true;
    this.sink.onReply(this.reply);
  }

  onData(chunk: Buffer): void {
    this.position += chunk.length;
    this.sink.onData(chunk);
  }

  onEnd(): void {
    if (this.#isStopped) return;
    if (this.position === this.reply.end || this.position === this.#openedAt) return this.sink.onEnd();
    this.#flow.stop();
    [this.#openedAt, this.#isAwaitingRange] = [this.position, true];
    this.#flow = this.openAt(this.position, this);
  }

  /** There is no single stream to fall back to, so an answer that is not the range is final. */
  onFault(fault: Fault): void {
    this.sink.onFault(fault.mismatch ? { ...fault, mismatch: undefined, isRetryable: false } : fault);
  }
}

import type { Platform } from "./platform.js";

export const TICK_MS = 25;
/** A longer gap between ticks is sleep, a stopped process or a blocked event loop, and none is the server's fault. */
const LONGEST_GAP_MS = 200;

interface Alarm {
  atMs: number;
  /** Undefined once it is cancelled. */
  ring: (() => void) | undefined;
}

/** Milliseconds during which we were awake to listen. Every timeout is measured on it, with one timer for all. */
export class Clock {
  #elapsedMs = 0;
  #lastTickMs: number;
  /** Set while it runs. */
  #cancelTick: (() => void) | undefined;
  #alarms: Alarm[] = [];

  constructor(
    readonly platform: Platform,
    private readonly onTick: (sinceLastMs: number) => void,
  ) {
    this.#lastTickMs = platform.now();
  }

  now(): number {
    const gapMs = this.platform.now() - this.#lastTickMs;
    return this.#elapsedMs + (this.#cancelTick ? Math.min(gapMs, LONGEST_GAP_MS) : gapMs);
  }

  /** Calls `ring` on the first tick from `atMs` on. Returns a function that cancels it. */
  alarm(atMs: number, ring: () => void): () => void {
    const alarm: Alarm = { atMs, ring };
    this.#alarms.push(alarm);
    return () => {
      alarm.ring = undefined;
    };
  }

  /** A running clock keeps the process alive. */
  start(): void {
    if (this.#cancelTick) return;
    this.#settle();
    this.#awaitTick();
  }

  stop(): void {
    this.#settle();
    this.#cancelTick?.();
    this.#cancelTick = undefined;
  }

  #settle(): void {
    this.#elapsedMs = this.now();
    this.#lastTickMs = this.platform.now();
  }

  #awaitTick(): void {
    this.#cancelTick = this.platform.setTimer(() => this.#tick(), TICK_MS);
  }

  #tick(): void {
    this.#awaitTick();
    const before = this.#elapsedMs;
    this.#settle();
    const alarms = this.#alarms;
    this.#alarms = [];
    for (const alarm of alarms) {
      if (alarm.atMs <= this.#elapsedMs) alarm.ring?.();
      else if (alarm.ring) this.#alarms.push(alarm);
    }
    this.onTick(this.#elapsedMs - before);
  }
}

const settled = Promise.resolve();

/** Runs `task` once the present step is over, before any new event. */
export function soon(task: () => void): void {
  void settled.then(task);
}

import net from "node:net";
import hooks from "node:perf_hooks";
import type { Connect } from "./access/dial.js";

/** The time and the network that a downloader runs on. Tests give it virtual ones. */
export interface Platform {
  /** In milliseconds, as `performance.now()`. */
  now(): number;
  /** Keeps the process alive. Returns a function that cancels it. */
  setTimer(run: () => void, ms: number): () => void;
  /** How long this thread has been at work rather than waiting, in all. */
  busyMs(): number;
  /** From 0 to 1. */
  random(): number;
  /** Opens the socket of a connection without TLS. */
  connect: Connect;
}

export const nodePlatform: Platform = {
  now: () => performance.now(),
  setTimer(run, ms) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
  // Not from the global, which fake timers replace with one that cannot say.
  busyMs: () => hooks.performance.eventLoopUtilization().active,
  random: Math.random,
  connect: (options) => net.connect(options),
};

import { areThreadsWanted, mostThreads, threadFor } from "@dl/part-writer";
import type { Router } from "../../access/route.js";
import type { Line } from "../../budget/line.js";
import { nodePlatform, type Platform } from "../../platform.js";
import type { Reach } from "./messages.js";
import { Outpost } from "./outpost.js";
import type { RemoteConnection } from "./remote-connection.js";
import { code } from "./worker.code.js";

/** A thread takes about a third of this to start. */
const LOOK_EVERY_MS = 300;
const BUSY_SHARE = 0.8;
/** With less traffic than this, it is something else that keeps the main thread busy, such as a long list. */
const LEAST_BYTES_PER_MS = 64 * 1024;
/** With fewer, the cores are full already with the hashing and the writing. */
const LEAST_THREADS = 3;

let downloaders = 0;

/** Decides when one downloader's connections leave the main thread, and opens them on others. */
export class Spreading {
  readonly #reach: Reach;
  #wasBusy = false;
  #bytes = 0;
  #sinceMs: number;
  #busyMs: number;

  constructor(
    ways: Router["ways"],
    private readonly platform: Platform,
  ) {
    this.#reach = { key: downloaders++, ...ways };
    this.#sinceMs = platform.now();
    this.#busyMs = platform.busyMs();
  }

  get isOn(): boolean {
    const isPossible = code !== undefined && this.platform.connect === nodePlatform.connect;
    return (this.#wasBusy || areThreadsWanted()) && isPossible && mostThreads() > 0;
  }

  /** For what connections on the main thread receive. */
  sawBytes(bytes: number): void {
    this.#bytes += bytes;
    if (this.#wasBusy) return;
    const elapsedMs = this.platform.now() - this.#sinceMs;
    if (elapsedMs < LOOK_EVERY_MS) return;
    const busyMs = this.platform.busyMs() - this.#busyMs;
    const isStrained = busyMs > BUSY_SHARE * elapsedMs && this.#bytes > LEAST_BYTES_PER_MS * elapsedMs;
    this.#wasBusy = isStrained && mostThreads() >= LEAST_THREADS;
    this.#bytes = 0;
    this.#sinceMs += elapsedMs;
    this.#busyMs += busyMs;
  }

  /** Undefined if no thread could be started. */
  open(url: URL, line: Line): RemoteConnection | undefined {
    const thread = threadFor("connection", true);
    return thread && Outpost.on(thread, code as string).open(url, line, this.#reach);
  }
}

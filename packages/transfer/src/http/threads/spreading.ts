import { areThreadsWanted, mostThreads, threadFor } from "@dl/part-writer/internal";
import type { Router } from "../../access/route.js";
import { nodePlatform, type Platform } from "../../platform.js";
import type { ThreadAccess } from "./messages.js";
import type { RemoteConnection, RemoteOwner } from "./remote-connection.js";
import { RemoteThread, threadsForBursts } from "./remote-thread.js";
import { code } from "./worker.code.js";

/** A thread takes about a third of this to start. */
const LOOK_EVERY_MS = 300;
const BUSY_SHARE = { strained: 0.8, neverIdle: 0.98 };
/** With less traffic than this, it is something else that keeps the main thread busy, such as a long list. */
const LEAST_BYTES_PER_MS = 64 * 1024;
/** Enough for a thread that is never idle, since while a list is read even a quick host gets one answer in at each turn. */
const LEAST_HEADS_PER_MS = 0.5;
/** What a response costs, in bytes of a body. */
const HEAD_COST_BYTES = 32 * 1024;
/** With fewer, large files fill the cores already, by their hashing. */
const LEAST_THREADS = 3;

let downloaders = 0;

/** Decides when one downloader's connections leave the main thread, and opens them on others. */
export class Spreading {
  readonly #reach: ThreadAccess;
  #wasBusy = false;
  #bytes = 0;
  #heads = 0;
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

  /** For what connections on the main thread receive. A head has no bytes. */
  sawBytes(bytes: number): void {
    if (bytes === 0) this.#heads++;
    this.#bytes += bytes;
    if (this.#wasBusy) return;
    const elapsedMs = this.platform.now() - this.#sinceMs;
    if (elapsedMs < LOOK_EVERY_MS) return;
    const busyMs = this.platform.busyMs() - this.#busyMs;
    const headBytes = this.#heads * HEAD_COST_BYTES;
    const hasTraffic =
      Math.max(this.#bytes, headBytes) > LEAST_BYTES_PER_MS * elapsedMs ||
      (busyMs > BUSY_SHARE.neverIdle * elapsedMs && this.#heads > LEAST_HEADS_PER_MS * elapsedMs);
    const isStrained = hasTraffic && busyMs > BUSY_SHARE.strained * elapsedMs;
    const isMostlyHeads = headBytes > this.#bytes;
    this.#wasBusy = isStrained && (isMostlyHeads || mostThreads() >= LEAST_THREADS);
    this.#bytes = this.#heads = 0;
    this.#sinceMs += elapsedMs;
    this.#busyMs += busyMs;
  }

  /** Undefined if no thread could be started. */
  open(url: URL, owner: RemoteOwner): RemoteConnection | undefined {
    const thread = threadFor("connection", true, owner.burstLength > 1 ? threadsForBursts() : undefined);
    return thread && RemoteThread.on(thread, code as string).open(url, owner, this.#reach);
  }
}

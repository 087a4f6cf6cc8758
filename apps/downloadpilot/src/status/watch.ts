import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Args, createReporter, interruptSignal, type outputFlags, type Reporter } from "@dl/cli-kit";
import { partialPathOf } from "@dl/part-writer";
import { DownloadError, type DownloadErrorCode } from "@dl/paths-errors";
import { etaSeconds, SpeedMeter } from "@dl/progress";
import { ownerOf, type QueueItem, type QueueStore, type QueueView } from "@dl/queue-store";
import type { Job, Outcome, Progress, Transfer } from "@dl/transfer";
import { type Held, heldAt } from "./held.js";

const LOOK_MS = 500;

interface WatchedJob extends Job {
  context: { id: string };
}

/** Shows the display of the process that is working the queue, until that ends or the user leaves. */
export async function watchQueue(store: QueueStore, output: Partial<Args<typeof outputFlags>>): Promise<void> {
  const signal = interruptSignal();
  const reporter = createReporter<WatchedJob>(output, {
    identify: ({ context }) => ({ item: context.id }),
    isEndless: true,
  });
  const watcher = new Watcher(reporter);
  let isRunning = true;
  while (isRunning && !signal.aborted) {
    // Asked first, so that the last look comes after the run's last write.
    isRunning = ownerOf(store.queue.file) !== undefined;
    // An editor may be halfway through saving.
    await store.refresh().catch(() => {});
    await watcher.look(store.queue);
    if (isRunning) await sleep(LOOK_MS, undefined, { signal }).catch(() => {});
  }
  reporter.finish();
}

/** Tells a reporter what changed between two looks at a queue, as the engine would have. */
class Watcher {
  #seen: QueueView | undefined;
  #unfinishedCount = 0;
  readonly #active = new Map<string, WatchedTransfer>();

  constructor(private readonly reporter: Reporter<WatchedJob>) {}

  async look(queue: QueueView): Promise<void> {
    if (queue !== this.#seen) this.#compare(queue);
    this.#seen = queue;
    for (const transfer of this.#active.values()) await transfer.measure();
  }

  #compare(queue: QueueView): void {
    const { reporter } = this;
    let [unfinishedCount, endedCount] = [0, 0];
    for (const item of queue.items) {
      const { id, status } = item;
      if (status === "queued" || status === "downloading") {
        if (!item.paused) unfinishedCount++;
        if (status === "downloading") this.#follow(item, queue.pathOf(item));
      } else if (this.#seen && this.#seen.get(id)?.status !== status) {
        const transfer = this.#active.get(id) ?? new WatchedTransfer(item, queue.pathOf(item));
        this.#active.delete(id);
        endedCount++;
        reporter.onEvent({ type: "end", transfer, outcome: transfer.outcomeOf(item, queue.pathOf(item)) });
      }
    }
    for (const [id, transfer] of this.#active) {
      if (queue.get(id)?.status === "downloading") continue;
      this.#active.delete(id);
      reporter.withdraw(transfer);
    }
    reporter.expect(unfinishedCount + endedCount - this.#unfinishedCount);
    this.#unfinishedCount = unfinishedCount;
  }

  #follow(item: QueueItem, path: string | undefined): void {
    const known = this.#active.get(item.id);
    const transfer = known ?? new WatchedTransfer(item, path);
    Object.assign(transfer, { item, path });
    this.#active.set(item.id, transfer);
    if (!known) this.reporter.onEvent({ type: "start", transfer });
  }
}

/** Another process's transfer, as far as its partial shows it. */
class WatchedTransfer implements Transfer<WatchedJob> {
  readonly job: WatchedJob;
  readonly url: string;
  readonly outcome = new Promise<Outcome>(() => {});
  readonly #meter = new SpeedMeter(performance.now());
  #held: Held | undefined;
  #fetchedBytes = 0;

  constructor(
    public item: QueueItem,
    public path: string | undefined,
  ) {
    this.url = item.url;
    this.job = { url: item.url, to: path ?? "", context: { id: item.id } };
  }

  async measure(): Promise<void> {
    const { item, path } = this;
    const held = path === undefined ? undefined : ((await heldAt(item, path)) ?? streamedTo(path));
    if (!held) return;
    const gained = Math.max(0, held.bytes - (this.#held ?? held).bytes);
    this.#held = held;
    this.#fetchedBytes += gained;
    this.#meter.record(gained, performance.now());
  }

  progress(): Progress {
    const { bytes = 0, ranges = [] } = this.#held ?? {};
    const size = this.item.size ?? this.item.expectedSize;
    const bytesPerSecond = this.#meter.bytesPerSecond(performance.now());
    const eta = etaSeconds(size === undefined ? undefined : size - bytes, bytesPerSecond);
    return { bytes, size, ranges, bytesPerSecond, etaSeconds: eta, fetchedBytes: this.#fetchedBytes, connections: 0 };
  }

  outcomeOf(
    { status, size = 0, actualSha256: sha256, verified = false, alreadyHere, error }: QueueItem,
    path: string | undefined,
  ): Outcome {
    const fetchedBytes = this.#fetchedBytes + Math.max(0, size - (this.#held?.bytes ?? 0));
    if (status === "done" && alreadyHere) return { status: "skipped", path, size, fetchedBytes: 0, sha256, verified };
    if (status === "done") return { status: "downloaded", path, size, fetchedBytes, sha256, verified };
    const { code = "unknown", message = "It failed.", hint, keptBytes = 0 } = error ?? {};
    const cause = new DownloadError(code as DownloadErrorCode, message, { hint });
    return { status: "failed", path, error: cause, keptBytes, partialUnsafe: false };
  }

  cancel(): void {}

  setPriority(): void {}
}

/** A download that cannot be resumed has no checkpoint, and is written from its start in one stream. */
function streamedTo(path: string): Held | undefined {
  const part = partialPathOf(path);
  const bytes = part && statSync(part, { throwIfNoEntry: false })?.size;
  return bytes ? { bytes, ranges: [[0, bytes]] } : undefined;
}

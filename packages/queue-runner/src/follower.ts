import type { DownloadError } from "@dl/paths-errors";
import { type ItemFields, isTorrent, type QueueItem, type QueueStore, type QueueView } from "@dl/queue-store/internal";
import type { Outcome, TransferEvent } from "@dl/transfer";
import { followStandIn } from "./adding/follow.js";
import type { Attempt } from "./attempt.js";
import type { Engines } from "./engines.js";
import { Feeder } from "./feeder.js";
import { isFinished, rankOf, storedState } from "./order.js";
import { withAccessHint } from "./services.js";
import type { Trash } from "./trash.js";
import type { QueueEvent, QueueJob } from "./types.js";

interface FollowerParts {
  store: QueueStore;
  engines: Engines;
  trash: Trash;
  /** There may be no next run to leave an item for. */
  staysOpen: boolean;
  emit(event: QueueEvent): void;
  /** No attempt is left. */
  onIdle(): void;
  /** The run cannot go on. */
  onFatal(error: DownloadError): void;
}

/**
 * Keeps the engines in step with the queue file, and the file with the engines. Every command, from this process or
 * another, reaches them in the same way: as a difference between two versions of the file.
 */
export class QueueFollower {
  readonly feeder: Feeder;
  readonly #started = new Set<Attempt>();

  constructor(private readonly parts: FollowerParts) {
    const onRefused = (attempt: Attempt): void =>
      void attempt.transfer.outcome.then((outcome) => this.#end(attempt, outcome));
    this.feeder = new Feeder({ ...parts, onRefused });
  }

  get started(): ReadonlySet<Attempt> {
    return this.#started;
  }

  onQueueChange(before: QueueView): void {
    const { store, trash, emit } = this.parts;
    const { queue } = store;
    for (const [index, item] of before.items.entries()) {
      const now = queue.items[index] === item ? item : queue.get(item.id);
      if (now === item) continue;
      const hasLeftPath = item.status !== "done" && (now?.out !== item.out || now.base !== item.base);
      if (hasLeftPath && item.out) trash.discard(item, before.pathOf(item));
      if (now) continue;
      this.#follow(item.id, undefined);
      emit({ type: "removed", item });
    }
    for (const [index, item] of queue.items.entries()) {
      if (before.items[index] === item) continue;
      const was = before.get(item.id);
      const state = storedState(item);
      if (!was || storedState(was) !== state) emit({ type: state, item });
      if (before.items[index]?.id !== item.id || was?.priority !== item.priority) this.feeder.rearrange();
      if (!isFinished(item) || (was && !isFinished(was))) this.#follow(item.id, item);
    }
  }

  onTransferEvent(event: TransferEvent<QueueJob>): void {
    const attempt = this.feeder.attemptAt(event.transfer.job.context.id) as Attempt;
    if (event.type === "end") return this.#end(attempt, event.outcome);
    if (event.type === "start") {
      attempt.hasStarted = true;
      this.#started.add(attempt);
      this.parts.emit({ type: "active", item: attempt.item });
    }
    if (event.type === "retry") attempt.noteTrouble(event.error, event.delayMs);
    // Each part of an archive has a response of its own, and a torrent's pieces are never lost.
    if (event.type === "response" && !attempt.item.entry?.unpack?.parts && !isTorrent(attempt.item)) {
      attempt.taker.onResponse(event.resumedBytes, attempt.transfer.progress().fetchedBytes);
    }
    // A name that the server chose is stored at once, or a crash would orphan its partial.
    if (event.type === "response" && attempt.out !== attempt.item.out) this.#mark(attempt);
    this.parts.emit({ type: "transfer", event });
  }

  /** Records the transfers under way. Done now and then, so that a quick one costs a single update. */
  markStarted(): void {
    for (const attempt of this.#started) this.#mark(attempt);
  }

  /** Has the last in line wait again, until so many files and so many torrents run. None loses progress by it. */
  stopBeyond(count: number): void {
    const { queue } = this.parts.store;
    const running = [...this.#started]
      .filter(({ hasEnded, isCancelled }) => !hasEnded && !isCancelled)
      .sort((a, b) => rankOf(queue, a.item.id) - rankOf(queue, b.item.id));
    for (const areTorrents of [false, true]) {
      const attempts = running.filter(({ item }) => isTorrent(item) === areTorrents);
      const resumable = attempts.filter(({ transfer }) => transfer.progress().isResumable !== false);
      for (const attempt of resumable.slice(0, Math.max(0, attempts.length - count))) this.feeder.cancel(attempt);
    }
  }

  #follow(id: string, item: QueueItem | undefined): void {
    const attempt = this.feeder.attemptAt(id);
    if (!attempt) return this.feeder.rearrange();
    if (attempt.hasEnded || attempt.isCancelled) return;
    if (!attempt.matches(item) || storedState(item) !== "waiting") this.feeder.cancel(attempt);
  }

  #mark(attempt: Attempt): void {
    const { store, onFatal } = this.parts;
    if (attempt.hasEnded) return;
    const fields = attempt.runningFields();
    const isDue = (item: QueueItem | undefined): boolean =>
      attempt.matches(item) && storedState(item) === "waiting" && differs(item, fields);
    const { id } = attempt.item;
    if (!isDue(store.queue.get(id))) return;
    store.update((queue) => isDue(queue.get(id)) && queue.set(id, fields), "paced").catch(onFatal);
  }

  #end(attempt: Attempt, outcome: Outcome): void {
    const { store, engines, trash, emit, onFatal } = this.parts;
    const { item, path } = attempt;
    engines.passOverIfTaken(attempt, outcome);
    if ("error" in outcome && outcome.diskIsFull) onFatal(outcome.error);
    attempt.isPutOff = !this.parts.staysOpen && ranOutOfRoom(attempt, outcome);
    this.feeder.onEnd(attempt);
    if (attempt.hasStarted && !attempt.makes(store.queue.get(item.id))) trash.discard(item, path);
    // A run that died right after the rename left sidecars, and the engine does not look beside a file that it keeps.
    if (outcome.status === "skipped" && attempt.hasStarted) trash.discard(item, path, item.id);
    this.#record(attempt, outcome)
      .catch(onFatal)
      .finally(() => {
        engines.folders.release(item.id);
        this.#started.delete(attempt);
        const now = store.queue.get(item.id);
        const waitsAgain = attempt.hasStarted && now && storedState(now) === "waiting" && this.feeder.isOpen;
        this.feeder.forget(attempt);
        if (waitsAgain) emit({ type: "waiting", item: now });
      });
  }

  async #record(attempt: Attempt, ended: Outcome): Promise<void> {
    const { store, engines, emit } = this.parts;
    const { item, transfer } = attempt;
    const given = ended.status === "failed" ? await followStandIn(item, ended, store, engines.downloader) : ended;
    if (!given) {
      emit({ type: "withdrawn", transfer });
      return emit({ type: "expected", count: -1 });
    }
    const outcome = withAccessHint(item, given);
    if (attempt.isPassedOver) emit({ type: "withdrawn", transfer });
    if (attempt.hasStarted || outcome.status !== "cancelled") {
      await store.update(
        (queue) => {
          const fields = attempt.finalFields(queue.get(item.id), outcome);
          // A file that was checked and found unchanged has had its action.
          const isActedOn = outcome.status === "skipped" && item.execStatus !== undefined;
          if (fields?.status === "done" && !isActedOn) fields.execStatus = engines.hasAction ? "due" : undefined;
          engines.folders.saveRecord(item.id);
          if (fields) queue.set(item.id, fields);
        },
        this.feeder.isDrained || attempt.isCancelled || attempt.isPassedOver ? "now" : "paced",
      );
    }
    emit(
      attempt.isPassedOver
        ? { type: "expected", count: -1 }
        : { type: "transfer", event: { type: "end", transfer, outcome } },
    );
  }
}

function ranOutOfRoom({ transfer }: Attempt, outcome: Outcome): boolean {
  if (outcome.status !== "failed" || outcome.error.code !== "disk_full") return false;
  return outcome.keptBytes > 0 && transfer.progress().fetchedBytes > 0;
}

function differs(item: QueueItem, fields: ItemFields): boolean {
  return Object.entries(fields).some(([name, value]) => item[name] !== value);
}

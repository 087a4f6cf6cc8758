import {
  DownloadError,
  isCredentialHeader,
  isMagnet,
  isSourceAddress,
  parseDownloadUrl,
  toDownloadError,
} from "@dl/paths-errors";
import {
  addEach,
  addItems,
  claimQueue,
  editItem,
  type ItemEdit,
  idsWithStatus,
  moveToFront,
  type Queue,
  type QueueItem,
  QueueStore,
  removeItems,
  restoreItems,
  retryItems,
  setPaused,
} from "@dl/queue-store";
import { checkHeaders, type Progress } from "@dl/transfer";
import { expandAddress } from "./addresses/expand.js";
import { inStartingOrder, moveInLine, storedState } from "./order.js";
import { restingProgress } from "./partials.js";
import { recoverInterrupted } from "./recovery.js";
import { Run } from "./run.js";
import type { QueueRunner, QueueRunnerOptions, RunSummary } from "./types.js";

const DEFAULT_WORKERS = 4;

/** Takes charge of a queue, given as a path or an open store, and starts on it. Throws `conflict` if it has a runner. */
export async function openQueueRunner(
  queue: string | QueueStore,
  given: QueueRunnerOptions = {},
): Promise<QueueRunner> {
  const options = { ...given, maxFiles: given.maxFiles ?? DEFAULT_WORKERS };
  checkSharedHeaders(options.headers ?? {});
  const store = typeof queue === "string" ? await QueueStore.open(queue, { create: options.stayOpen }) : queue;
  let claim: ReturnType<typeof claimQueue> | undefined;
  try {
    claim = claimQueue(store.queue);
    await store.update((draft) => {
      recoverInterrupted(draft, options.afterDownload !== undefined);
      if (options.retryFailed) retryItems(draft, idsWithStatus(draft, ["failed"]));
    });
    const run = new Run(store, options, new Set(claim.followsCrash ? idsWithStatus(store.queue, ["queued"]) : []));
    return controlsOf(store, run, run.finished.finally(claim.release));
  } catch (error) {
    claim?.release();
    throw toDownloadError(error);
  }
}

function controlsOf(store: QueueStore, run: Run, finished: Promise<RunSummary>): QueueRunner {
  const { follower, engines, trash } = run;
  const { feeder } = follower;
  const resting = new WeakMap<QueueItem, Progress>();
  const isActive = (item: QueueItem): boolean =>
    storedState(item) === "waiting" && feeder.attemptAt(item.id)?.hasStarted === true;

  /** Also waits for the transfers that the change has cancelled, so that their partials are saved or gone. */
  async function interrupt<T>(ids: readonly string[], change: (queue: Queue) => T): Promise<T> {
    const result = await store.update(change);
    const cancelled = ids.map((id) => feeder.attemptAt(id)).filter((attempt) => attempt?.isCancelled);
    await Promise.all(cancelled.map((attempt) => attempt?.transfer.outcome));
    await trash.settle();
    return result;
  }

  return {
    items: () => store.queue.items,
    waiting: () => inStartingOrder(store.queue, isActive),
    active: () => [...follower.started].flatMap(({ item }) => store.queue.get(item.id) ?? []).filter(isActive),
    get: (id) => store.queue.get(id),
    stateOf: (item) => (isActive(item) ? "active" : storedState(item)),
    pathOf(item) {
      const attempt = feeder.attemptAt(item.id);
      // One that has just been moved is still winding up at its old path.
      return isActive(item) && !attempt?.isCancelled ? attempt?.path : store.queue.pathOf(item);
    },
    dirOf: (item) => store.queue.dirOf(item),
    progressOf(item) {
      const attempt = feeder.attemptAt(item.id);
      if (attempt?.hasStarted && item.status !== "done") return attempt.transfer.progress();
      const progress = resting.get(item) ?? restingProgress(item, store.queue.pathOf(item));
      resting.set(item, progress);
      return isMagnet(item.url) ? engines.torrents.progressOf(item, progress) : progress;
    },
    troubleOf: (item) => (isActive(item) ? feeder.attemptAt(item.id)?.trouble : undefined),
    canResume(item) {
      const progress = isActive(item) ? feeder.attemptAt(item.id)?.transfer.progress() : undefined;
      return isMagnet(item.url) || progress?.isResumable !== false;
    },
    torrentOf: (item) => engines.torrents.statusOf(item),

    async add(items) {
      for (const item of items) checkRequest(item);
      return store.update((queue) => addItems(queue, items));
    },
    addEach: (requests) => store.update((queue) => addEach(queue, requests, checkRequest)),
    async addAddress(address, options = {}) {
      if (typeof address === "string" && !isSourceAddress(address) && !isMagnet(address)) parseDownloadUrl(address);
      const { requests, ...remarks } = await expandAddress(address, options, engines.downloader);
      if (requests.length === 0)
        throw remarks.problems[0] ?? new DownloadError("validation", "No file matches the selection.");
      const additions = await store.update((queue) => addEach(queue, requests, checkRequest));
      await engines.prepare(additions.flatMap((addition) => ("item" in addition ? addition.item : [])));
      return { ...remarks, additions };
    },
    async edit(id, changes) {
      checkRequest(changes);
      return store.update((queue) => editItem(queue, id, changes));
    },
    pause: (ids) => interrupt(ids, (queue) => setPaused(queue, ids, true)),
    unpause: (ids) => store.update((queue) => setPaused(queue, ids, false)),
    retry: (ids) => store.update((queue) => void retryItems(queue, ids)),
    remove: (ids, { keepPartialsMs } = {}) =>
      interrupt(ids, (queue) => {
        const removed = [...new Set(ids)].map((id) => [queue.require(id), queue.indexOf(id) as number] as const);
        if (keepPartialsMs) trash.spare(ids, keepPartialsMs);
        removeItems(queue, ids);
        return removed;
      }),
    restore: (removed) => store.update((queue) => restoreItems(queue, removed)),
    clear: (statuses) => store.update((queue) => void removeItems(queue, idsWithStatus(queue, statuses))),
    move: (id, position) => store.update((queue) => moveInLine(queue, inStartingOrder(queue, isActive), id, position)),
    moveToFront: (ids) => store.update((queue) => moveToFront(queue, ids)),

    settings: () => store.queue.settings,
    saveSettings: (all) => store.update((queue) => queue.setSettings(all)),
    limits: () => engines.limits,
    setLimits(changes) {
      engines.setLimits(changes);
      if (changes.maxFiles !== undefined) feeder.rearrange();
    },
    subscribe(listener) {
      run.listeners.add(listener);
      return () => void run.listeners.delete(listener);
    },
    flush() {
      follower.markStarted();
      return store.flush();
    },
    stop() {
      run.stop();
      return finished;
    },
    finished,
  };
}

function checkRequest({ headers }: ItemEdit): void {
  if (headers) checkHeaders(headers);
}

function checkSharedHeaders(headers: Readonly<Record<string, string>>): void {
  checkHeaders(headers);
  const credential = Object.keys(headers).find(isCredentialHeader);
  if (credential === undefined) return;
  throw new DownloadError("validation", `The ${credential} header would go to the host of every item.`, {
    hint: "Put it on the items, or in hostHeaders.",
  });
}

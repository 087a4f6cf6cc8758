import { DownloadError, isCredentialHeader, toDownloadError } from "@dl/paths-errors";
import {
  addEach,
  addItems,
  claimQueue,
  editItem,
  type GroupRemains,
  type GroupTotals,
  groupKeyOf,
  groupTotalsOf,
  type ItemEdit,
  idsWithStatus,
  isTorrent,
  moveToFront,
  type Queue,
  type QueueItem,
  QueueStore,
  type QueueView,
  removeItems,
  restoreItems,
  retryItems,
  setPaused,
} from "@dl/queue-store/internal";
import { pausedUntil } from "@dl/token-bucket";
import { checkHeaders, type Progress } from "@dl/transfer/internal";
import { addListed } from "./adding/add-listed.js";
import { reviewOf } from "./adding/earlier-choice.js";
import { listAddress, listInputs } from "./adding/list-inputs.js";
import { listMagnets } from "./adding/magnets.js";
import type { Added, Listed } from "./adding/types.js";
import { listWebFolders } from "./adding/web-folders.js";
import { alteredAmong, filesOf } from "./members.js";
import { continuesFrom } from "./new-url.js";
import { inStartingOrder, moveInLine, storedState } from "./order.js";
import { restingProgress } from "./partials.js";
import { recoverInterrupted } from "./recovery.js";
import { QueueRun } from "./run.js";
import type { QueueRunner, QueueRunnerOptions, Removed, RunSummary } from "./types.js";

/** Takes charge of a queue, given as a path or an open store, and starts on it. Throws `conflict` if it has a runner. */
export async function openQueueRunner(
  queue: string | QueueStore,
  options: QueueRunnerOptions = {},
): Promise<QueueRunner> {
  checkSharedHeaders(options.headers ?? {});
  const store = typeof queue === "string" ? await QueueStore.open(queue, { create: options.stayOpen }) : queue;
  let claim: ReturnType<typeof claimQueue> | undefined;
  try {
    claim = claimQueue(store.queue);
    await store.update((draft) => {
      recoverInterrupted(draft, options.afterDownload !== undefined);
      if (options.retryFailed) retryItems(draft, idsWithStatus(draft, ["failed"]));
    });
    const run = new QueueRun(store, options);
    return controlsOf(store, run, run.finished.finally(claim.release));
  } catch (error) {
    claim?.release();
    throw toDownloadError(error);
  }
}

function controlsOf(store: QueueStore, run: QueueRun, finished: Promise<RunSummary>): QueueRunner {
  const { follower, engines, trash } = run;
  const { feeder } = follower;
  const { downloader } = engines;
  const resting = new WeakMap<QueueItem, Progress>();
  const groups = new WeakMap<QueueView, Map<string, GroupTotals>>();
  const remainsBefore = new WeakMap<Removed, readonly GroupRemains[]>();
  const isActive = (item: QueueItem): boolean =>
    storedState(item) === "waiting" && feeder.attemptAt(item.id)?.hasStarted === true;

  /** Also waits for the transfers that the change has cancelled, so that their partials are saved or gone. */
  async function interrupt<T>(ids: readonly string[], change: (queue: Queue) => T): Promise<T> {
    follower.markStarted();
    const result = await store.update(change);
    const cancelled = ids.map((id) => feeder.attemptAt(id)).filter((attempt) => attempt?.isCancelled);
    await Promise.all(cancelled.map((attempt) => attempt?.transfer.outcome));
    await trash.settle();
    return result;
  }

  function progressOf(item: QueueItem): Progress {
    const attempt = feeder.attemptAt(item.id);
    if (attempt?.hasStarted && item.status !== "done") return attempt.transfer.progress();
    const known = resting.get(item);
    if (known) return known;
    const path = store.queue.pathOf(item);
    const ofFile = restingProgress(item, path);
    const progress = isTorrent(item) ? engines.torrents.progressOf(item, path, ofFile) : ofFile;
    if (!isTorrent(item) || engines.torrents.hasRead(item)) resting.set(item, progress);
    return progress;
  }

  async function addFiles(listed: Listed, indexes?: readonly number[]): Promise<Added> {
    const added = await store.update((queue) => addListed(queue, listed, indexes, checkRequest));
    await engines.prepare(added.additions.flatMap((addition) => ("item" in addition ? addition.item : [])));
    return added;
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
    progressOf,
    troubleOf: (item) => (isActive(item) ? feeder.attemptAt(item.id)?.trouble : undefined),
    canResume(item) {
      const progress = isActive(item) ? feeder.attemptAt(item.id)?.transfer.progress() : undefined;
      return isTorrent(item) || progress?.isResumable !== false;
    },
    torrentOf: (item) => engines.torrents.statusOf(item),
    filesOf: (item) => filesOf(store.queue, item),
    alteredAmong: (item, paths) => alteredAmong(store.queue, item, paths),
    groupOf(item) {
      const totals = groups.get(store.queue) ?? groupTotalsOf(store.queue);
      groups.set(store.queue, totals);
      return item.group === undefined ? undefined : totals.get(groupKeyOf(item));
    },
    pausedUntil() {
      const { totalRate = 0, rate = 0 } = engines.limits;
      return pausedUntil(totalRate, new Date()) ?? pausedUntil(rate, new Date());
    },
    async tryUrl(id, url, headers) {
      const item = store.queue.require(id);
      const path = feeder.attemptAt(id)?.path ?? store.queue.pathOf(item);
      return {
        lostBytes: (await continuesFrom({ url, headers }, item, path, downloader)) ? 0 : progressOf(item).bytes,
      };
    },

    async add(items) {
      for (const item of items) checkRequest(item);
      return store.update((queue) => addItems(queue, items));
    },
    addEach: (requests) => store.update((queue) => addEach(queue, requests, checkRequest)),
    addAddress: async (address, options = {}) => addFiles(await listAddress(address, options, downloader)),
    listAddress: (address, options = {}) => listAddress(address, options, downloader),
    async listDocument(bytes, options = {}) {
      const document = await listInputs([{ name: "The list", bytes, isTyped: true }], options, downloader);
      await Promise.all([
        listMagnets(document.parts, store.queue, engines.torrents, options.signal),
        listWebFolders(document.parts, options, downloader),
      ]);
      return document;
    },
    review: (listed) => reviewOf(store.queue, listed),
    addListed: addFiles,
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
        remainsBefore.set(removed, queue.groupRemains);
        removeItems(queue, ids);
        return removed;
      }),
    restore: (removed) => store.update((queue) => restoreItems(queue, removed, remainsBefore.get(removed))),
    clear: (statuses) => store.update((queue) => void removeItems(queue, idsWithStatus(queue, statuses))),
    move: (id, position) => store.update((queue) => moveInLine(queue, inStartingOrder(queue, isActive), id, position)),
    moveToFront: (ids) => store.update((queue) => moveToFront(queue, ids)),

    settings: () => store.queue.settings,
    saveSettings: (all) => store.update((queue) => queue.setSettings(all)),
    limits: () => engines.limits,
    setLimits(changes) {
      engines.setLimits(changes);
      if (changes.maxFiles === undefined) return;
      follower.stopBeyond(changes.maxFiles);
      feeder.rearrange();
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

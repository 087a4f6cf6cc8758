import { basename } from "node:path";
import { isMagnet, printable } from "@dl/paths-errors";
import { formatBytes } from "@dl/progress";
import type { QueueItem, QueueRunner, Removed } from "@dl/queue-runner";
import { RpcError } from "../rpc/rpc-error.js";
import { ACTIONS, type Action, type ActionResult, plural, type RowState, STATES } from "./types.js";

/** Long enough to notice a slip, and short enough that removing something still frees the disk. */
const KEEP_PARTIALS_MS = 20_000;
const KEEP_UNDO_MS = 10 * 60_000;

/** The states that each action changes. */
const APPLIES_TO: Record<Action, readonly RowState[]> = {
  pause: ["active", "waiting"],
  resume: ["paused"],
  retry: ["failed"],
  next: ["waiting"],
  remove: STATES,
  clearDone: ["done"],
  clearFailed: ["failed"],
};

export function actionsFor(states: readonly RowState[]): Action[] {
  return ACTIONS.filter((action) => APPLIES_TO[action].some((state) => states.includes(state)));
}

export interface Actions {
  /** Passes over the items that the action does not apply to. */
  act(action: Action, among: readonly QueueItem[], isConfirmed: boolean): Promise<ActionResult>;
  undo(token: number): Promise<void>;
}

export function createActions(runner: QueueRunner): Actions {
  const removals = new Map<number, Removed>();
  // From the clock, so that a page's token from before a restart names nothing.
  let lastToken = Date.now();

  async function remove(ids: string[]): Promise<number> {
    const removed = await runner.remove(ids, { keepPartialsMs: KEEP_PARTIALS_MS });
    const token = ++lastToken;
    removals.set(token, removed);
    setTimeout(() => removals.delete(token), KEEP_UNDO_MS).unref();
    return token;
  }

  const steps: Record<Action, (ids: string[]) => Promise<unknown>> = {
    pause: runner.pause,
    resume: runner.unpause,
    retry: runner.retry,
    next: runner.moveToFront,
    remove,
    clearDone: remove,
    clearFailed: remove,
  };

  function questionFor(action: Action, items: QueueItem[]): string | undefined {
    const isPause = action === "pause";
    if (!isPause && steps[action] !== remove) return undefined;
    // After a restart, a torrent's partials are not counted until it runs.
    const hasProgress = (item: QueueItem): boolean =>
      heldBytes(runner, item) > 0 || (isMagnet(item.url) && item.size !== undefined);
    const losers = items.filter(
      (item) => item.status !== "done" && !(isPause && runner.canResume(item)) && hasProgress(item),
    );
    const [first] = losers;
    if (!first) return undefined;
    const bytes = losers.reduce((sum, item) => sum + heldBytes(runner, item), 0);
    const amount = bytes > 0 ? formatBytes(bytes) : "data";
    const name = basename(runner.pathOf(first) ?? "");
    const subject = losers.length === 1 && name ? printable(name) : plural(losers.length, "download");
    return isPause
      ? `${subject} cannot be resumed, because the server only sends whole files. Pause, and lose the ${amount} downloaded so far?`
      : `Removing ${subject} deletes the ${amount} downloaded so far. Remove anyway?`;
  }

  return {
    async act(action, among, isConfirmed) {
      const items = among.filter((item) => APPLIES_TO[action].includes(runner.stateOf(item)));
      if (items.length === 0) return { count: 0 };
      const question = isConfirmed ? undefined : questionFor(action, items);
      if (question) return { question };
      const undo = await steps[action](items.map(({ id }) => id));
      return { count: items.length, ...(typeof undo === "number" && { undo }) };
    },
    async undo(token) {
      const removed = removals.get(token);
      if (!removed) throw new RpcError("That can no longer be undone.");
      await runner.restore(removed);
    },
  };
}

/** The bytes of an unfinished item that are on disk. One that has never begun costs no look at the disk. */
export function heldBytes(runner: QueueRunner, item: QueueItem): number {
  return item.size !== undefined || runner.stateOf(item) === "active" ? runner.progressOf(item).bytes : 0;
}

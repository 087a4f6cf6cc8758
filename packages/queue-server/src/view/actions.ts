import { basename } from "node:path";
import { printable } from "@dl/paths-errors";
import { formatBytes } from "@dl/progress";
import type { QueueItem, QueueRunner, Removed } from "@dl/queue-runner";
import { idsOf } from "../aria2/gids.js";
import { RpcError } from "../rpc/rpc-error.js";
import {
  ACTIONS,
  type Action,
  type ActionResult,
  plural,
  type Question,
  type RowState,
  STATES,
  UNDO_PROGRESS_MS,
} from "./types.js";

const UNDO_MS = 10 * 60_000;
/** The partials outlast their Undo, so that one pressed at the last moment finds them. */
const MARGIN_MS = 2000;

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

export interface PageActions {
  /** Passes over the items that the action does not apply to. */
  act(action: Action, among: readonly QueueItem[], isConfirmed: boolean): Promise<ActionResult | Question>;
  undo(token: number): Promise<void>;
}

export function createActions(runner: QueueRunner): PageActions {
  const removals = new Map<number, Removed>();
  // From the clock, so that a page's token from before a restart names nothing.
  let lastToken = Date.now();

  const changes: Partial<Record<Action, (ids: string[]) => Promise<void>>> = {
    pause: runner.pause,
    resume: runner.unpause,
    retry: runner.retry,
    next: runner.moveToFront,
  };

  /** Offers an Undo only for as long as it would bring all the progress back. */
  async function remove(items: QueueItem[]): Promise<ActionResult["undo"]> {
    const begun = items.filter(hasProgress);
    const isUndoable = begun.every(runner.canResume);
    const ms = begun.length > 0 ? UNDO_PROGRESS_MS : UNDO_MS;
    const endMs = Date.now() + ms;
    const removed = await runner.remove(idsOf(items), { keepPartialsMs: UNDO_PROGRESS_MS + MARGIN_MS });
    if (!isUndoable) return undefined;
    const token = ++lastToken;
    removals.set(token, removed);
    setTimeout(() => removals.delete(token), endMs - Date.now()).unref();
    return { token, ms: endMs - Date.now() };
  }

  const hasProgress = (item: QueueItem): boolean => item.status !== "done" && heldBytes(runner, item) > 0;

  function questionFor(action: Action, items: QueueItem[]): string | undefined {
    const isPause = action === "pause";
    if (!isPause && changes[action]) return undefined;
    const losers = items.filter((item) => !(isPause && runner.canResume(item)) && hasProgress(item));
    const [first] = losers;
    if (!first) return undefined;
    const amount = formatBytes(losers.reduce((sum, item) => sum + heldBytes(runner, item), 0));
    const name = basename(runner.pathOf(first) ?? "");
    const subject = losers.length === 1 && name ? printable(name) : plural(losers.length, "download");
    return isPause
      ? `${subject} cannot be resumed, because the server only sends whole files. Pause, and lose the ${amount} downloaded so far?`
      : `Removing ${subject} deletes the ${amount} downloaded so far. Remove anyway?`;
  }

  return {
    async act(action, among, isConfirmed) {
      const items = among.filter((item) => APPLIES_TO[action].includes(runner.stateOf(item)));
      const count = items.length;
      if (count === 0) return { count };
      const question = isConfirmed ? undefined : questionFor(action, items);
      if (question) return { question };
      const change = changes[action];
      if (!change) return { count, undo: await remove(items) };
      await change(idsOf(items));
      return { count };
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

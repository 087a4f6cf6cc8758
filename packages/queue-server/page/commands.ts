import { useEffect, useState } from "preact/hooks";
import type { Action, ActionResult, Target } from "../src/view/types.js";
import type { LiveView } from "./live-view.js";
import { call, Offline } from "./server.js";

const NEWS_MS = 6000;

/** What came of the user's last command. */
export interface Notice {
  text: string;
  error?: Error;
  undo?: number | undefined;
}

/** None of these rejects: a failure becomes the notice, and the result is then undefined. */
export interface Commands {
  notice: Notice | undefined;
  announce(notice: Notice | undefined): void;
  attempt<Result>(work: Promise<Result>): Promise<Result | undefined>;
  /** Asks first if progress would be lost. */
  act(action: Action, target: Target): Promise<{ count: number; undo?: number } | undefined>;
  undo(token: number): Promise<unknown>;
}

export function useCommands({ error, refresh }: LiveView): Commands {
  const [notice, announce] = useState<Notice | undefined>(undefined);
  const isAway = error instanceof Offline;

  // A refusal and an Undo wait for the user. That the server did not answer is over when it does.
  useEffect(() => {
    if (!notice || notice.undo || (notice.error && (isAway || !(notice.error instanceof Offline)))) return;
    const timer = setTimeout(() => announce(undefined), NEWS_MS);
    return () => clearTimeout(timer);
  }, [notice, isAway]);
  useEffect(() => {
    if (!isAway) announce((shown) => (shown?.error instanceof Offline ? undefined : shown));
  }, [isAway]);

  async function attempt<Result>(work: Promise<Result>): Promise<Result | undefined> {
    announce(undefined);
    const result = await work.catch((error: Error) => void announce({ text: error.message, error }));
    refresh();
    return result;
  }

  async function act(action: Action, target: Target, isConfirmed = false): ReturnType<Commands["act"]> {
    const result = await attempt(call<ActionResult>("queue.act", [action, target, isConfirmed]));
    if (!result || "count" in result) return result;
    return confirm(result.question) ? act(action, target, true) : undefined;
  }

  return { notice, announce, attempt, act, undo: (token) => attempt(call("queue.undo", [token])) };
}

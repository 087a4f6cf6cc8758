import { useEffect, useState } from "preact/hooks";
import type { Action, ActionResult, ActionTarget, Question } from "../src/view/types.js";
import type { LiveView } from "./live-view.js";
import { call, Offline } from "./server.js";

const NEWS_MS = 6000;

export interface Undo {
  /** False once the progress that it would bring back is gone. */
  isOffered(): boolean;
  run(): void;
}

/** What came of the user's last command. */
export interface Notice {
  text: string;
  error?: Error;
  undo?: Undo | undefined;
}

/** None of these rejects: a failure becomes the notice, and the result is then undefined. */
export interface Commands {
  notice: Notice | undefined;
  announce(notice: Notice | undefined): void;
  attempt<Result>(work: Promise<Result>): Promise<Result | undefined>;
  /** For a call that may ask before progress is lost. Its last parameter, the user's answer, is added here. */
  propose<Result extends object>(method: string, params: unknown[]): Promise<Result | undefined>;
  act(action: Action, target: ActionTarget): Promise<{ count: number; undo: Undo | undefined } | undefined>;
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

  async function propose<Result extends object>(method: string, params: unknown[]): Promise<Result | undefined> {
    const result = await attempt(call<Result | Question>(method, [...params, false]));
    if (!result || !("question" in result)) return result;
    return confirm(result.question) ? attempt(call<Result>(method, [...params, true])) : undefined;
  }

  function undoOf({ token, ms }: NonNullable<ActionResult["undo"]>): Undo {
    // By the wall clock, which goes on while a phone sleeps.
    const endMs = Date.now() + ms;
    return { isOffered: () => Date.now() < endMs, run: () => attempt(call("queue.undo", [token])) };
  }

  async function act(action: Action, target: ActionTarget): ReturnType<Commands["act"]> {
    const result = await propose<ActionResult>("queue.act", [action, target]);
    return result && { count: result.count, undo: result.undo && undoOf(result.undo) };
  }

  return { notice, announce, attempt, propose, act };
}

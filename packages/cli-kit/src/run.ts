import type { RunEvent, RunRequest } from "@dl/folder-sync/internal";
import type { Args } from "@dl/options";
import { interruptSignal } from "./commands/interrupt.js";
import { withAgent } from "./engine.js";
import { createReporter, type outputFlags, type Reporter } from "./output/reporter.js";

/** What a command gives a run besides its flags, and what shows the run's events. */
export function openDisplay(
  args: RunRequest & Args<typeof outputFlags>,
  { stdoutIsData = false } = {},
): { request: RunRequest; onEvent(event: RunEvent): void; reporter(): Reporter } {
  let made: Reporter | undefined;
  // Not before there is something to show, or it would draw over a list that is being typed.
  const reporter = (): Reporter => {
    made ??= createReporter(args, { stdoutIsData });
    return made;
  };
  const request = { ...withAgent(args), signal: interruptSignal, stdoutIsTaken: args.json };
  return { request, onEvent: (event) => reporter().take(event), reporter };
}

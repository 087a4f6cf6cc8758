import { type Args, type outputFlags, plural } from "@dl/cli-kit";
import { openQueueRunner } from "@dl/queue-runner";
import { QueueStore } from "@dl/queue-store";
import type { WorkOptions } from "../flags.js";
import type { WorkContext } from "../session.js";
import { withCommands } from "./commands.js";
import { fitHeapTo } from "./heap.js";
import { reportQueue } from "./report.js";
import type { Outputs } from "./result-files.js";

export interface RunInput extends Outputs {
  queue: string;
  options: WorkOptions & { skipExisting: boolean };
  output: Args<typeof outputFlags>;
}

/** Works the queue until nothing is left, and gives the exit status. */
export async function workQueue(input: RunInput, { signal, ready }: WorkContext, opened?: QueueStore): Promise<number> {
  fitHeapTo(input.queue);
  const store = opened ?? (await QueueStore.open(input.queue));
  const hasResultFiles = input.failed || input.writeChecksums;
  if (hasResultFiles) await (await import("./result-files.js")).checkResultFiles(store.queue, input);
  const options = withCommands(input.options, input.queue, signal, input.output.json);
  const runner = await openQueueRunner(store, options);
  const { reporter, onEvent } = reportQueue(input.output);
  runner.subscribe(onEvent);
  ready();

  const { failed, remaining, error } = await runner.finished;
  const { items } = store.queue;
  const totals = reporter.finish({ checksumsExpected: items.some(({ sha256, checksum }) => sha256 || checksum) });
  const failedBefore = store.queue.counts().failed - failed;
  const dueActions = options.afterDownload ? items.filter(({ execStatus }) => execStatus === "due").length : 0;
  const wasCutShort = items.some(({ status, paused }) => (status === "queued" || status === "downloading") && !paused);
  if (failedBefore > 0) reporter.note(`${plural(failedBefore, "item")} failed earlier: see --retry-failed.`);
  if (wasCutShort) reporter.note(`${plural(remaining, "item")} still queued. Run again to continue.`);
  else if (remaining > 0) reporter.note(`${plural(remaining, "item")} paused: see "resume".`);
  if (dueActions > 0)
    reporter.note(`The command is still to be run on ${plural(dueActions, "file")}. Run again to continue.`);
  if (error) throw error;
  if (hasResultFiles) await (await import("./result-files.js")).writeResultFiles(store.queue, input, reporter.note);
  return failed + totals.failed + dueActions > 0 || wasCutShort ? 1 : 0;
}

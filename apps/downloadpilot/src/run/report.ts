import { type Args, createReporter, type outputFlags, type Reporter } from "@dl/cli-kit";
import type { QueueEvent, QueueJob } from "@dl/queue-runner";

/** The shared display, fed by a queue runner's events. */
export function reportQueue(output: Args<typeof outputFlags>): {
  reporter: Reporter<QueueJob>;
  onEvent(event: QueueEvent): void;
} {
  const reporter = createReporter<QueueJob>(output, { identify: ({ context }) => ({ item: context.id }) });
  return {
    reporter,
    onEvent(event) {
      if (event.type === "expected") reporter.expect(event.count);
      if (event.type === "transfer") reporter.onEvent(event.event);
    },
  };
}

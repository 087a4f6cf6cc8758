import { type Args, createReporter, type outputFlags, type Reporter } from "@dl/cli-kit";
import type { QueueEvent, QueueJob } from "@dl/queue-runner";

/** The shared display, fed by a queue runner's events. An endless run tells each failure as it happens. */
export function reportQueue(
  output: Args<typeof outputFlags>,
  { isEndless = false } = {},
): { reporter: Reporter<QueueJob>; onEvent(event: QueueEvent): void } {
  const reporter = createReporter<QueueJob>(output, { identify: ({ context }) => ({ item: context.id }), isEndless });
  return {
    reporter,
    onEvent(event) {
      if (event.type === "transfer") reporter.onEvent(event.event);
      else if (event.type === "expected") reporter.expect(event.count);
      else if (event.type === "withdrawn") reporter.withdraw(event.transfer);
      else if (event.type === "note") reporter.note(event.message);
      else if (event.type === "set-aside") reporter.take(event);
      else if (event.type === "action" && event.error) {
        reporter.expect(1);
        reporter.failure(event.error, { url: event.url, path: event.path, identity: { item: event.id } });
      }
    },
  };
}

import { defineCommand, interruptSignal, printLines, switchFlag, textFlag } from "@dl/cli-kit";
import { queueFlag, workFlags, workOptions } from "../flags.js";
import type { RunInput } from "../run/work.js";

export const run = defineCommand({
  name: "run",
  summary: "Download every queued item, continuing where the last run stopped",
  flags: {
    ...queueFlag,
    ...workFlags,
    skipExisting: switchFlag("Count an item as done if there is a file at its path"),
    failed: textFlag("FILE", "Write the failed items as a list, for add --from"),
    writeChecksums: textFlag("FILE", "Write the SHA-256 of every done item, for sha256sum -c"),
  },
  everyday: ["workers", "retryFailed", "detach", "rate", "totalRate", "exec", "failed", "queue"],
  examples: [
    ["run --workers 8", "Download eight files at a time"],
    ["run --retry-failed", "Try the failed items again too"],
    ["run --exec 'gzip {}'", "Compress each file once it has arrived"],
    ["run --rate 2m --detach", "Go on in the background, at 2 MiB/s a host"],
  ],
  async run(args) {
    const { queue, skipExisting, failed, writeChecksums, json, quiet, verbose } = args;
    (await import("../run/heap.js")).fitHeapTo(queue);
    const store = await (await import("@dl/queue-store")).QueueStore.open(queue);
    function* dueUrls(): Iterable<string> {
      for (const { status, url } of store.queue.items)
        if (status !== "done" && (status !== "failed" || args.retryFailed)) yield url;
    }
    const options = await workOptions(args, dueUrls());
    const output = { json, quiet, verbose };
    const input: RunInput = { queue, options: { ...options, skipExisting }, output, failed, writeChecksums };
    if (!args.detach) {
      const { workQueue } = await import("../run/work.js");
      return workQueue(input, { signal: interruptSignal(), ready() {} }, store);
    }
    const { pid } = await (await import("../detach.js")).detach(queue, "run", input);
    const told = `Running in the background as process ${pid}. Follow it with "status --watch", and end it with "stop".`;
    if (!quiet) await printLines([json ? JSON.stringify({ event: "detached", pid }) : told]);
    return 0;
  },
});

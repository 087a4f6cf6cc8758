import { defineCommand, switchFlag } from "@dl/cli-kit";
import { queueFlag } from "../flags.js";

export const status = defineCommand({
  name: "status",
  summary: "Show every item, without changing anything",
  flags: {
    ...queueFlag,
    watch: switchFlag("Show the live display of a running queue, until it ends"),
    json: switchFlag("Print { items, counts } as JSON; with --watch, one event a line"),
  },
  examples: [
    ["status", "Show a table with sizes, progress and failures"],
    ["status --watch", "Follow a detached run; Ctrl-C leaves it running"],
    ["status --queue q.json --json", "Describe another queue to a program"],
  ],
  async run({ queue, json, watch }) {
    const { ownerOf, QueueStore } = await import("@dl/queue-store");
    const store = await QueueStore.open(queue);
    if (watch && ownerOf(queue)) return (await import("../status/watch.js")).watchQueue(store, { json });
    return (await import("../status/status.js")).showStatus(store.queue, json);
  },
});

import { defineCommand, printLines } from "@dl/cli-kit";
import { queueFlag } from "../flags.js";

/** What `--detach` starts. It reads its task from standard input. */
export const background = defineCommand({
  name: "background",
  summary: "Do the work of a detached command",
  hidden: true,
  flags: {},
  examples: [],
  run: async () => (await import("../tasks.js")).runDetached(),
});

export const stop = defineCommand({
  name: "stop",
  summary: "Stop a detached run or server, keeping its progress",
  flags: queueFlag,
  examples: [["stop", "Stop what --detach started"]],
  async run({ queue }) {
    const [{ stopDetached }, { QueueStore }] = await Promise.all([import("../detach.js"), import("@dl/queue-store")]);
    const pid = await stopDetached(queue);
    // A mistyped path must not pass for a queue at rest.
    if (!pid) await QueueStore.open(queue);
    await printLines([pid ? `Stopped process ${pid}.` : "Nothing is running this queue."]);
  },
});

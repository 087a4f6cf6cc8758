import { runJobs } from "@dl/detach-runner";
import type { DetachedStatus } from "./detach.js";
import type { Payload, WorkContext } from "./session.js";

type LongCommand = (input: never, session: WorkContext) => Promise<number>;

const TASKS: Record<Payload["task"], () => Promise<LongCommand>> = {
  run: async () => (await import("./run/work.js")).workQueue,
  serve: async () => (await import("./serve/work.js")).workAndServe,
};

/** The other side of `detach`. */
export async function runDetached(): Promise<void> {
  await runJobs<Payload, DetachedStatus>(async ({ task, input }, job) => {
    const work = await TASKS[task]();
    await work(input as never, { signal: job.signal, ready: (details) => job.update({ state: "running", details }) });
    job.signal.throwIfAborted();
  });
}

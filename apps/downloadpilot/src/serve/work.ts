import { resolve } from "node:path";
import { type Args, type outputFlags, plural } from "@dl/cli-kit";
import type { QueueEvent } from "@dl/queue-runner";
import { type QueueServerOptions, serveQueue } from "@dl/queue-server";
import type { WorkOptions } from "../flags.js";
import { withCommands } from "../run/commands.js";
import { reportQueue } from "../run/report.js";
import type { WorkContext } from "../session.js";
import { announce, type ServerAddress } from "./announce.js";

export interface ServeInput {
  queue: string;
  /** As plain JSON. */
  options: QueueServerOptions & Pick<WorkOptions, "commands">;
  output: Args<typeof outputFlags>;
}

/** Serves the queue until told to stop, which is how a server succeeds, whatever became of its items. */
export async function workAndServe(
  { queue, options, output }: ServeInput,
  { signal, ready }: WorkContext,
): Promise<number> {
  // The display starts once the address is printed, and then catches up.
  const missed: QueueEvent[] = [];
  let report = (event: QueueEvent): void => void missed.push(event);
  const server = await serveQueue(queue, {
    ...withCommands(options, queue, signal, output.json),
    onEvent: (event) => report(event),
  });
  const { rpcUrl, secretFile, finished } = server;
  const address = { rpcUrl, networkUrls: server.networkUrls.join(" "), secretFile, dir: resolve(options.dir) };
  ready(address);
  await announce(address, output);
  const { reporter, onEvent } = reportQueue(output, { isEndless: true });
  report = onEvent;
  for (const event of missed.splice(0)) report(event);

  const { remaining, error } = await finished;
  reporter.finish();
  if (remaining > 0) reporter.note(`${plural(remaining, "item")} still queued. Serve or run the queue to continue.`);
  if (error) throw error;
  return 0;
}

/** Starts the server in the background, and says where it is once it listens. */
export async function serveDetached(input: ServeInput): Promise<void> {
  const { pid, details } = await (await import("../detach.js")).detach(input.queue, "serve", input);
  await announce(details as ServerAddress, input.output, pid);
}

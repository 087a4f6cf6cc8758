import type { Hosts } from "../budget/host.js";
import type { Task } from "../download/task.js";

/** A file that waits for an answer stops counting as one in flight after this many usual waits, or this long. */
const WORKER = { usualWaits: 2, leastMs: 400 };
/** It gives up its connection to another host's file after this, doubled for each time that it already has. */
const CONNECTION = { usualWaits: 4, leastMs: 500 };

/** What a task that has had no answer must give up, if others want it. */
export function forfeitOf(task: Task, hosts: Hosts, nowMs: number): "worker" | "connection" | undefined {
  const [first] = task.requests;
  if (!first || task.requests.some(({ stage }) => stage === "answered") || first.stage !== "sent") return undefined;
  const { host } = first.mirror;
  const usualMs = Math.max(hosts.usualWaitMs, host.reach.hasAnswered ? host.path.setupMs : 0);
  const isPast = ({ usualWaits, leastMs }: typeof WORKER, patience: number): boolean =>
    first.gauge.silentMs(nowMs) > patience * Math.max(leastMs, usualWaits * usualMs);
  if (task.retries > 0 && isPast(CONNECTION, 2 ** task.yields)) return "connection";
  return isPast(WORKER, 1) ? "worker" : undefined;
}

import type { Host } from "../budget/host.js";
import type { Task } from "../download/task.js";
import type { Wait } from "../options.js";
import type { LaneContext } from "./lanes.js";

/** The long waits that we impose ourselves: a timetable's pause, and a quota that is spent. */
export class Waits {
  readonly #told = new WeakMap<Host, Wait["reason"] | undefined>();
  #toldUntilMs: number | undefined = 0;

  constructor(
    private readonly around: LaneContext,
    private readonly onWait: ((wait: Wait) => void) | undefined,
  ) {}

  /** Stops the transfers that a pause covers. One that could not be continued afterwards is left to finish. */
  pause(task: Task): void {
    const { hosts } = this.around;
    for (const request of task.requests) {
      const { mirror, stage } = request;
      if (stage !== "answered" || !(hosts.isPaused(mirror.host) || hosts.isPaused(mirror.servingHost))) continue;
      if (task.canContinue(mirror) && mirror.ranges !== "unknown") task.close(request);
    }
  }

  /** Tells of each wait once, when it begins. */
  announce(inUse: Iterable<Host>): void {
    if (!this.onWait) return;
    const { hosts, clock } = this.around;
    for (const host of inUse) {
      const isSpent = host.waitingRequests > 0 && host.quota.remainingAt(clock.now()) === 0;
      const reason = hosts.isPaused(host) ? "timetable" : isSpent ? "quota" : undefined;
      if (reason === this.#told.get(host)) continue;
      this.#told.set(host, reason);
      if (reason === "quota") {
        this.onWait(waitOf(reason, host, new Date(Date.now() + host.quota.refillsAtMs - clock.now())));
      } else if (reason) {
        const until = hosts.pausedUntil(host);
        // One pause may cover thousands of hosts.
        if (until?.getTime() !== this.#toldUntilMs) this.onWait(waitOf(reason, host, until));
        this.#toldUntilMs = until?.getTime();
      }
    }
  }
}

function waitOf(reason: Wait["reason"], { name: host }: Host, until: Date | undefined): Wait {
  const time = until?.toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" });
  const cause = reason === "timetable" ? "is paused by the timetable" : "has had its quota of requests";
  return { reason, host, until, message: `${host} ${cause}${time ? `, until ${time}` : ""}.` };
}

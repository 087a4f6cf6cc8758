import { lookUpIsSlow, lookUpProcess, type ProcessStart, pidExists, pidScope } from "./platform.js";

/** Names one process for good. A pid alone does not, since pids are reused. */
export interface ProcessIdentity {
  pid: number;
  /** When it started, by the wall clock. */
  startedAtMs: number;
  /** Linux only: when it started, by a clock that cannot be set. */
  startTicks?: number;
  /** The machine and pid namespace that the pid belongs to. Absent means this one. */
  pidScope?: string;
}

/** `unknown` when the process belongs to another machine or container, or the system will not say when it started. */
export type Liveness = "alive" | "dead" | "unknown";

// `ps` gives whole seconds, and a process notes its own start a moment after the system does.
const START_TOLERANCE_MS = 2000;
const REMEMBER_MS = 30_000;

let scope: string | undefined;
let own: ProcessIdentity | undefined;
const remembered = new Map<string, { liveness: Liveness; until: number }>();

/** The identity of this process. Runs no other program. */
export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid, Date.now() - process.uptime() * 1000);
  return own;
}

/** The identity of a child that was spawned a moment ago. Runs no other program. */
export function childIdentity(pid: number): ProcessIdentity {
  return identify(pid, Date.now());
}

function identify(pid: number, aboutMs: number): ProcessIdentity {
  const start = lookUpIsSlow() ? undefined : lookUpProcess(pid);
  scope ??= pidScope();
  return {
    pid,
    startedAtMs: Math.round(start?.startedAtMs ?? aboutMs),
    startTicks: start?.startTicks,
    pidScope: scope,
  };
}

/** Whether this system says when a process started. Without that, no pid is ever proved `alive`. */
export function canVerifyProcessIdentity(): boolean {
  return lookUpProcess(process.pid) !== undefined;
}

/**
 * Whether that very process is still running. Cheap enough to poll: where the start time costs a child process, it is
 * remembered for 30 s while the pid exists. Pass `fresh` before sending a signal.
 */
export function livenessOf(identity: ProcessIdentity, { fresh = false } = {}): Liveness {
  if (identity.pidScope !== undefined && identity.pidScope !== ownIdentity().pidScope) return "unknown";
  if (!pidExists(identity.pid)) return "dead";
  if (fresh || !lookUpIsSlow()) return compare(identity, lookUpProcess(identity.pid));

  const now = Date.now();
  for (const [key, { until }] of remembered) if (until < now) remembered.delete(key);
  const key = `${identity.pid} ${identity.startedAtMs}`;
  const known = remembered.get(key) ?? { liveness: livenessOf(identity, { fresh: true }), until: now + REMEMBER_MS };
  remembered.set(key, known);
  return known.liveness;
}

function compare(identity: ProcessIdentity, actual: ProcessStart | undefined): Liveness {
  if (!actual) return pidExists(identity.pid) ? "unknown" : "dead";
  if (actual.zombie) return "dead";
  const laterByMs = actual.startedAtMs - identity.startedAtMs;
  if (identity.startTicks !== undefined && actual.startTicks !== undefined) {
    return identity.startTicks === actual.startTicks ? "alive" : "dead";
  }
  if (Math.abs(laterByMs) <= START_TOLERANCE_MS) return "alive";
  // Whoever inherits a pid starts later. An earlier start may only mean that the owner was slow to note its own.
  return laterByMs > 0 ? "dead" : "unknown";
}

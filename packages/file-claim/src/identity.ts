import { hostScope, lookUpIsSlow, lookUpProcess, type ProcessStart, pidExists, pidScope } from "./platform.js";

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
const HEARD_FROM_MS = 1500;

let scope: string | undefined;
let own: ProcessIdentity | undefined;
const remembered = new Map<string, { start: ProcessStart | undefined; until: number }>();
const formerScopes = new Set<string>();

/** The identity of this process. */
export function ownIdentity(): ProcessIdentity {
  own ??= identify(process.pid, process.getBuiltinModule("node:perf_hooks").performance.timeOrigin);
  return own;
}

/** The identity of a child that was spawned a moment ago. */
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
 * Whether that very process is still running. Cheap enough to poll: where the answer costs a child process, it is
 * remembered while the pid exists, and not sought at all if the process was `heardFromAtMs` a moment ago. Pass `fresh`
 * before sending a signal, and after.
 */
export function livenessOf(identity: ProcessIdentity, { fresh = false, heardFromAtMs = 0 } = {}): Liveness {
  if (!isLocal(identity, fresh)) return "unknown";
  if (!pidExists(identity.pid)) return "dead";
  if (!fresh && lookUpIsSlow() && Math.abs(Date.now() - heardFromAtMs) < HEARD_FROM_MS) return "alive";
  return compare(identity, startOf(identity, fresh));
}

function isLocal(identity: ProcessIdentity, fresh: boolean): boolean {
  const { pid, pidScope: theirs, startedAtMs } = identity;
  if (theirs === undefined || theirs === ownIdentity().pidScope || formerScopes.has(theirs)) return true;
  if (process.platform !== "darwin" || !theirs.startsWith("darwin ")) return false;
  // A Mac's host name may have changed since it was stored. That pid with that start time shows it to be this Mac's.
  const isHere = (): boolean =>
    Math.abs((startOf(identity, fresh)?.startedAtMs ?? Infinity) - startedAtMs) <= START_TOLERANCE_MS;
  if (theirs === hostScope() || (pidExists(pid) && isHere())) formerScopes.add(theirs);
  return formerScopes.has(theirs);
}

function startOf({ pid, startedAtMs }: ProcessIdentity, fresh: boolean): ProcessStart | undefined {
  if (!lookUpIsSlow()) return lookUpProcess(pid);
  const key = `${pid} ${startedAtMs}`;
  for (const [each, { until }] of remembered)
    if (until < Date.now() || (fresh && each === key)) remembered.delete(each);
  // The pid of a zombie still exists, so only `ps` shows that it has ended. Windows has none, and answers slowly.
  const keepMs = process.platform === "win32" ? 30_000 : 1000;
  const known = remembered.get(key) ?? { start: lookUpProcess(pid), until: Date.now() + keepMs };
  remembered.set(key, known);
  return known.start;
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

import { unlinkSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { DownloadError, printable } from "@dl/paths-errors";
import { acquire } from "./acquire.js";
import { sleep, sleepSync, whenNotBusySync } from "./busy-files.js";
import { type ClaimOwner, type ClaimSnapshot, isAbandoned, snapshotOf } from "./claim-file.js";
import { ownIdentity, type ProcessIdentity } from "./identity.js";
import { replaceFileSync } from "./replace-file.js";

/** Sole ownership of a claim file, and so of whatever it stands for. */
export interface Claim {
  readonly file: string;
  readonly token: string;
  /** False once released or handed over, or if another has taken this owner for dead. Reads the file. */
  isHeld(): boolean;
  /** Removes the file, unless it is no longer ours. May be called twice, and never throws. */
  release(): void;
  /** Makes another process the owner, with no gap. Only then give it the token, to pass to `claimPath`. */
  handTo(successor: ProcessIdentity): void;
}

export interface ClaimOptions {
  /** The token of a claim that `handTo` has made this process's own. */
  token?: string;
  /** What is being claimed, for the conflict's message. Default: the claim file's path. */
  subject?: string;
  /** Stored in the claim, and shown to those who are refused. */
  label?: string;
}

export interface WaitOptions extends ClaimOptions {
  /** Default 120,000, which outlasts a dead owner that cannot be checked. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** The `conflict` for a claim that has a live owner, and so one that waiting may end. */
class InUseError extends DownloadError {
  readonly isInUse = true;
}

export function isInUse(error: unknown): boolean {
  return (error as Partial<InUseError> | undefined)?.isInUse === true;
}

const TOUCH_EVERY_MS = 5000;

/**
 * Creates the claim file, or takes it over from a dead owner. Throws a `conflict` that names a live owner, even if
 * that is this same process. The folder must exist; file system errors are thrown as they are.
 */
export function claimPath(file: string, options: ClaimOptions = {}): Claim {
  const result = attempt(file, options);
  if ("release" in result) return result;
  const { owner } = result;
  const who = owner
    ? `${owner.label ?? "another owner"} (process ${owner.pid} on ${owner.hostname})`
    : "another process";
  throw new InUseError("conflict", printable(`${options.subject ?? file} is in use by ${who}.`), {
    hint: "Wait for it to finish, or stop it.",
  });
}

/** Like `claimPath`, but undefined when there is a live owner. */
export function tryClaim(file: string, options: ClaimOptions = {}): Claim | undefined {
  const result = attempt(file, options);
  return "release" in result ? result : undefined;
}

/** Like `claimPath`, but waits for a live owner to finish. */
export async function waitForClaim(file: string, options: WaitOptions = {}): Promise<Claim> {
  for (const pauseMs of pauses(options)) {
    const claim = tryClaim(file, options);
    if (claim) return claim;
    await sleep(pauseMs);
  }
  return claimPath(file, options);
}

/** `waitForClaim`, for a caller that cannot yield. */
export function waitForClaimSync(file: string, options: WaitOptions = {}): Claim {
  for (const pauseMs of pauses(options)) {
    const claim = tryClaim(file, options);
    if (claim) return claim;
    sleepSync(pauseMs);
  }
  return claimPath(file, options);
}

// Random, so that rivals do not keep meeting, and longer as the wait goes on. Time asleep does not count.
function* pauses({ timeoutMs = 120_000, signal }: WaitOptions): Generator<number> {
  for (let waitedMs = 0; waitedMs < timeoutMs; ) {
    signal?.throwIfAborted();
    const pauseMs = 2 + Math.random() * Math.min(10 + waitedMs / 50, 250);
    yield pauseMs;
    waitedMs += pauseMs;
  }
}

/** Who holds a claim, or undefined when nobody does, the owner is dead, or it has yet to write its name. */
export function liveOwner(file: string): ClaimOwner | undefined {
  const found = snapshotOf(file);
  return found && !isAbandoned(found) ? found.owner : undefined;
}

function attempt(file: string, { token, label }: ClaimOptions): Claim | ClaimSnapshot {
  const handed = token === undefined ? undefined : snapshotOf(file);
  if (handed?.owner && handed.owner.token === token && handed.owner.pid === process.pid) {
    return hold(file, handed.owner, handed.text);
  }
  const owner: ClaimOwner = {
    ...ownIdentity(),
    token: process.getBuiltinModule("node:crypto").randomUUID(),
    hostname: hostname(),
    worker: !process.getBuiltinModule("node:worker_threads").isMainThread || undefined,
    label,
  };
  const text = serialize(owner);
  return acquire(file, text) ?? hold(file, owner, text);
}

function hold(file: string, owner: ClaimOwner, text: string): Claim {
  const isHeld = (): boolean => snapshotOf(file)?.text === text;
  // A claim that can be neither touched nor removed is taken over once its owner ends, so failing here helps nobody.
  const ifHeld = (action: () => void): void => {
    try {
      if (isHeld()) action();
    } catch {}
  };
  const timer = setInterval(() => ifHeld(() => utimesSync(file, new Date(), new Date())), TOUCH_EVERY_MS).unref();
  return {
    file,
    token: owner.token,
    isHeld,
    release(): void {
      clearInterval(timer);
      ifHeld(() => whenNotBusySync(() => unlinkSync(file)));
    },
    handTo({ pid, startedAtMs, startTicks, pidScope }): void {
      if (!isHeld()) throw new DownloadError("conflict", printable(`${file} is no longer ours to hand over.`));
      replaceFileSync(file, serialize({ ...owner, pid, startedAtMs, startTicks, pidScope, worker: undefined }));
      clearInterval(timer);
    },
  };
}

function serialize(owner: ClaimOwner): string {
  return `${JSON.stringify(owner)}\n`;
}

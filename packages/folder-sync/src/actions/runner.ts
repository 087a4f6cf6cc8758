import type { ChildProcess, SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { childIdentity, killProcessTree, liveOwner, removeFile, waitForClaim } from "@dl/file-claim";
import { DownloadError, toDownloadError } from "@dl/paths-errors";
import { limitFunction } from "p-limit";
import { PATH_VARIABLE, posixScript, windowsScript } from "./shell-script.js";

export const ACTIONS_AT_ONCE = 4;
const GRACE_MS = 3000;
const IS_WINDOWS = process.platform === "win32";

export type ActionVariables = Record<string, string>;

/**
 * Runs the action on a file, given by its absolute path. Rejects with a `DownloadError` unless it succeeds. The command
 * itself holds `claimFile`, so that one which outlives a killed run is waited for, and not joined by a second.
 */
export type ActionRunner = (path: string, variables?: ActionVariables, claimFile?: string) => Promise<void>;

export interface ActionOptions {
  /** Aborting ends the actions that are running. They and those that wait reject as `cancelled`. */
  signal?: AbortSignal;
  /** Standard output carries data, so what an action prints goes to standard error. */
  stdoutIsTaken?: boolean;
}

/** Runs a shell command on files, a few at a time. `{}` in it stands for the path, which is never part of the script. */
export function createActionRunner(command: string, { signal, stdoutIsTaken }: ActionOptions = {}): ActionRunner {
  const script = IS_WINDOWS ? windowsScript(command) : posixScript(command);
  const stopped = new DownloadError("cancelled", "The command was stopped.");

  async function run(path: string, variables?: ActionVariables, claimFile?: string): Promise<void> {
    const claim = claimFile ? await waitForClaim(claimFile, { timeoutMs: Infinity, signal }).catch(stopOr) : undefined;
    try {
      await runNow(path, variables, (pid) => claim?.handTo(childIdentity(pid)));
    } finally {
      claim?.release();
      if (claimFile && !liveOwner(claimFile)) removeFile(claimFile);
    }
  }

  function stopOr(error: unknown): never {
    throw signal?.aborted ? stopped : toDownloadError(error);
  }

  async function runNow(
    path: string,
    variables: ActionVariables | undefined,
    onStart: (pid: number) => void,
  ): Promise<void> {
    if (signal?.aborted) throw stopped;
    const child = start(script, path, {
      stdio: ["ignore", stdoutIsTaken ? process.stderr : "inherit", "inherit"],
      env: { ...process.env, ...variables, [PATH_VARIABLE]: path },
    });
    if (child.pid !== undefined) onStart(child.pid);
    const stop = (): void => terminate(child);
    signal?.addEventListener("abort", stop);
    const [status, killedBy] = await once(child, "exit")
      .catch(stopOr)
      .finally(() => signal?.removeEventListener("abort", stop));
    if (status === 0) return;
    if (signal?.aborted) throw stopped;
    const ending = killedBy ? `was killed by ${killedBy}` : `exited with status ${status}`;
    throw new DownloadError("runner_failed", `The command ${ending}.`, {
      hint: "The next run tries it again.",
    });
  }

  return limitFunction(run, { concurrency: ACTIONS_AT_ONCE });
}

function start(script: string, path: string, options: SpawnOptions): ChildProcess {
  const { spawn } = process.getBuiltinModule("node:child_process");
  if (IS_WINDOWS) return spawn(script, { ...options, shell: true });
  // In a group of its own, so that stopping it reaches every program of a pipeline.
  return spawn("/bin/sh", ["-c", script, "sh", path], { ...options, detached: true });
}

/** Asks first, so that a program such as gzip can remove its half-written output. */
function terminate(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  const timer = setTimeout(killProcessTree, IS_WINDOWS ? 0 : GRACE_MS, pid);
  child.once("exit", () => clearTimeout(timer));
  try {
    if (!IS_WINDOWS) process.kill(-pid, "SIGTERM");
  } catch {
    // It has just ended.
  }
}

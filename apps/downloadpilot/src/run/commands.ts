import { createActionRunner } from "@dl/folder-sync";
import type { QueueRunnerOptions } from "@dl/queue-runner";
import { realPathOf } from "@dl/queue-store/internal";
import type { WorkOptions } from "../flags.js";

/** A runner's options, with the user's shell commands turned into its hooks. Throws for a command that is unsafe. */
export function withCommands<Options extends Pick<WorkOptions, "commands">>(
  { commands: { exec, execOnFailure }, ...options }: Options,
  queueFile: string,
  signal: AbortSignal,
  stdoutIsTaken: boolean,
): Omit<Options, "commands"> & Pick<QueueRunnerOptions, "afterDownload" | "actionName" | "afterFailure" | "signal"> {
  const [onDone, onFailure] = [exec, execOnFailure].map((command) =>
    command === undefined ? undefined : createActionRunner(command, { signal, stdoutIsTaken }),
  );
  return {
    ...options,
    signal,
    afterDownload: onDone && ((path, _, id) => onDone(path, {}, claimFileOf(queueFile, id))),
    actionName: exec,
    afterFailure:
      onFailure &&
      (({ path, url = "", code, message }) =>
        onFailure(path ?? url, { DL_URL: url, DL_ERROR_CODE: code, DL_ERROR: message })),
  };
}

/** The command holds it, so that one which outlives a killed run is waited for by the next. */
function claimFileOf(queueFile: string, id: string): string {
  return `${realPathOf(queueFile)}.exec-${encodeURIComponent(id)}`;
}

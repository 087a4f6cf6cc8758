/** What a long-running command is given, whether it runs in the foreground or detached. */
export interface WorkContext {
  signal: AbortSignal;
  /** Says that the task has started well. `details` reach the command that detached it, by way of a status file. */
  ready(details?: Record<string, string | number>): void;
}

/** What a detached process is told to do. `input` is plain JSON. */
export interface Payload {
  task: "run" | "serve";
  input: unknown;
}

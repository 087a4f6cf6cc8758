import { type ChildProcess, spawn } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { onCleanUp } from "./clean-up.js";

export interface ProcessOptions {
  cwd?: string;
  /** Laid over this process's environment, from which proxy settings are left out. `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Written to stdin, which is then closed. */
  input?: string | Buffer;
  /** The process is killed after this long. */
  timeoutMs?: number;
}

export interface ProcessResult {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  seconds: number;
}

export interface RunningProcess {
  child: ChildProcess;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  /** Resolves however the process ends, and rejects only if it could not start. */
  result: Promise<ProcessResult>;
}

/** Starts `[program, ...arguments]`, with no shell. `cleanUp` kills it if it is still running. */
export function startProcess(command: readonly string[], options: ProcessOptions = {}): RunningProcess {
  const [program = "", ...args] = command;
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name)));
  const env = { ...inherited, ...options.env };
  const startedAt = performance.now();
  const child = spawn(program, args, { cwd: options.cwd, env, timeout: options.timeoutMs, killSignal: "SIGKILL" });
  // A process is free to exit without reading its input.
  child.stdin.on("error", () => {}).end(options.input);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      output[stream] += text;
    });
  }
  const result = new Promise<ProcessResult>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => {
      resolve({ code, signal, ...output, seconds: (performance.now() - startedAt) / 1000 });
    });
  });
  onCleanUp(() => child.kill("SIGKILL") && new Promise((resolve) => child.once("exit", resolve)));
  return { child, output, result };
}

/** Runs `[program, ...arguments]` to its end. */
export function runProcess(command: readonly string[], options?: ProcessOptions): Promise<ProcessResult> {
  return startProcess(command, options).result;
}

/** Where a program is installed: on PATH, or in /usr/sbin, which an ordinary user's PATH leaves out. */
export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), process.env.TEST_EXTRA_PATH ?? "/usr/sbin"];
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** Whether all the programs are installed. If not it says which are missing, for a test that is about to be skipped. */
export function hasPrograms(...names: string[]): boolean {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length > 0) console.warn(`Skipping what needs ${missing.join(" and ")}: not installed.`);
  return missing.length === 0;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ProcessResult, runProcess, waitFor } from "@dl/test-origin";
import { clientScript } from "./places.js";
import { inWorkspace, isolatedEnvironment } from "./workspace.js";

/** What was measured, and the result with its unit. */
export type Figure = [about: string, result: string];

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakMiB: number;
}

/** Runs a command that has to succeed, in an empty home folder unless `env` gives one. */
export async function succeed(command: string[], env: Record<string, string | undefined> = {}): Promise<ProcessResult> {
  const result = await inWorkspace(({ scratch }) =>
    runProcess(command, {
      env: { ...isolatedEnvironment(scratch), NODE_EXTRA_CA_CERTS: undefined, ...env },
      timeoutMs: 600_000,
    }),
  );
  if (result.code === 0) return result;
  throw new Error(`${command.join(" ")} ended with ${result.code ?? result.signal}: ${result.stderr.slice(-500)}`);
}

/** What a Node command uses, with any Node process that it starts. The peak is that of the largest. */
export async function usageOf(command: string[], scratch: string, diskBytesPerSecond = 0): Promise<Usage> {
  const log = join(scratch, "usage.jsonl");
  const { seconds } = await succeed(command, {
    ...isolatedEnvironment(scratch),
    NODE_OPTIONS: `--require ${JSON.stringify(clientScript("probe.cjs"))}`,
    PROBE_LOG: log,
    PROBE_DISK_BYTES_PER_SECOND: String(diskBytesPerSecond),
  });
  // Each process logs its start and its end, and a detached runner may end after its caller.
  const ends = await waitFor(() => {
    const lines: Array<Usage | null> = JSON.parse(`[${readFileSync(log, "utf8").trim().replaceAll("\n", ",")}]`);
    const ended = lines.filter((line) => line !== null);
    return 2 * ended.length === lines.length ? ended : undefined;
  });
  return {
    seconds,
    cpuSeconds: ends.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0),
    peakMiB: Math.max(...ends.map(({ peakMiB }) => peakMiB)),
  };
}

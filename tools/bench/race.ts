import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startProcess } from "@dl/test-origin";
import { watchThreads } from "./busiest-thread.js";
import { type Contender, hasArrived, type Job, type Workspace } from "./job.js";
import type { Time } from "./results.js";
import { median } from "./statistics.js";
import { inWorkspace, isolatedEnvironment } from "./workspace.js";

/** The servers of one run, and what they are asked for. */
export interface Course {
  job: Job;
  /** Put before each command. */
  enter?: string[];
  /** Ends the run, and says how the client broke its budget, if it did. */
  finish(): Promise<string | undefined>;
}

export interface RaceOptions {
  runs: number;
  limitSeconds: number;
  /** In place of that. */
  peerLimitSeconds?: number;
  /** Where each run has a network of its own: one that takes so long is mostly waiting, and the next starts beside it. */
  overlapAfterSeconds?: number;
  /** Where the files go. Default tmpfs. */
  parent?: string;
  watchesThreads?: boolean;
}

export interface Result extends Time {
  contender: Contender;
  /** In a crowd, when the last healthy file was written. */
  lastFileSeconds?: number;
}

export function timesOf(results: Result[]): Record<string, Time> {
  return Object.fromEntries(
    results.map(({ contender, seconds, fault, threadSeconds }) => [contender.name, { seconds, fault, threadSeconds }]),
  );
}

/** A peer that takes this many times as long as another in the first round is not run again. */
const HOPELESS_FACTOR = 2;

/** Runs everyone in turn, round after round, so that a change in the machine's load falls on all alike. */
export async function race(
  contenders: Contender[],
  setUp: () => Promise<Course>,
  options: RaceOptions,
): Promise<Result[]> {
  const heats = new Map<Contender, Result[]>();
  let running = contenders;
  for (let round = 0; round < options.runs; round++) {
    const started: Promise<Result | undefined>[] = [];
    for (const contender of running) {
      const { parent, overlapAfterSeconds } = options;
      const end = inWorkspace(async (workspace) => heat(contender, await setUp(), workspace, options), parent);
      started.push(end);
      await (overlapAfterSeconds ? Promise.race([end, sleep(1000 * overlapAfterSeconds, null, { ref: false })]) : end);
    }
    const results = (await Promise.all(started)).filter((result) => result !== undefined);
    for (const result of results) heats.set(result.contender, [...(heats.get(result.contender) ?? []), result]);
    const cutOff = HOPELESS_FACTOR * (bestPeer(results)?.seconds ?? Infinity);
    const isWorthRepeating = ({ contender, seconds }: Result): boolean =>
      seconds !== undefined && (contender.kind !== "peer" || round > 0 || seconds < cutOff);
    running = results.filter(isWorthRepeating).map(({ contender }) => contender);
  }
  return [...heats].map(([contender, results]) => summarise(contender, results));
}

/** A fault in any run of ours stands. A peer keeps the runs that it finished. */
function summarise(contender: Contender, results: Result[]): Result {
  const times = results.flatMap(({ seconds }) => seconds ?? []);
  const failed = results.find(({ fault }) => fault);
  if (failed && (contender.kind === "ours" || times.length === 0)) return failed;
  const medianOf = (measure: "lastFileSeconds" | "threadSeconds"): number | undefined =>
    median(results.flatMap((result) => result[measure] ?? [])) || undefined;
  return {
    contender,
    seconds: median(times),
    lastFileSeconds: medianOf("lastFileSeconds"),
    threadSeconds: medianOf("threadSeconds"),
  };
}

function bestPeer(results: Result[]): Result | undefined {
  const finished = results.filter(({ contender, seconds }) => contender.kind === "peer" && seconds !== undefined);
  return finished.toSorted((a, b) => Number(a.seconds) - Number(b.seconds))[0];
}

async function heat(
  contender: Contender,
  course: Course,
  workspace: Workspace,
  options: RaceOptions,
): Promise<Result | undefined> {
  const { job, enter = [] } = course;
  const commands = contender.commands(job, workspace)?.map((command) => [...enter, ...command]);
  const limitSeconds = (contender.kind === "peer" && options.peerLimitSeconds) || options.limitSeconds;
  const timeAll = (): Promise<Omit<Result, "contender">> =>
    time(commands ?? [], job, workspace, { ...options, limitSeconds });
  if (job.update) await timeAll();
  const startedAt = Date.now();
  const timed = await timeAll();
  const excess = await course.finish();
  // ipull leaves its probe's socket open. Libraries do not count towards the lead, so they are let off.
  // Nor is a peer held to it in a crowd, where aria2 has no way to keep to a budget for each host.
  const breach = contender.kind === "library" || (job.crowd && contender.kind === "peer") ? undefined : excess;
  if (!commands) return undefined;
  const fault = timed.fault ?? breach ?? ((await hasArrived(job.items, workspace.out)) ? undefined : "wrong bytes");
  console.error(`  ${contender.name}: ${fault ?? timed.seconds?.toFixed(2)}`);
  if (fault) return { contender, fault };
  const writtenAt = job.crowd && job.items.map(({ name }) => statSync(join(workspace.out, name)).ctimeMs);
  return {
    contender,
    ...timed,
    lastFileSeconds: writtenAt && (Math.max(...writtenAt) - startedAt) / 1000,
  };
}

async function time(
  commands: string[][],
  job: Job,
  { scratch }: Workspace,
  { limitSeconds, watchesThreads }: RaceOptions,
): Promise<Omit<Result, "contender">> {
  let [seconds, threadSeconds] = [0, 0];
  for (const command of commands) {
    // Extra roots slow the start of every Node process, and only a library that takes no CA option needs them.
    const needsRoots = /(raycast|ipull|helper)\.cjs$/.test(command[1] ?? "");
    const env = { ...isolatedEnvironment(scratch), NODE_EXTRA_CA_CERTS: needsRoots ? job.ca : undefined };
    const running = startProcess(command, { cwd: scratch, env, timeoutMs: Math.round(limitSeconds * 1000) });
    const busiestThread = watchesThreads ? watchThreads(running.child.pid) : undefined;
    const result = await running.result;
    threadSeconds += busiestThread?.() ?? 0;
    if (result.signal === "SIGKILL") return { fault: `over ${limitSeconds} s` };
    if (result.code !== 0 && !job.crowd) {
      console.error(result.stderr.slice(-500).trimEnd());
      return { fault: `exit ${result.code ?? result.signal}` };
    }
    seconds += result.seconds;
  }
  return { seconds, threadSeconds: threadSeconds || undefined };
}

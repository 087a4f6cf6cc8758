import { findProgram, KiB, runProcess, type TestFile, testFile } from "@dl/test-origin";
import { hasArrived, itemsAt } from "./job.js";
import { COMMANDS } from "./report.js";
import type { Time } from "./results.js";
import type { Service, SyncCommand } from "./services.js";
import type { Settings } from "./settings.js";
import { digestOf, type StartService } from "./stand-ins.mjs";
import { median } from "./statistics.js";
import { inWorkspace, isolatedEnvironment } from "./workspace.js";

const LIMIT_SECONDS = 30;

export type Files = (scale: Settings["scale"]) => Array<[path: string, size: number]>;

export const named = (count: number, size: number, nameOf: (index: number) => string): ReturnType<Files> =>
  Array.from({ length: count }, (_, index) => [nameOf(index), size]);

/** A race from a service's address to a folder. */
export interface Syncing {
  service: Service;
  files: Files;
  /** Called for each run. */
  server(): Parameters<StartService>[1];
  /** What each client is told to use. */
  connectionsOf(client: string): number | undefined;
  /** What ours may have open to a host. */
  mostConnections: number;
  /** 2 for another run after two small files have changed. */
  passes: 1 | 2;
}

/** The times of each pass, by client. */
export async function raceToFolder(each: Syncing, settings: Settings): Promise<Record<string, Time>[]> {
  const clients = Object.entries(each.service.clients).filter(
    ([name]) => settings.wantsClient(name) && (COMMANDS.includes(name) || findProgram(name)),
  );
  const heats = new Map<string, Time[][]>(clients.map(([name]) => [name, []]));
  for (let round = 0; round < settings.runs; round++) {
    for (const [name, command] of clients) heats.get(name)?.push(await heat(each, name, command, settings));
  }
  return Array.from({ length: each.passes }, (_, pass) =>
    Object.fromEntries(
      [...heats].map(([name, runs]) => {
        const times = runs.map((run) => run[pass] as Time);
        return [name, times.find(({ fault }) => fault) ?? { seconds: median(times.map(({ seconds = 0 }) => seconds)) }];
      }),
    ),
  );
}

async function heat(each: Syncing, name: string, command: SyncCommand, { scale, seed }: Settings): Promise<Time[]> {
  const files = new Map<string, TestFile>(
    each.files(scale).map(([path, size], index) => [path, testFile(size, { seed: seed * 1e6 + index })]),
  );
  const server = await each.service.start(files, each.server());
  const origins = server.store ? [server, server.store] : [server];
  return inWorkspace(async (workspace) => {
    const timeOne = async (): Promise<Time> => {
      const { scratch, out } = workspace;
      const options = { cwd: scratch, env: isolatedEnvironment(scratch), timeoutMs: 1000 * LIMIT_SECONDS };
      const { code, seconds, stderr } = await runProcess(
        command(server.url(), each.connectionsOf(name), workspace),
        options,
      );
      const peak = Math.max(...origins.map((origin) => origin.connections.peak));
      console.error(`  ${name}: ${seconds.toFixed(2)} on ${peak} ${stderr.slice(-300)}`.trimEnd());
      if (code !== 0) return { fault: code === null ? `over ${LIMIT_SECONDS} s` : `exit ${code}` };
      if (COMMANDS.includes(name) && peak > each.mostConnections) return { fault: `${peak} connections` };
      return (await hasArrived(itemsAt("", files), out)) ? { seconds } : { fault: "wrong bytes" };
    };
    // A real service has its digests ready.
    for (const file of files.values()) for (const algorithm of ["md5", "sha256"]) digestOf(file, algorithm);
    const times = [await timeOne()];
    for (const [path, { size }] of [...files].filter(([, file]) => file.size < 100 * KiB).slice(0, 2)) {
      files.set(path, testFile(size + KiB, { lastModified: new Date().toUTCString() }));
    }
    if (each.passes === 2) times.push(await timeOne());
    await Promise.all(origins.map((origin) => origin.stop()));
    return times;
  });
}

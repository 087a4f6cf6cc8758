import { findProgram, KiB, MiB, runProcess, type TestFile, testFile } from "@dl/test-origin";
import { hasArrived, itemsAt, repeat } from "../job.js";
import { table, times } from "../report.js";
import { BUCKET, HUB, type Service, type SyncCommand, WEB_FOLDER } from "../services.js";
import type { Settings } from "../settings.js";
import { digestOf } from "../stand-ins.mjs";
import { geometricMean, median } from "../statistics.js";
import { eachCase, type Suite } from "../suite.js";
import { inWorkspace, isolatedEnvironment } from "../workspace.js";

interface Case {
  about: string;
  service: Service;
  roundTripMs: number;
  connections: number;
  bytesPerSecond: number;
  files(scale: Settings["scale"]): Array<[path: string, size: number]>;
}

const named = (count: number, size: number, nameOf: (index: number) => string): Array<[string, number]> =>
  repeat(count, size).map((_, index) => [nameOf(index), size]);

const CASES: Record<string, Case> = {
  model: {
    about: "A Hugging Face model: weights of 70 and 45 MiB, and 9 small files",
    service: HUB,
    roundTripMs: 35,
    connections: 10,
    bytesPerSecond: 5 * MiB,
    files: (scale) => [
      ["a.safetensors", scale(70 * MiB)],
      ["b.safetensors", scale(45 * MiB)],
      ...named(9, 30 * KiB, (n) => `${n}.json`),
    ],
  },
  bucket: {
    about: "An S3 bucket: 900 objects of 20 KiB in 45 folders, and one of 60 MiB",
    service: BUCKET,
    roundTripMs: 35,
    connections: 16,
    bytesPerSecond: 3 * MiB,
    files: (scale) => [...named(scale(900), 20 * KiB, (n) => `day-${n % 45}/${n}.dat`), ["whole.tar", scale(60 * MiB)]],
  },
  tree: {
    about: "A web folder: 300 files of 30 KiB in 36 folders, and one of 20 MiB",
    service: WEB_FOLDER,
    roundTripMs: 45,
    connections: 6,
    bytesPerSecond: 2.5 * MiB,
    files: (scale) => [
      ...named(scale(300), 30 * KiB, (n) => `site-${n % 6}/run-${n % 30}/${n}.dat`),
      ["all.bin", scale(20 * MiB)],
    ],
  },
};

const OURS = ["dropdeck", "downloadpilot"];
const LIMIT_MS = 40_000;

/**
 * Holds any client to the work of so many connections, since rclone multiplies its files by its streams. A request keeps
 * its place for a round trip more, which is when the next one on its connection would arrive.
 */
function withinBudget({ connections, roundTripMs }: Case): (answer: () => unknown) => Promise<void> {
  const waiting: Array<() => void> = [];
  let taken = 0;
  return async (answer) => {
    if (++taken > connections) await new Promise<void>((resolve) => waiting.push(resolve));
    await answer();
    setTimeout(() => {
      taken--;
      waiting.shift()?.();
    }, roundTripMs);
  };
}

/** The seconds of a first run, and of a second after two files have changed. Infinite for a run that went wrong. */
async function heat(each: Case, name: string, command: SyncCommand, { scale, seed }: Settings): Promise<number[]> {
  const { roundTripMs, connections, bytesPerSecond } = each;
  const files = new Map<string, TestFile>(
    each.files(scale).map(([path, size], index) => [path, testFile(size, { seed: seed * 1e6 + index })]),
  );
  const server = await each.service.start(files, {
    roundTripMs,
    lfsBytes: MiB,
    around: withinBudget(each),
    connection: () => ({ bytesPerSecond }),
  });
  const origins = server.store ? [server, server.store] : [server];
  return inWorkspace(async (workspace) => {
    const timeOne = async (): Promise<number> => {
      const options = { cwd: workspace.scratch, env: isolatedEnvironment(workspace.scratch), timeoutMs: LIMIT_MS };
      const { code, seconds, stderr } = await runProcess(command(server.url(), connections, workspace), options);
      const isOverBudget = OURS.includes(name) && origins.some((origin) => origin.connections.peak > connections);
      const isRight = code === 0 && !isOverBudget && (await hasArrived(itemsAt("", files), workspace.out));
      console.error(`  ${name}: ${isRight ? seconds.toFixed(2) : `failed ${stderr.slice(-300)}`}`);
      if (!isRight && OURS.includes(name)) process.exitCode = 1;
      return isRight ? seconds : Infinity;
    };
    // A real service has its digests ready.
    for (const file of files.values()) for (const algorithm of ["md5", "sha256"]) digestOf(file, algorithm);
    const first = await timeOne();
    for (const [path, { size }] of [...files].filter(([, file]) => file.size < 100 * KiB).slice(0, 2)) {
      files.set(path, testFile(size + KiB, { lastModified: new Date().toUTCString() }));
    }
    const second = await timeOne();
    await Promise.all(origins.map((origin) => origin.stop()));
    return [first, second];
  });
}

export const addresses: Suite = {
  title: "From an address to a folder",
  cases: Object.keys(CASES),
  needs: [],
  async run(chosen, settings) {
    const groups = await eachCase(CASES, chosen, async (each, title) => {
      const clients = Object.entries(each.service.clients).filter(
        ([name]) => settings.wantsClient(name) && (OURS.includes(name) || findProgram(name)),
      );
      const heats = new Map<string, number[][]>(clients.map(([name]) => [name, []]));
      for (let round = 0; round < settings.runs; round++) {
        for (const [name, command] of clients) heats.get(name)?.push(await heat(each, name, command, settings));
      }
      return [title, `${title}, again`].map((name, pass) => {
        const medians = [...heats].map(([client, runs]) => ({
          client,
          seconds: median(runs.map((run) => run[pass] as number)),
        }));
        const ours = Math.max(...medians.filter(({ client }) => OURS.includes(client)).map(({ seconds }) => seconds));
        const peers = medians.filter(({ client }) => !OURS.includes(client)).map(({ seconds }) => seconds / ours);
        const shown = medians.map(
          ({ client, seconds }) => `${client} ${seconds < Infinity ? seconds.toFixed(2) : "failed"}`,
        );
        return {
          name,
          shown: shown.join(", "),
          leads: peers.length > 0 ? [peers[0] as number, Math.min(...peers)] : [],
        };
      });
    });
    const rows = groups.flat();
    const means = [0, 1].map((column) => times(geometricMean(rows.flatMap(({ leads }) => leads[column] ?? []))));
    const described = Object.entries(CASES)
      .filter(([name]) => chosen.includes(name))
      .map(([name, each]) => [
        name,
        each.about,
        `${each.roundTripMs} ms`,
        `${each.connections} at ${each.bytesPerSecond / MiB} MiB/s`,
      ]);
    return [
      "Seconds from stand-ins for each service, and again after two small files have changed. The usual tool is the first after ours. The server makes requests beyond the connection budget wait. A lead is a peer's time over that of our slower command.",
      table(
        ["Case", "Seconds", "Lead over the usual tool", "Lead over the best peer"],
        [
          ...rows.map(({ name, shown, leads }) => [name, shown, times(leads[0]), times(leads[1])]),
          ["Geometric mean", "", ...means],
        ],
      ),
      table(["Case", "What it is", "Round trip", "Connections"], described),
    ].join("\n\n");
  },
};

import { findProgram, KiB, type LinkShape, MiB, tempFolder, writeInto } from "@dl/test-origin";
import { type Contender, filesOf, itemsAt, type Job, repeat, type Workspace } from "../job.js";
import { LINK_PROGRAMS, obstacleToLinks, startKernelLink } from "../kernel-link.js";
import { app, TMPFS } from "../places.js";
import { type Course, race, timesOf } from "../race.js";
import { TUNED } from "../report.js";
import type { Settings } from "../settings.js";
import { casesFrom, type Suite } from "../suite.js";

interface Case {
  about: string;
  shape: LinkShape;
  congestionControl?: string;
  sizes(scale: Settings["scale"]): number[];
  /** The connections that someone who knew the link would give a peer. */
  tuned: number;
}

const MBIT = 125_000;
const OVERSEAS = { roundTripMs: 140, bytesPerSecond: 80 * MBIT, queueMs: 100, loss: 0.004 };

const CASES: Record<string, Case> = {
  overseas: {
    about: "28 MiB, 140 ms away, 0.4% loss",
    shape: OVERSEAS,
    sizes: (scale) => [scale(28 * MiB)],
    tuned: 48,
  },
  "overseas-bbr": {
    about: "28 MiB, 140 ms away, 0.4% loss, from a server with BBR",
    shape: OVERSEAS,
    congestionControl: "bbr",
    sizes: (scale) => [scale(28 * MiB)],
    tuned: 6,
  },
  "overseas-clean": {
    about: "56 MiB, 140 ms away, with no loss",
    shape: { ...OVERSEAS, loss: 0 },
    sizes: (scale) => [scale(56 * MiB)],
    tuned: 2,
  },
  radio: {
    about: "12 MiB, 70 ms away, 1.5% loss",
    shape: { roundTripMs: 70, bytesPerSecond: 25 * MBIT, queueMs: 120, loss: 0.015 },
    sizes: (scale) => [scale(12 * MiB)],
    tuned: 24,
  },
  household: {
    about: "30 MiB on a clean 40 Mbit/s link with a long queue",
    shape: { roundTripMs: 15, bytesPerSecond: 40 * MBIT, queueMs: 200 },
    sizes: (scale) => [scale(30 * MiB)],
    tuned: 2,
  },
  thumbnails: {
    about: "1,200 files of 14 KiB, 90 ms away, HTTP/2 on offer",
    shape: { roundTripMs: 90, bytesPerSecond: 80 * MBIT, queueMs: 100 },
    sizes: (scale) => repeat(scale(1200), 14 * KiB),
    tuned: 64,
  },
};

type Command = (job: Job, workspace: Workspace) => string[] | undefined;

function listOf({ items }: Job, { scratch }: Workspace, format = (url: string): string => url): string {
  return writeInto(scratch, "list.txt", items.map(({ urls }) => `${format(urls[0])}\n`).join(""));
}

const OURS: Record<string, Command> = {
  dropdeck: (job, at) => [
    ...app("dropdeck"),
    "fetch",
    listOf(job, at),
    `--out=${at.out}`,
    "--apply",
    `--cacert=${job.ca}`,
  ],
  downloadpilot: (job, at) => [
    ...app("downloadpilot"),
    "get",
    `--list=${listOf(job, at)}`,
    `--out=${at.out}/`,
    `--cacert=${job.ca}`,
  ],
};

/** Each peer as it comes, and what an expert adds. */
const PEERS: Record<string, { plain: Command; tuning(job: Job): string[] | undefined }> = {
  curl: {
    plain: (job, at) => [
      "curl",
      "--disable",
      "-sf",
      "--remote-name-all",
      "--output-dir",
      at.out,
      "--cacert",
      `${job.ca}`,
      "-K",
      listOf(job, at, (url) => `url = "${url}"`),
    ],
    tuning: ({ items }) => (items.length > 1 ? ["--parallel", "--parallel-max", "300"] : undefined),
  },
  aria2c: {
    plain: (job, at) => [
      "aria2c",
      "--no-conf",
      "-q",
      `--dir=${at.out}`,
      `--ca-certificate=${job.ca}`,
      `--input-file=${listOf(job, at)}`,
    ],
    // It takes no more than 16 connections for one file.
    tuning: ({ connections }) => [
      "--file-allocation=none",
      "-k1M",
      `-j${connections}`,
      `-s${connections}`,
      `-x${Math.min(16, connections)}`,
    ],
  },
  axel: {
    plain: ({ items: [item, another] }, { out }) =>
      item && !another ? ["axel", "-q", "--insecure", `--output=${out}`, item.urls[0]] : undefined,
    tuning: ({ connections }) => [`--num-connections=${connections}`],
  },
};

function lineUp(settings: Settings): Contender[] {
  const contender = (
    name: string,
    kind: Contender["kind"],
    command: Command,
    more = (_: Job): string[] | undefined => [],
  ): Contender => ({
    name,
    kind,
    commands(job, workspace) {
      const [words, flags] = [command(job, workspace), more(job)];
      return words && flags && [[...words, ...flags]];
    },
  });
  const ours = Object.entries(OURS).filter(([name]) => settings.wantsClient(name));
  const peers = Object.entries(PEERS).filter(([name]) => settings.wantsClient(name) && findProgram(name));
  return [
    ...ours.map(([name, command]) => contender(name, "ours", command)),
    ...peers.map(([name, { plain }]) => contender(name, "peer", plain)),
    ...peers.map(([name, { plain, tuning }]) => contender(name + TUNED, "peer", plain, tuning)),
  ];
}

/** Over the kernel's own TCP, with slow start, loss and queues. Ours have no flags. */
export const links: Suite = {
  needs: LINK_PROGRAMS,
  obstacle: obstacleToLinks,
  cases: casesFrom(CASES, async ({ about, shape, congestionControl = "cubic", sizes, tuned }, name, settings) => {
    const [files, root] = [filesOf(sizes(settings.scale), settings.seed), tempFolder(TMPFS)];
    for (const [path, file] of files) writeInto(root, path, file.bytes());
    async function setUp(): Promise<Course> {
      const { base, ca, enter, stop } = await startKernelLink(root, shape, congestionControl);
      const job = { items: itemsAt(base, files), connections: tuned, ca };
      return { job, enter, finish: () => stop().then(() => undefined) };
    }
    const limits = { limitSeconds: 150, peerLimitSeconds: settings.isQuick ? 5 : 50, overlapAfterSeconds: 9 };
    return [{ name, about, times: timesOf(await race(lineUp(settings), setUp, { runs: settings.runs, ...limits })) }];
  }),
};

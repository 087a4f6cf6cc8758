import { userInfo } from "node:os";
import { findProgram, KiB, MiB, type TestFile, tempFolder, writeInto } from "@dl/test-origin";
import {
  ARIA2_ON_LOOPBACK,
  makeTorrent,
  startAria2Seeder,
  startTracker,
} from "../../../packages/torrent/test/swarms.js";
import { startVsftpd } from "../../../packages/transfer/test/ftp/vsftpd.js";
import { startSshd } from "../../../packages/transfer/test/sftp/sshd.js";
import { type FarLink, startFarFtp, startFarLink } from "../far-link.js";
import { filesOf, hasArrived, itemsAt, repeat, type Workspace } from "../job.js";
import { app, TMPFS } from "../places.js";
import { COMMANDS } from "../report.js";
import type { Row } from "../results.js";
import type { Settings } from "../settings.js";
import { median } from "../statistics.js";
import { casesFrom, type Suite } from "../suite.js";
import { succeed, usageOf } from "../usage.js";
import { inWorkspace } from "../workspace.js";

/** By the name of the program. */
type Commands = Record<string, (workspace: Workspace) => string[]>;

interface Case extends FarLink {
  about: string;
  connections: number;
  sizes(scale: Settings["scale"]): number[];
  /** Serves the files, which are in `folder` too. */
  serve(each: Case, files: Map<string, TestFile>, folder: string): Promise<Commands>;
}

const words = (text: string): string[] => text.split(" ");

function ours(address: string, ...flags: string[]): Commands {
  const rest = ({ out }: Workspace): string[] => [address, `--out=${out}/`, "--quiet", ...flags];
  return {
    dropdeck: (workspace) => [...app("dropdeck"), "fetch", ...rest(workspace), "--apply"],
    downloadpilot: (workspace) => [...app("downloadpilot"), "get", ...rest(workspace)],
  };
}

async function serveByFtp(each: Case, files: Map<string, TestFile>, folder: string): Promise<Commands> {
  const { connections } = each;
  const server = `ftp://127.0.0.1:${await startFarFtp((await startVsftpd({ max_per_ip: 0 }, folder)).port, each)}/`;
  const only = files.size === 1 ? [...files.keys()][0] : undefined;
  const [filesAtOnce, pieces] = only ? [1, connections] : [connections, 1];
  const list = [...files.keys()].map((name) => `${server}${name}\n`).join("");
  return {
    ...ours(server + (only ?? ""), `--per-host-concurrency=${connections}`),
    aria2c: ({ out, scratch }) => [
      ...words(`aria2c --no-conf --quiet --file-allocation=none -k1M -j${filesAtOnce} -x${pieces} -s${pieces}`),
      `--dir=${out}`,
      `--input-file=${writeInto(scratch, "list.txt", list)}`,
    ],
    lftp: ({ out }) => {
      const copy = only ? `pget -n ${connections} -O "${out}" ${only}` : `mirror --parallel=${connections} . "${out}"`;
      return ["lftp", "--norc", "-c", `set ftp:sync-mode off; open ${server}; ${copy}`];
    },
  };
}

/** Ours find their own number of connections. `sftp` cannot take more than one, and takes a second for each small file. */
async function serveBySftp(each: Case, files: Map<string, TestFile>, folder: string): Promise<Commands> {
  const { connections } = each;
  const sshd = await startSshd("MaxStartups 200");
  const port = await startFarLink(sshd.port, each);
  const server = `sftp://127.0.0.1:${port}`;
  const only = files.size === 1 ? [...files.keys()][0] : undefined;
  const path = `${folder}/${only ?? ""}`;
  return {
    ...ours(server + path, "--per-host-concurrency=auto"),
    ...(only && { sftp: ({ out }) => ["sftp", ...words(`-q -P ${port} -S`), sshd.program, `127.0.0.1:${path}`, out] }),
    lftp: ({ out }) => {
      const copy = only ? `pget -n ${connections} -O "${out}"` : `mirror --parallel=${connections}`;
      const login = `open -u ${userInfo().username}, ${server}`;
      return [
        "lftp",
        "--norc",
        "-c",
        `set sftp:max-packets-in-flight 128; ${login}; ${copy} "${path}"${only ? "" : ` "${out}"`}`,
      ];
    },
    rclone: ({ out, scratch }) => [
      ...words(`rclone copy --sftp-host=127.0.0.1 --sftp-port=${port} --sftp-disable-hashcheck --sftp-shell-type=none`),
      ...words(`--transfers=${connections} --multi-thread-streams=${connections} --multi-thread-cutoff=8M`),
      ...[`--config=${scratch}/rclone.conf`, `--sftp-key-file=${sshd.key}`, `--sftp-user=${userInfo().username}`],
      ...[`:sftp:${path}`, out],
    ],
  };
}

async function serveByTorrent(each: Case, files: Map<string, TestFile>, folder: string): Promise<Commands> {
  const tracker = await startTracker();
  const [name, file] = [...files][0] as [string, TestFile];
  const torrent = makeTorrent(file.bytes(), { name, pieceLength: 256 * KiB, tracker: tracker.url });
  const seeders = await Promise.all(repeat(each.connections, torrent).map(() => startAria2Seeder(torrent, { folder })));
  for (const { port } of seeders) tracker.ports.push(await startFarLink(port, each));
  const path = writeInto(tempFolder(), "set.torrent", torrent.bytes);
  return {
    ...ours(path, "--dht=off"),
    aria2c: ({ out }) => [...ARIA2_ON_LOOPBACK, "--quiet", "--seed-time=0", `--dir=${out}`, path],
  };
}

const CASES: Record<string, Case> = {
  "ftp-large": {
    about: "120 MiB from vsftpd",
    roundTripMs: 30,
    connections: 4,
    bytesPerSecond: 10 * MiB,
    sizes: (scale) => [scale(120 * MiB)],
    serve: serveByFtp,
  },
  "ftp-small": {
    about: "1,000 files of 20 KiB from vsftpd",
    roundTripMs: 16,
    connections: 16,
    bytesPerSecond: 10 * MiB,
    sizes: (scale) => repeat(scale(1000), 20 * KiB),
    serve: serveByFtp,
  },
  "sftp-large": {
    about: "400 MiB from sshd, 150 ms away",
    roundTripMs: 150,
    connections: 8,
    bytesPerSecond: 25 * MiB,
    sizes: (scale) => [scale(400 * MiB)],
    serve: serveBySftp,
  },
  "sftp-small": {
    about: "100 files of 20 KiB from there",
    roundTripMs: 150,
    connections: 32,
    bytesPerSecond: 25 * MiB,
    sizes: (scale) => repeat(scale(100), 20 * KiB),
    serve: serveBySftp,
  },
  torrent: {
    about: "300 MB from six aria2 seeders",
    roundTripMs: 30,
    connections: 6,
    bytesPerSecond: 12 * MiB,
    sizes: (scale) => [scale(300e6)],
    serve: serveByTorrent,
  },
};

async function race(each: Case, name: string, { scale, seed, runs, wantsClient }: Settings): Promise<Row[]> {
  const files = filesOf(each.sizes(scale), seed);
  const folder = tempFolder(TMPFS);
  for (const [path, file] of files) writeInto(folder, path, file.bytes());
  const commands = Object.entries(await each.serve(each, files, folder));
  const racing = commands.filter(
    ([client]) => wantsClient(client) && (COMMANDS.includes(client) || findProgram(client)),
  );
  const heats = new Map<string, number[]>(racing.map(([client]) => [client, []]));
  let peakMiB = 0;
  for (let round = 0; round < runs; round++) {
    for (const [client, command] of racing) {
      await inWorkspace(async (workspace) => {
        const usage = COMMANDS.includes(client) ? await usageOf(command(workspace), workspace.scratch) : undefined;
        const { seconds } = usage ?? (await succeed(command(workspace)));
        if (!(await hasArrived(itemsAt("", files), workspace.out))) throw new Error(`${client} wrote wrong bytes.`);
        console.error(`  ${client}: ${seconds.toFixed(2)}`);
        heats.get(client)?.push(seconds);
        peakMiB = Math.max(peakMiB, usage?.peakMiB ?? 0);
      });
    }
  }
  const times = Object.fromEntries([...heats].map(([client, seconds]) => [client, { seconds: median(seconds) }]));
  return [
    { name, about: each.about, times },
    { about: `Peak memory in ${name}`, result: `${peakMiB.toFixed(0)} MiB` },
  ];
}

export const protocols: Suite = { needs: ["vsftpd", "sshd", "aria2c"], cases: casesFrom(CASES, race) };

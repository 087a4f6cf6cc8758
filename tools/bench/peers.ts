import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { writeInto } from "@dl/test-origin";
import { aria2List, type Contender, hostCount, type Job, listedItems, type Workspace } from "./job.js";
import { scriptCommand } from "./ours.js";
import { CACHE } from "./places.js";

// Each peer gets what an expert would give it: the whole connection budget, no preallocation, a stalled connection
// given up after a second or two, and retries at once.

/** Where the Node peers are installed. They are kept out of the workspace, which no one else needs them in. */
export const LIBRARY_FOLDER = join(CACHE, "peers");
export const LIBRARY_VERSIONS: Record<string, string> = { ipull: "4.0.3", "node-downloader-helper": "2.1.11" };

const words = (text: string): string[] => text.trim().split(/\s+/);
const when = (condition: unknown, ...flags: string[]): string[] => (condition ? flags : []);

/** A peer that cannot check a SHA-256 is followed by the quickest program that can. */
function thenHash(command: string[], { items, checksums }: Job, { out }: Workspace): string[][] {
  const hash = ["openssl", "dgst", "-sha256", ...items.map(({ name }) => join(out, name))];
  return checksums ? [command, hash] : [command];
}

/** aria2 has no budget for a host, so `filesAtOnce` files get an equal part of it each. */
function aria2(job: Job, { out, scratch }: Workspace, filesAtOnce: number): string[][] {
  const each = Math.floor(job.connections / filesAtOnce);
  const sources = job.items[0]?.urls.length ?? 1;
  const command = [
    ...words("aria2c --no-conf --quiet --file-allocation=none --min-split-size=1M --auto-file-renaming=false"),
    ...words(
      job.crowd
        ? `--timeout=${job.crowd.timeoutSeconds} --max-tries=1 -j${job.crowd.maxConnections}`
        : `--timeout=1 --retry-wait=0 --max-tries=100 -j${filesAtOnce} -x${each} -s${each * sources}`,
    ),
    ...when(job.update, "--conditional-get", "--remote-time", "--allow-overwrite"),
    ...when(job.ca, `--ca-certificate=${job.ca}`),
    `--dir=${out}`,
    `--input-file=${writeInto(scratch, "list.txt", aria2List(job))}`,
  ];
  return [command];
}

function curlCommand(job: Job, { out, scratch }: Workspace): string[] {
  const { connections, pipeline, crowd } = job;
  const config = listedItems(job).map(({ urls, name }) => `url = "${urls[0]}"\noutput = "${join(out, name)}"\n`);
  // Before 8.16 curl can only limit connections in all.
  const countsByHost = execFileSync("curl", ["--help", "all"], { encoding: "utf8" }).includes("--parallel-max-host");
  const inAll = pipeline ? connections * pipeline : (crowd?.maxConnections ?? (countsByHost ? 300 : connections));
  return [
    ...words(`curl --disable --silent --fail --parallel --parallel-max ${inAll}`),
    ...when(countsByHost, "--parallel-max-host", `${connections}`),
    // Without this it waits to see whether a connection can be multiplexed.
    ...when(!pipeline, "--parallel-immediate"),
    ...words(
      crowd
        ? `--max-time ${crowd.timeoutSeconds}`
        : "--continue-at - --retry 100 --retry-delay 1 --retry-all-errors --speed-limit 1000 --speed-time 2",
    ),
    ...when(job.ca, "--cacert", `${job.ca}`),
    ...["--config", writeInto(scratch, "curl.txt", config.join(""))],
  ];
}

function wget2(job: Job, workspace: Workspace): string[][] | undefined {
  // It has one limit for all hosts, which would break each one's budget.
  if (job.crowd) return undefined;
  const list = writeInto(workspace.scratch, "list.txt", job.items.map(({ urls }) => `${urls[0]}\n`).join(""));
  const command = [
    ...words(`wget2 --no-config --quiet --max-threads=${job.connections} --read-timeout=2 --tries=100`),
    `--http2-request-window=${job.pipeline ?? 1}`,
    job.update ? "--timestamping" : "--continue",
    // Checking revocation would ask a responder that a private CA does not have.
    ...when(job.ca, `--ca-certificate=${job.ca}`, "--no-ocsp"),
    `--directory-prefix=${workspace.out}`,
    `--input-file=${list}`,
  ];
  return thenHash(command, job, workspace);
}

function axel(job: Job, workspace: Workspace): string[][] | undefined {
  const [item, another] = job.items;
  if (!item || another) return undefined;
  const flags = words(`--quiet --timeout=2 --num-connections=${job.connections * hostCount(job)}`);
  // axel cannot be given a CA, so it is spared the check.
  const output = [...when(job.ca, "--insecure"), `--output=${join(workspace.out, item.name)}`];
  return thenHash(["axel", ...flags, ...output, ...item.urls], job, workspace);
}

function library(name: string): Contender {
  return {
    name,
    kind: "library",
    commands: (job, workspace) =>
      job.items.length > 1
        ? undefined
        : thenHash(scriptCommand(`${name}.cjs`, job, workspace, LIBRARY_FOLDER), job, workspace),
  };
}

export const PEERS: Contender[] = [
  {
    name: "aria2c",
    kind: "peer",
    commands: (job, workspace) => aria2(job, workspace, Math.min(job.connections, job.items.length)),
  },
  {
    name: "aria2c -j2",
    kind: "peer",
    commands(job, workspace) {
      const hasLargeFiles = job.items.length > 1 && job.items.some(({ file }) => file.size >= 2 ** 21);
      return hasLargeFiles ? aria2(job, workspace, 2) : undefined;
    },
  },
  {
    name: "curl",
    kind: "peer",
    commands: (job, workspace) => (job.update ? undefined : thenHash(curlCommand(job, workspace), job, workspace)),
  },
  { name: "wget2", kind: "peer", commands: wget2 },
  { name: "axel", kind: "peer", commands: axel },
  ...Object.keys(LIBRARY_VERSIONS).map(library),
];

import { join } from "node:path";
import { writeInto } from "@dl/test-origin";
import { aria2List, type Contender, hostCount, type Job, listedItems, type Workspace } from "./job.js";
import { app, clientScript } from "./places.js";

// Ours run on their defaults, apart from what the job names.
function transferFlags({ connections, pipeline, threads, ca, crowd }: Job): string[] {
  return [
    `--per-host-concurrency=${connections}`,
    ...(pipeline ? [`--pipeline=${pipeline}`] : []),
    ...(threads ? [`--threads=${threads}`] : []),
    ...(crowd ? [`--max-connections=${crowd.maxConnections}`, `--timeout=${crowd.timeoutSeconds}`] : []),
    ...(ca ? [`--cacert=${ca}`] : []),
  ];
}

/** The command for a script in clients/, which reads the job from a JSON file. */
export function scriptCommand(script: string, job: Job, { out, scratch }: Workspace, ...args: string[]): string[] {
  const items = job.items.map(({ urls: [url, ...mirrors], name, file }) => ({
    url,
    mirrors,
    name,
    sha256: job.checksums ? file.sha256() : undefined,
  }));
  const path = writeInto(scratch, "job.json", JSON.stringify({ ...job, items, out, scratch }));
  return [process.execPath, clientScript(script), path, ...args];
}

export function dropdeckCommand(job: Job, { out, scratch }: Workspace): string[] {
  const list = writeInto(scratch, "list.txt", aria2List(job));
  return [...app("dropdeck"), "fetch", list, `--out=${out}`, "--apply", ...transferFlags(job)];
}

export function writeQueue(job: Job, { out, scratch }: Workspace): string {
  const queued = listedItems(job).map(({ urls: [url, ...mirrors], name, file }, index) => ({
    id: String(index + 1),
    url,
    mirrors: mirrors.length > 0 ? mirrors : undefined,
    out: join(out, name),
    sha256: job.checksums ? file.sha256() : "",
    status: "queued",
  }));
  return writeInto(scratch, "queue.json", JSON.stringify({ items: queued }));
}

export function downloadpilotCommand(job: Job, workspace: Workspace): string[] {
  const workers = job.crowd?.maxConnections ?? job.connections * hostCount(job) * (job.pipeline ?? 1);
  const queue = writeQueue(job, workspace);
  return [...app("downloadpilot"), "run", `--queue=${queue}`, `--workers=${workers}`, ...transferFlags(job)];
}

export const OURS: Contender[] = [
  { name: "dropdeck", kind: "ours", commands: (job, workspace) => [dropdeckCommand(job, workspace)] },
  {
    name: "downloadpilot",
    kind: "ours",
    // A queue remembers what is done, and asks the server nothing.
    commands: (job, workspace) => (job.update ? undefined : [downloadpilotCommand(job, workspace)]),
  },
  {
    name: "raycast",
    kind: "ours",
    commands: (job, workspace) => (job.items.length > 1 ? undefined : [scriptCommand("raycast.cjs", job, workspace)]),
  },
  {
    name: "@dl/transfer",
    kind: "ours",
    commands: (job, workspace) => (job.crowd ? undefined : [scriptCommand("transfer.cjs", job, workspace)]),
  },
];
